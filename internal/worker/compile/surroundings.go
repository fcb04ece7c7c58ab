package compile

import (
	"slices"

	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/repair"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// A direct eval finds the variables around it by name. Imports and a Session's variables
// are not what they seem there, so its code gets the same treatment as the file's.

// importGetter starts the name of the getter that stands beside an imported variable, in a file that may use eval.
const importGetter = "%getter "

// callsEval reports whether there is a direct eval under root.
func callsEval(root ast.Node) (found bool) {
	syntax.Walk(root, func(n ast.Node) bool {
		found = found || syntax.IsDirectEval(n)
		return !found
	})
	return found
}

// surroundings are the scopes around generated code, from the inside out.
type surroundings []peek.Scope

// function gives the index of the scope that var declarations go to, or -1 for the global one.
func (s surroundings) function() int {
	return slices.IndexFunc(s, func(scope peek.Scope) bool { return scope.Function })
}

func (s surroundings) declaring(name string) int {
	return slices.IndexFunc(s, func(scope peek.Scope) bool { return scope.Has(name) })
}

// readImports turns each read of an imported variable into a call of its getter.
func (s surroundings) readImports(code *ast.FunctionLiteral) {
	if s.declaring("%bindLater") < 0 {
		return
	}
	body, imported := code.Body, map[string]bool{}
	syntax.Walk(body, func(n ast.Node) bool {
		if id, ok := n.(*ast.Identifier); ok {
			name := id.Name.String()
			i := s.declaring(name)
			imported[name] = i >= 0 && s[i].Has(importGetter+name)
		}
		return true
	})
	hoisted(code, func(id *ast.Identifier) { delete(imported, id.Name.String()) })
	syntax.FreeReads(body, imported, func(id *ast.Identifier, replace func(ast.Expression)) {
		replace(syntax.Call(syntax.Name(importGetter+id.Name.String(), id.Idx), id.Idx))
	})
}

// adapt fits l's code, which has been repaired, to the scopes.
func (s surroundings) adapt(l *linker, strict bool) *failure {
	body, function := l.wrapper.Body, s.function()
	session := s.declaring("%declareVar") // the scope of a Session's script
	if session >= 0 && !slices.ContainsFunc(s[:session], func(scope peek.Scope) bool { return scope.With }) {
		dropReceivers(body)
	}
	switch {
	case strict:
	case function < 0:
		// goja makes global functions before the code's own scope, whose variables they then miss.
		if slices.ContainsFunc(body.List, isLexical) {
			syntax.Prepend(&body.List, syntax.FunctionsAsVariables(body.List)...)
		}
	case function == session:
		return s.share(l)
	case !s[function].Has(repair.OpenToEval):
		return s[function+1:].refuseHiding(l)
	}
	return nil
}

// hoisted visits the names of the code's var and function declarations.
func hoisted(code *ast.FunctionLiteral, visit func(*ast.Identifier)) {
	for _, d := range code.DeclarationList {
		syntax.Names(d, visit)
	}
	for _, s := range code.Body.List {
		if syntax.IsFunctionDeclaration(s) {
			syntax.Names(s, visit)
		}
	}
}

// refuseHiding fails if the code would hide one of the variables of s.
func (s surroundings) refuseHiding(l *linker) (f *failure) {
	hoisted(l.wrapper, func(id *ast.Identifier) {
		if name := id.Name.String(); name != "arguments" && s.declaring(name) >= 0 {
			f = &failure{"In a parameter list, eval is not supported if it declares an outer variable again: " + quote(name), l.text.origin(int(id.Idx) - 1)}
		}
	})
	return f
}

// share moves the code's var and function declarations to the Session's scope.
func (s surroundings) share(l *linker) (f *failure) {
	body, functions := l.wrapper.Body, syntax.FunctionsAsVariables(l.wrapper.Body.List)
	var names []ast.Expression
	hoisted(l.wrapper, func(id *ast.Identifier) {
		if i := s.declaring(id.Name.String()); i >= 0 && i < s.function() {
			f = &failure{"Identifier '" + id.Name.String() + "' has already been declared", l.text.origin(int(id.Idx) - 1)}
		}
		names = append(names, nameLiterals(id)...)
	})
	l.wrapper.DeclarationList = nil
	body.List = slices.DeleteFunc(body.List, syntax.IsFunctionDeclaration)
	hoist := syntax.Silently(syntax.Call(syntax.Name("%declareVar", outside), outside, names...))
	syntax.Prepend(&body.List, slices.Insert(functions, 0, hoist)...)
	return f
}

func isLexical(s ast.Statement) bool {
	switch s.(type) {
	case *ast.LexicalDeclaration, *ast.ClassDeclaration:
		return true
	}
	return false
}
