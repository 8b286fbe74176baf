package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"
)

// A finder lists the sites of one package.
type finder struct {
	speller
	fset  *token.FileSet
	pkg   *types.Package
	info  *types.Info
	lines []string
}

// assertions returns a line for each assertion, each type of a case, and each
// call that asks as they do. The kind of such a call is its function's name.
func assertions(fset *token.FileSet, pkg *types.Package, files []*ast.File, info *types.Info) []string {
	f := &finder{fset: fset, pkg: pkg, info: info}
	for _, file := range files {
		f.locals = map[token.Pos]string{}
		seen := map[string]int{}
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				name := decl.Name.Name
				if base := f.enter(decl); base != "" && name != "_" {
					name = base + "." + name
				}
				f.search(decl, name, seen)
			case *ast.GenDecl:
				f.enclosing, f.renamed = nil, nil
				for _, spec := range decl.Specs {
					if spec, ok := spec.(*ast.ValueSpec); ok && decl.Tok == token.VAR {
						f.search(spec, spec.Names[0].Name, seen)
					}
				}
			}
		}
	}
	return f.lines
}

// enter notes the type parameters of fn, and returns the name of its receiver's type.
func (f *finder) enter(fn *ast.FuncDecl) (base string) {
	f.enclosing, f.renamed = nil, map[token.Pos]string{}
	if fn.Recv != nil && len(fn.Recv.List) == 1 {
		var names []*ast.Ident
		ast.Inspect(fn.Recv.List[0].Type, func(n ast.Node) bool {
			if name, ok := n.(*ast.Ident); ok {
				names = append(names, name)
			}
			return true
		})
		base = names[0].Name
		if obj := f.pkg.Scope().Lookup(base); obj != nil {
			if g, ok := obj.Type().(generic); ok && g.TypeParams().Len() == len(names)-1 {
				for i, name := range names[1:] {
					f.renamed[name.Pos()] = g.TypeParams().At(i).Obj().Name()
					f.enclosing = append(f.enclosing, f.renamed[name.Pos()])
				}
			}
		}
	}
	if fn.Type.TypeParams != nil {
		for _, field := range fn.Type.TypeParams.List {
			for _, name := range field.Names {
				f.enclosing = append(f.enclosing, name.Name)
			}
		}
	}
	return base
}

var notAlphanumeric = regexp.MustCompile(`[^a-zA-Z0-9]`)

// search lists the sites of one declaration. seen counts the file's local types by name.
func (f *finder) search(decl ast.Node, owner string, seen map[string]int) {
	if owner == "init" || owner == "_" {
		file := filepath.Base(f.fset.PositionFor(decl.Pos(), false).Filename)
		owner += "." + notAlphanumeric.ReplaceAllString(strings.TrimSuffix(file, ".go"), "_")
	}
	// An operand can have a type that is declared further on, inside itself.
	var sites []func()
	ast.Inspect(decl, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.TypeSpec:
			if !n.Assign.IsValid() {
				name := n.Name.Name + "@" + owner
				if seen[name]++; seen[name] > 1 {
					name = fmt.Sprintf("%s#%d", name, seen[name])
				}
				f.locals[n.Name.Pos()] = name
			}
		case *ast.TypeAssertExpr:
			if n.Type != nil {
				sites = append(sites, func() { f.add(n.Type, "assert", f.info.TypeOf(n.X), f.info.TypeOf(n.Type)) })
			}
		case *ast.TypeSwitchStmt:
			sites = append(sites, func() { f.cases(n) })
		case *ast.CallExpr:
			f.idiom(n)
		}
		return true
	})
	for _, add := range sites {
		add()
	}
}

func (f *finder) add(at ast.Expr, kind string, operand, target types.Type) {
	position := f.fset.PositionFor(at.Pos(), false)
	f.lines = append(f.lines, fmt.Sprintf("%s\t%s\t%s\t%s", position, kind, f.spell(operand), f.spell(target)))
}

func (f *finder) cases(stmt *ast.TypeSwitchStmt) {
	var guard ast.Expr
	switch assign := stmt.Assign.(type) {
	case *ast.ExprStmt:
		guard = assign.X
	case *ast.AssignStmt:
		guard = assign.Rhs[0]
	}
	operand := f.info.TypeOf(ast.Unparen(guard).(*ast.TypeAssertExpr).X)
	for _, clause := range stmt.Body.List {
		for _, target := range clause.(*ast.CaseClause).List {
			if name, ok := ast.Unparen(target).(*ast.Ident); !ok || name.Name != "nil" {
				f.add(target, "case", operand, f.info.TypeOf(target))
			}
		}
	}
}

// imported returns path.Name if expr names a function of another package.
func (f *finder) imported(expr ast.Expr) string {
	expr = ast.Unparen(expr)
	if selector, ok := expr.(*ast.SelectorExpr); ok {
		expr = selector.Sel
	}
	name, _ := expr.(*ast.Ident)
	fn, ok := f.info.Uses[name].(*types.Func)
	if !ok || fn.Pkg() == nil || fn.Pkg() == f.pkg || fn.Signature().Recv() != nil {
		return ""
	}
	path := fn.Pkg().Path()
	if strings.HasSuffix(path, "github.com/pkg/errors") || strings.HasSuffix(path, "golang.org/x/xerrors") {
		path = "errors"
	}
	return path + "." + fn.Name()
}

func (f *finder) idiom(call *ast.CallExpr) {
	anyType, errorType := types.Universe.Lookup("any").Type(), types.Universe.Lookup("error").Type()
	pointee := func(expr ast.Expr) types.Type {
		if typ := f.info.TypeOf(expr); typ != nil {
			if pointer, ok := typ.Underlying().(*types.Pointer); ok {
				return pointer.Elem()
			}
		}
		return nil
	}
	isInterface := func(typ types.Type) bool {
		_, isParam := types.Unalias(typ).(*types.TypeParam)
		return typ != nil && !isParam && types.IsInterface(typ)
	}
	switch fun := ast.Unparen(call.Fun).(type) {
	case *ast.IndexExpr:
		name, at, target := f.imported(fun.X), ast.Unparen(fun.Index), f.info.TypeOf(fun.Index)
		if name == "errors.AsType" {
			f.add(at, name, errorType, target)
		} else if name == "reflect.TypeAssert" || name == "reflect.TypeFor" && isInterface(target) {
			f.add(at, name, anyType, target)
		}
	case *ast.SelectorExpr:
		inner, ok := ast.Unparen(fun.X).(*ast.CallExpr)
		if ok && fun.Sel.Name == "Elem" && f.imported(inner.Fun) == "reflect.TypeOf" {
			if target := pointee(inner.Args[0]); isInterface(target) {
				f.add(ast.Unparen(inner.Args[0]), "reflect.TypeOf", anyType, target)
			}
		}
	}
	if len(call.Args) == 2 && f.imported(call.Fun) == "errors.As" {
		if target := pointee(call.Args[1]); target != nil {
			f.add(ast.Unparen(call.Args[1]), "errors.As", errorType, target)
		}
	}
}
