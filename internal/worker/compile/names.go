package compile

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// nameHelper is the function with which esbuild sets the name of every
// function, in case it has renamed the variable.
const nameHelper = "__name"

// restoreNames undoes what esbuild does to names.
func (l *linker) restoreNames() {
	l.undoRenaming()
	dropNamingCalls(l.parsed)
}

// undoRenaming turns Symbol2 back into Symbol at the top level, where exports and a
// Session go by the name. esbuild renames a variable that has the name of a global that
// its helpers use, but those end up outside the file's scope.
func (l *linker) undoRenaming() {
	declared, originals := l.topLevelNames(), map[unistring.String]string{}
	note := func(id *ast.Identifier) {
		name := id.Name.String()
		if strings.TrimRight(name, "0123456789") == name {
			return // which spares most files from decoding their source map
		}
		if at := l.text.origin(int(id.Idx) - 1); at != nowhere {
			word := l.source.all[at:wordEnd(l.source.all, at)]
			if number, ok := strings.CutPrefix(name, word); ok && word != "" && declared[word] == 0 && strings.Trim(number, "0123456789") == "" {
				originals[id.Name] = word
			}
		}
	}
	for _, d := range l.wrapper.DeclarationList {
		syntax.Names(d, note)
	}
	syntax.Lexicals(*l.top, note)
	syntax.Walk(l.wrapper.Body, func(n ast.Node) bool {
		if id, ok := n.(*ast.Identifier); ok && originals[id.Name] != "" {
			*id = *syntax.Name(originals[id.Name], id.Idx)
		}
		return len(originals) > 0
	})
}

// dropNamingCalls removes the calls of nameHelper that change nothing. They would
// cost a defineProperty for each closure, and leave it anonymous in stack traces.
func dropNamingCalls(p *parsed) {
	if !slices.ContainsFunc(p.prelude, func(s ast.Statement) bool { return declaredName(s) == nameHelper }) {
		return
	}
	syntax.Walk(p.wrapper, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.BlockStatement:
			n.List = slices.DeleteFunc(n.List, func(s ast.Statement) bool {
				function, name := namingCall(syntax.Expression(s))
				return syntax.IsName(function, name)
			})
			hoistNamingCalls(&n.List)
		case *ast.Binding:
			if function, name := namingCall(n.Initializer); syntax.IsName(n.Target, name) && syntax.IsAnonymous(function) {
				n.Initializer = function
			}
		case *ast.PropertyKeyed:
			key, ok := n.Key.(*ast.StringLiteral)
			function, name := namingCall(n.Value)
			if ok && !n.Computed && string(key.Value) == name && name != "__proto__" && syntax.IsAnonymous(function) {
				n.Value = function
			}
		}
		return true
	})
}

// hoistNamingCalls names a block's functions at its start, where they are made. esbuild does it
// where each is written, which may be after a return, or after its variable has another value.
func hoistNamingCalls(list *[]ast.Statement) {
	var calls []ast.Statement
	var latest string // function that was declared
	*list = slices.DeleteFunc(*list, func(s ast.Statement) bool {
		if d, ok := s.(*ast.FunctionDeclaration); ok {
			latest = d.Function.Name.Name.String()
		} else if function, _ := namingCall(syntax.Expression(s)); syntax.IsName(function, latest) {
			calls = append(calls, s)
			return true
		}
		return false
	})
	syntax.Prepend(list, calls...)
}

// namingCall takes apart a call of nameHelper, or gives nil.
func namingCall(e ast.Expression) (function ast.Expression, name string) {
	if call, ok := e.(*ast.CallExpression); ok && syntax.IsName(call.Callee, nameHelper) && len(call.ArgumentList) == 2 {
		if literal, ok := call.ArgumentList[1].(*ast.StringLiteral); ok {
			return call.ArgumentList[0], string(literal.Value)
		}
	}
	return nil, ""
}
