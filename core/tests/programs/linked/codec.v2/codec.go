// Package codec has a path that the linker escapes, and that is not its name.
package codec

type Sealed interface{ seal() }

type Token struct{ id int }

func (Token) seal() {}

func Use(s Sealed) { s.seal() }
