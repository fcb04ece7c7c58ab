package repair

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// In a?.b(...c), a.b?.(...c) and a?.b()(), goja corrupts its stack if the chain stops short.
// So each ?. before such a call becomes a test: (t = a) == null ? void 0 : t.b(...c).
func (p *pass) untangleSpread(chain *ast.OptionalChain) {
	joinChains(chain)
	call := &chain.Expression
	for call != nil && !syntax.Spreads(*call) && !callsResult(*call) {
		call = syntax.ChainLeft(*call)
	}
	var links []ast.Expression
	optional := false
	for link := call; link != nil; link = syntax.ChainLeft(*link) {
		_, ok := (*link).(*ast.Optional)
		links, optional = append(links, *link), optional || ok
	}
	if !optional {
		return
	}
	slices.Reverse(links)
	at := (*call).(*ast.CallExpression).LeftParenthesis
	if call == &chain.Expression {
		*call = p.unchain(links[0], links[1:], at, func(e ast.Expression) ast.Expression { return e })
		return
	}
	// The rest of the chain has to be skipped too: (… ? void 0 : [call])?.[0].rest
	boxed := p.unchain(links[0], links[1:], at, func(e ast.Expression) ast.Expression { return syntax.Array(at, e) })
	*call = syntax.Index(&ast.Optional{Expression: boxed}, syntax.Number(0, at), at)
}

// joinChains turns (a?.b)?.(), which has the same fault, into a?.b?.().
func joinChains(chain *ast.OptionalChain) {
	for link := &chain.Expression; link != nil; link = syntax.ChainLeft(*link) {
		if optional, ok := (*link).(*ast.Optional); ok {
			if inner, ok := optional.Expression.(*ast.OptionalChain); ok {
				optional.Expression = inner.Expression
				return
			}
		}
	}
}

// callsResult reports whether e calls what another call has returned.
func callsResult(e ast.Expression) bool {
	call, ok := e.(*ast.CallExpression)
	if !ok {
		return false
	}
	callee := call.Callee
	if optional, ok := callee.(*ast.Optional); ok {
		callee = optional.Expression
	}
	_, ok = callee.(*ast.CallExpression)
	return ok
}

// unchain applies links to value, and then finish.
func (p *pass) unchain(value ast.Expression, links []ast.Expression, at file.Idx, finish func(ast.Expression) ast.Expression) ast.Expression {
	for i, link := range links {
		if _, ok := link.(*ast.Optional); !ok {
			*syntax.ChainLeft(link), value = value, link
			continue
		}
		if _, called := links[i+1].(*ast.CallExpression); called {
			value = p.bound(value, at)
		}
		return p.unlessNullish(value, p.unchain(p.Variable(temporary, at), links[i+1:], at, finish), at)
	}
	return finish(value)
}

// bound turns a.b into bound(t = a, t.b), which keeps the receiver.
func (p *pass) bound(callee ast.Expression, at file.Idx) ast.Expression {
	object := syntax.ChainLeft(callee)
	if _, call := callee.(*ast.CallExpression); call || object == nil {
		return callee
	}
	var receiver ast.Expression = &ast.ThisExpression{Idx: at}
	if _, super := (*object).(*ast.SuperExpression); !super {
		receiver, *object = syntax.Assign(p.Variable(temporary, at), syntax.Unnamed(*object)), p.Variable(temporary, at)
	}
	return p.Hook("bound", at, receiver, callee)
}

func boundHook(r *realm.Realm) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		receiver, method := call.Argument(0), call.Argument(1)
		if _, ok := goja.AssertFunction(method); !ok {
			return method
		}
		return r.Function("", 0, func(call goja.FunctionCall) goja.Value { return r.Call(method, receiver, call.Arguments...) })
	}
}
