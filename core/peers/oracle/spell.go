package main

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A speller writes types as itab does, from inside one function.
type speller struct {
	locals    map[token.Pos]string // the name of each local type
	enclosing []string             // the function's type parameters
	renamed   map[token.Pos]string // what its type calls each parameter of the receiver
}

// spell writes ? for each part that go/types could not work out.
func (s *speller) spell(typ types.Type) string {
	switch t := types.Unalias(typ).(type) {
	case *types.Basic:
		switch t.Kind() {
		case types.Invalid:
			return "?"
		case types.UnsafePointer:
			return "unsafe.Pointer"
		}
		return types.Typ[t.Kind()].Name()
	case *types.Pointer:
		return "*" + s.spell(t.Elem())
	case *types.Slice:
		return "[]" + s.element(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.element(t.Elem()))
	case *types.Map:
		return "map[" + s.spell(t.Key()) + "]" + s.spell(t.Elem())
	case *types.Chan:
		elem := s.spell(t.Elem())
		if t.Dir() == types.SendRecv && strings.HasPrefix(elem, "<-") {
			elem = "(" + elem + ")"
		}
		return [...]string{types.SendRecv: "chan ", types.SendOnly: "chan<- ", types.RecvOnly: "<-chan "}[t.Dir()] + elem
	case *types.Signature:
		return "func" + s.signature(t)
	case *types.Struct:
		var fields []string
		for i := range t.NumFields() {
			fields = append(fields, s.field(t.Field(i), t.Tag(i)))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Interface:
		if t.NumMethods() == 0 {
			return "any"
		}
		var methods []string
		for method := range t.Methods() {
			methods = append(methods, method.Id()+s.signature(method.Signature()))
		}
		return "interface{" + strings.Join(methods, "; ") + "}"
	case *types.TypeParam:
		if name, ok := s.renamed[t.Obj().Pos()]; ok {
			return name
		}
		return t.Obj().Name()
	case *types.Named:
		return s.named(t)
	}
	return "?"
}

func (s *speller) element(typ types.Type) string {
	if name := s.spell(typ); name != "uint8" {
		return name
	}
	return "byte"
}

func (s *speller) named(t *types.Named) string {
	name, args := t.Obj().Name(), []string(nil)
	if local, ok := s.locals[t.Obj().Pos()]; ok {
		name, args = local, slices.Clone(s.enclosing)
	}
	if t.Obj().Pkg() != nil {
		name = t.Obj().Pkg().Path() + "." + name
	}
	for arg := range t.TypeArgs().Types() {
		args = append(args, s.spell(arg))
	}
	if len(args) == 0 {
		return name
	}
	return name + "[" + strings.Join(args, ", ") + "]"
}

func (s *speller) signature(t *types.Signature) string {
	var params, results []string
	for param := range t.Params().Variables() {
		params = append(params, s.spell(param.Type()))
	}
	if t.Variadic() {
		params[len(params)-1] = "..." + strings.TrimPrefix(params[len(params)-1], "[]")
	}
	for result := range t.Results().Variables() {
		results = append(results, s.spell(result.Type()))
	}
	text := "(" + strings.Join(params, ", ") + ")"
	switch len(results) {
	case 0:
		return text
	case 1:
		return text + " " + results[0]
	}
	return text + " (" + strings.Join(results, ", ") + ")"
}

func (s *speller) field(field *types.Var, tag string) string {
	text, base := s.spell(field.Type()), types.Unalias(field.Type())
	if pointer, ok := base.(*types.Pointer); ok {
		base = types.Unalias(pointer.Elem())
	}
	if named, ok := base.(*types.Named); !field.Embedded() {
		text = field.Id() + " " + text
	} else if !ok || named.Obj().Id() != field.Id() {
		text = field.Id() + " = " + text
	}
	if tag != "" {
		text += " " + strconv.Quote(tag)
	}
	return text
}
