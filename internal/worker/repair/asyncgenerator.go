package repair

import (
	_ "embed" // for the JavaScript source
	"strconv"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja parses async generators, and cannot compile them. Here each becomes a plain
// generator that yields orders, [order, value], to the methods in asyncgenerator.js. It
// gets the prototypes that have those methods in adopt.go.

const (
	orderAwait = iota
	orderYield
	orderDelegate
)

//go:embed asyncgenerator.js
var asyncGeneratorText string

var (
	asyncGeneratorSource  = realm.Source{Name: "asyncgenerator", Text: asyncGeneratorText}
	asyncGeneratorLibrary = realm.Library{Name: "asyncgenerator", Load: func(r *realm.Realm) *goja.Object {
		return r.Evaluate(&asyncGeneratorSource, map[string]realm.Native{
			"construct": constructAsyncGenerator(r),
			"isGenerator": func(call goja.FunctionCall) goja.Value {
				return r.VM.ToValue(peek.KindOf(call.Argument(0)) == peek.Generator)
			},
		})
	}}
)

func forAwaitHook(r *realm.Realm) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		return r.Construct(r.Library("asyncgenerator").Get("Loop"), call.Argument(0))
	}
}

func order(kind int, value ast.Expression, at file.Idx) ast.Expression {
	if value == nil {
		value = syntax.Undefined(at)
	}
	return &ast.YieldExpression{Yield: at, Argument: syntax.Array(at, syntax.Number(kind, at), value)}
}

// lowerAsyncGenerator is given each node after its children.
func (p *pass) lowerAsyncGenerator(n ast.Node, place *ast.Expression) {
	if fn := p.frame.function; fn != nil && fn.Async && fn.Generator {
		switch n := n.(type) {
		case *ast.AwaitExpression:
			*place = order(orderAwait, n.Argument, n.Await)
		case *ast.YieldExpression:
			kind := orderYield
			if n.Delegate {
				kind = orderDelegate
			}
			*place = order(kind, n.Argument, n.Yield)
		case *ast.ReturnStatement:
			if n.Argument != nil {
				n.Argument = order(orderAwait, n.Argument, n.Return)
			}
		case *ast.FunctionLiteral:
			if n == fn {
				syntax.Statements(n.Body, p.lowerForAwait)
				n.Async, p.orphans[n] = false, true
			}
		}
	}
}

// lowerForAwait turns "label: for await (x of source) body" into:
//
//	let loop = forAwait(source)
//	try { label: while (loop.step(await loop.next())) { x = loop.value; body } }
//	catch (e) { throw loop.fail(e) } finally { yield* loop.close() }
func (p *pass) lowerForAwait(place *ast.Statement) {
	labelled, inner := *place, place
	for l, ok := labelled.(*ast.LabelledStatement); ok; l, ok = l.Statement.(*ast.LabelledStatement) {
		inner = &l.Statement
	}
	n, ok := (*inner).(*ast.ForOfStatement)
	if !ok || !n.Await {
		return
	}
	at := n.For
	loop, caught := "%loop"+strconv.Itoa(int(at)), syntax.Name("%caught", at)
	member := func(name string) ast.Expression {
		return syntax.Index(syntax.Name(loop, at), syntax.String(name, at), at)
	}
	var take ast.Statement
	switch into := n.Into.(type) {
	case *ast.ForDeclaration:
		kind := token.LET
		if into.IsConst {
			kind = token.CONST
		}
		take = syntax.Declare(kind, at, into.Target, member("value"))
	case *ast.ForIntoVar:
		take = &ast.VariableStatement{Var: at, List: []*ast.Binding{{Target: into.Binding.Target, Initializer: member("value")}}}
	case *ast.ForIntoExpression:
		take = syntax.Statement(syntax.Assign(into.Expression, member("value")))
	}
	step := syntax.Call(member("step"), at, order(orderAwait, syntax.Call(member("next"), at), at))
	// The if keeps the body from being taken for a declaration in the block.
	body := &ast.IfStatement{If: at, Test: syntax.Number(1, at), Consequent: n.Body}
	*inner = &ast.WhileStatement{While: at, Test: step, Body: syntax.Block(at, take, body)}
	start := inDeadZone(n.Into, syntax.Assign(syntax.Name(loop, at), p.Hook("forAwait", at, n.Source)), at)
	*place = syntax.Block(at, syntax.Declare(token.LET, at, syntax.Name(loop, at), nil), start, &ast.TryStatement{
		Try: at, Body: syntax.Block(at, *place),
		Catch: &ast.CatchStatement{Catch: at, Parameter: caught, Body: syntax.Block(at,
			&ast.ThrowStatement{Throw: at, Argument: syntax.Call(member("fail"), at, caught)})},
		Finally: syntax.Block(at, syntax.Statement(&ast.YieldExpression{Yield: at, Delegate: true, Argument: syntax.Call(member("close"), at)})),
	})
}

// inDeadZone evaluates e where a loop's variables exist and can never be used:
// head: { e; break head; let x }.
func inDeadZone(into ast.ForInto, e ast.Expression, at file.Idx) ast.Statement {
	label := syntax.Name("%head", at)
	block := syntax.Block(at, syntax.Statement(e), &ast.BranchStatement{Idx: at, Token: token.BREAK, Label: label})
	syntax.Names(into, func(id *ast.Identifier) { block.List = append(block.List, syntax.Declare(token.LET, at, id, nil)) })
	return syntax.Label(label, block)
}
