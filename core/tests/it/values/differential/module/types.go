package main

import (
	amodel "example.com/v/a/model"
	bmodel "example.com/v/b/model"
	"example.com/v/show"
	yaml "example.com/v/yaml.v3"
)

// The test uses every type that a line of this file declares as `type Name ...`, unless it is
// generic, and the pointer to each that is no interface.

type Any = any
type Blank interface{}
type Error = error
type Namer interface{ Name() string }
type Sizer interface{ Size() string }
type Both interface {
	Namer
	Sizer
}
type Literal = interface {
	Size() string
	low() string
}
type Ordered interface {
	alpha() string
	Ωmega() string
	Name() string
}
type Packages interface {
	amodel.Late
	bmodel.Early
}
type SealedA = amodel.Sealed
type SealedB = bmodel.Sealed
type Getter[T any] interface{ Get() T }
type StringGetter = Getter[string]
type MapGetter = Getter[map[string]*amodel.User]

type Bool = bool
type Int = int
type Byte = byte
type Rune = rune
type Uint64 = uint64
type Float32 = float32
type Float64 = float64
type Complex64 = complex64
type Complex128 = complex128
type String = string
type Bytes = []byte
type Table = map[string]any
type Func = func(int, ...any) (int, error)
type Pipe = chan (<-chan int)
type Sink = chan<- int

type Count int16
type Text string
type Action func()
type Point struct{ X, Y float64 }
type Counter struct {
	N    int
	Unit string
}
type Empty struct{}
type Mistyped struct{ N int }

func (c Count) Name() string     { return show.Method("Name", c) }
func (c *Count) Size() string    { return show.Method("Size", c) }
func (t Text) Error() string     { return show.Method("Error", t) }
func (a Action) Name() string    { return show.Method("Name", a) }
func (p Point) Name() string     { return show.Method("Name", p) }
func (p Point) Size() string     { return show.Method("Size", p) }
func (p Point) low() string      { return show.Method("low", p) }
func (c *Counter) Name() string  { return show.Method("Name", c) }
func (c *Counter) Error() string { return show.Method("Error", c) }
func (c Counter) Size() string   { return show.Method("Size", c) }
func (e Empty) Size() string     { return show.Method("Size", e) }
func (Mistyped) Name(int) string { return "" }
func (m Mistyped) Ωmega() string { return show.Method("Ωmega", m) }

type ByValue struct {
	Tag int
	Counter
}
type ByPointer struct{ *Counter }
type OnlyValue struct{ Count }
type Deep struct {
	ByValue
	Flag bool
}
type DeepPointer struct {
	Flag bool
	*Deep
}
type WithEmpty struct {
	Empty
	P *int
}
type ByInterface struct{ Namer }
type Layers struct {
	*ByInterface
	Sizer
}
type Ambiguous struct {
	Point
	Count
}
type Shadow struct {
	Point
	Name int
}
type Unnamed = struct {
	Point
	*yaml.Node
	A int "k:\"v\"\t\a\x7f é\u00a0\u200b\U000e0001\\"
	b any
}
type Forger struct{ amodel.User }
type Heir struct{ amodel.Repo }

func (f Forger) seal() string { return show.Method("seal", f) }

type Box struct{ V any }
type Mixed struct {
	A int8
	V any
	B string
	W error
}
type Padded struct {
	A int8
	_ float64
	_ any
}
type Listed struct {
	A int8
	S []int
}
type Pair = [2]any
type Grid = [2][2]float32
type One = [1]*Count
type NoFuncs = [0]func()
type Link struct {
	Next *Link
	N    uint8
}

type List[T any] struct{ Head T }
type Two[A, B any] struct{ N int }

func (l List[T]) Name() string  { return show.Method("Name", l) }
func (l *List[T]) Size() string { return show.Method("Size", l) }
func (l List[T]) Get() T        { return any(show.Method("Get", l)).(T) }

type UserA = amodel.User
type UserB = bmodel.User
type UsersA = []amodel.User
type UsersB = []bmodel.User
type RepoA = amodel.Repo
type RepoB = bmodel.Repo
type HiddenA = amodel.Hidden
type HiddenB = bmodel.Hidden
type WrapsA = struct{ amodel.Repo }
type WrapsB = struct{ bmodel.Repo }
type Node = yaml.Node
type ListA = List[amodel.User]
type ListB = List[bmodel.User]
type Strings = List[string]
type Nodes = List[[]yaml.Node]
type InList struct{ *List[string] }
type Aliases = Two[byte, any]
type Fields = Two[Unnamed, amodel.Hidden]
type Methods = Two[Literal, yaml.Hidden]
type Renamed = Two[struct {
	UserA
	int
	error
	List[int]
	_ *Link
}, func(...yaml.Node) chan<- ListA]
