// Command judge tries every instance of a file's generic types over a pool of type arguments.
//
// The pool is the results of the file's function Pool. For each type Tn and interface In of which
// some instances make a pair, it prints "In Tn", or "In *Tn" if only pointers do.
package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"os"
	"regexp"
	"slices"
)

// instances returns all that the constraints of a declaration allow.
func instances(declared types.Type, pool []types.Type) []types.Type {
	arity := declared.(*types.Named).TypeParams().Len()
	if arity == 0 {
		return []types.Type{declared}
	}
	var valid []types.Type
	var extend func(arguments []types.Type)
	extend = func(arguments []types.Type) {
		if len(arguments) < arity {
			for _, next := range pool {
				extend(append(slices.Clip(arguments), next))
			}
		} else if instance, err := types.Instantiate(nil, declared, arguments, true); err == nil {
			valid = append(valid, instance)
		}
	}
	extend(nil)
	return valid
}

// signatures spells the methods A and B of a type, or leaves them empty.
type signatures [2]string

func signaturesOf(t types.Type) (spelled signatures) {
	for at, name := range []string{"A", "B"} {
		if method, _, _ := types.LookupFieldOrMethod(t, true, nil, name); method != nil {
			spelled[at] = method.Type().String()
		}
	}
	return spelled
}

// candidates files the instances of a type under each subset of their signatures.
type candidates map[signatures][]types.Type

func (c candidates) add(t types.Type) {
	both := signaturesOf(t)
	for key := range map[signatures]bool{both: true, {both[0], ""}: true, {"", both[1]}: true, {}: true} {
		c[key] = append(c[key], t)
	}
}

func anySatisfies(have, wanted candidates, form func(types.Type) types.Type) bool {
	for key, interfaces := range wanted {
		for _, t := range have[key] {
			for _, it := range interfaces {
				if types.Satisfies(form(t), it.Underlying().(*types.Interface)) {
					return true
				}
			}
		}
	}
	return false
}

func main() {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, os.Args[1], nil, 0)
	if err != nil {
		log.Fatal(err)
	}
	checked, err := new(types.Config).Check("g", positions, []*ast.File{file}, nil)
	if err != nil {
		log.Fatal(err)
	}
	scope := checked.Scope()
	var pool []types.Type
	for result := range scope.Lookup("Pool").Type().(*types.Signature).Results().Variables() {
		pool = append(pool, result.Type())
	}

	concrete, interfaces := map[string]candidates{}, map[string]candidates{}
	generated := regexp.MustCompile(`^[TI]\d+$`)
	for _, name := range scope.Names() {
		if !generated.MatchString(name) {
			continue
		}
		filed := candidates{}
		for _, instance := range instances(scope.Lookup(name).Type(), pool) {
			if name[0] == 'T' {
				concrete[name] = filed
				filed.add(instance)
			} else {
				interfaces[name] = filed
				key := signaturesOf(instance)
				filed[key] = append(filed[key], instance)
			}
		}
	}

	value := func(t types.Type) types.Type { return t }
	pointer := func(t types.Type) types.Type { return types.NewPointer(t) }
	for interfaceName, wanted := range interfaces {
		_, hasNoMethods := wanted[signatures{}]
		for typeName, have := range concrete {
			if anySatisfies(have, wanted, value) {
				fmt.Println(interfaceName, typeName)
			} else if !hasNoMethods && anySatisfies(have, wanted, pointer) {
				fmt.Println(interfaceName, "*"+typeName)
			}
		}
	}
}
