// Package queue moves work along.
package queue

type Source[T any] interface{ Next() (T, bool) }

type Queue[E any] struct{ items []E }

func (q *Queue[E]) Next() (next E, ok bool) { return }

type Lines struct{}

func (Lines) Next() (string, bool) { return "", false }

type Weight interface{ ~int | ~float64 }

type Grams int
