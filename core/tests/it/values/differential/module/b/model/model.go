// Package model is spelled as its namesake is.
package model

import "example.com/v/show"

type (
	User   struct{ ID int }
	Repo   struct{ ID int }
	Hidden = struct{ x int }
	Sealed interface{ seal() string }
	Early  interface{ aa() string }
)

func (r Repo) Name() string { return show.Method("Name", r) }
