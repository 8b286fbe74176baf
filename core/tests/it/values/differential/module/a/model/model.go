package model

import "example.com/v/show"

type (
	User   struct{ ID int }
	Repo   struct{ ID int }
	Hidden = struct{ x int }
	Sealed interface{ seal() string }
	Late   interface{ zz() string }
)

func (r *Repo) Name() string { return show.Method("Name", r) }
func (r Repo) seal() string  { return show.Method("seal", r) }
