package repair

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// Outside strict mode, a function that is declared in a block is also a variable of the
// function around it, which is set when the declaration is reached. goja has only the
// block's variable. That one hides the other, so a closure made outside does the setting.

type hoister struct {
	taken   map[string]int // how many of the open scopes declare a name, which then is not hoisted
	hoisted map[string]bool
	vars    []*ast.Binding
	setters []ast.Statement
}

func hoistBlockFunctions(parameters *ast.ParameterList, body *ast.BlockStatement, vars *[]*ast.VariableDeclaration) {
	h := &hoister{taken: map[string]int{"arguments": 1}, hoisted: map[string]bool{}}
	syntax.Names(parameters, h.count(1))
	for _, s := range body.List {
		switch s.(type) {
		case *ast.LexicalDeclaration, *ast.ClassDeclaration:
			syntax.Names(s, h.count(1))
		}
	}
	for _, s := range body.List {
		syntax.Rewrite(s, h.enter, h.leave)
	}
	*vars = append(*vars, &ast.VariableDeclaration{Var: body.LeftBrace, List: h.vars})
	syntax.Prepend(&body.List, h.setters...)
}

func (h *hoister) count(by int) func(*ast.Identifier) {
	return func(id *ast.Identifier) { h.taken[id.Name.String()] += by }
}

func (h *hoister) enter(n ast.Node) bool {
	switch n := n.(type) {
	case ast.Expression:
		return false
	case *ast.CatchStatement:
		return true // a var may have the name of its parameter
	case *ast.IfStatement:
		for _, branch := range []*ast.Statement{&n.Consequent, &n.Alternate} {
			if plainFunction(*branch) != nil {
				*branch = syntax.Block(n.If, *branch)
			}
		}
	}
	syntax.Declared(n, h.count(1))
	return true
}

func (h *hoister) leave(n ast.Node, _ *ast.Expression) {
	if _, catch := n.(*ast.CatchStatement); !catch {
		syntax.Declared(n, h.count(-1))
	}
	switch n := n.(type) {
	case *ast.BlockStatement:
		n.List = h.hoist(n.List)
	case *ast.SwitchStatement:
		for _, c := range n.Body {
			c.Consequent = h.hoist(c.Consequent)
		}
	}
}

func (h *hoister) hoist(list []ast.Statement) (out []ast.Statement) {
	for _, s := range list {
		out = append(out, s)
		id := plainFunction(s)
		if id == nil || h.taken[id.Name.String()] > 0 {
			continue
		}
		name, at := id.Name.String(), id.Idx
		if !h.hoisted[name] {
			h.hoisted[name] = true
			h.vars = append(h.vars, &ast.Binding{Target: syntax.Name(name, at)})
			set := syntax.Arrow(at, syntax.Assign(syntax.Name(name, at), syntax.Name("%value", at)), "%value")
			h.setters = append(h.setters, syntax.Declare(token.CONST, at, syntax.Name("%set "+name, at), set))
		}
		out = append(out, syntax.Statement(syntax.Call(syntax.Name("%set "+name, at), at, syntax.Name(name, at))))
	}
	return out
}

// plainFunction gives the name of the function that s declares, unless it is async or a generator.
func plainFunction(s ast.Statement) *ast.Identifier {
	if d, ok := s.(*ast.FunctionDeclaration); ok && !d.Function.Async && !d.Function.Generator {
		return d.Function.Name
	}
	return nil
}
