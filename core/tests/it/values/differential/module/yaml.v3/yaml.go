// Package yaml has a path that the linker escapes.
package yaml

import "example.com/v/show"

type (
	Node   struct{ Line int8 }
	Hidden = interface{ hide(Node) }
)

func (n Node) Name() string { return show.Method("Name", n) }
