package store

type Reader interface{ Read(p []byte) (int, error) }

type Closer interface{ Close() error }

type ReadCloser interface {
	Reader
	Closer
}

type Sealed interface{ seal() }

type File struct {
	Name string `json:"name"`
	fd   int
	_    [3]byte
	next *File
}

func (f *File) Read(p []byte) (int, error) { return f.fd, nil }

// Nothing calls Close or Tune, and nothing else has the type of Tune.
func (f *File) Close() error               { return nil }
func (f *File) Tune(complex64, int16) int8 { return 0 }
func (f File) seal()                       {}

type List[T any] struct{ items []T }

func (l *List[T]) Get() T   { return l.items[0] }
func (l *List[T]) Len() int { return len(l.items) }

type Pair[K comparable, V any] struct{ m map[K]V }

func (p Pair[K, V]) Len() int { return len(p.m) }

// Phantom has no part of type T, so T needs no descriptor.
type Phantom[T any] struct{}

func (Phantom[T]) Len() int { return 0 }

type Getter[T any] interface{ Get() T }
