// This program has a type of each shape that is hard to read from a binary. It imports nothing of
// the standard library, so that it is quick to build for many targets.
package main

import (
	codec "example.com/linked/codec.v2"
	"example.com/linked/store"
)

type Sizer interface{ Len() int }

type Counts map[string]int

func (c Counts) Len() int { return len(c) }

type Queue chan<- [2]string

func (q Queue) Len() int { return len(q) }

type Failure func(string, ...int) bool

func (Failure) Error() string { return "failure" }

// Wide has the name of Sizer's method, with a signature that the linker drops.
type Wide uint16

func (Wide) Len() (complex128, int8) { return 0, 0 }

type Wrapper struct {
	*store.File
	codec.Token
	Counts `tag:"embedded"`
}

// Tied has no Len, since Deep's method and Shadow's field are at one depth.
type Tied struct {
	Deep
	Shadow
}

type Deep struct{ Counts }

type Shadow struct{ Field }

type Field struct{ Len int }

// Large has too many pointers for a plain mask.
type Large struct {
	head  *int
	cells [20000]struct {
		count int
		text  *string
	}
}

type OnePointer struct {
	_ [0]int
	p *int
}

func (OnePointer) mark() {}

type Padded struct {
	flag  bool
	value int64
	any   any
	last  struct{}
}

type hidden int

type Twin struct{ Counts }

var kept []any

//go:noinline
func keep[T any](values ...T) {
	for _, value := range values {
		kept = append(kept, &value)
	}
}

//go:noinline
func is[T any](s Sizer) bool {
	_, ok := s.(T)
	return ok
}

func first() Sizer {
	type Twin struct{ Queue }
	return Twin{}
}

func second() error {
	type Twin struct{ Failure }
	return Twin{}
}

var atStart = func() {}

func main() {
	atStart()
	sizers := []Sizer{
		Counts{}, Queue(nil), Twin{}, first(), &Wrapper{}, struct{ Counts }{},
		&store.List[int]{}, &store.List[codec.Token]{}, store.Phantom[hidden]{},
		store.Pair[string, []byte]{}, store.Pair[int, func(any) *store.List[Wide]]{},
	}
	for _, sizer := range sizers {
		keep(sizer.Len() > 0, is[Wide](sizer), is[Padded](sizer))
	}
	keep(sizers...)
	keep[error](Failure(nil), second())
	keep[store.ReadCloser](&store.File{}, Wrapper{})
	keep[store.Sealed](store.File{}, Wrapper{})
	keep[codec.Sealed](codec.Token{}, Wrapper{})
	keep[store.Getter[int]](&store.List[int]{})
	keep[interface{ Close() error }](&store.File{})
	keep[interface{ mark() }](OnePointer{})
	keep[any](Wide(0), Tied{}, new(Large), OnePointer{}, Padded{})
	for _, value := range kept {
		if reader, ok := value.(store.Reader); ok {
			reader.Read(nil)
		}
	}
}
