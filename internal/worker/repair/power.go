package repair

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja's ** is Go's, which can be several units off in the last place.

func (p *pass) power(e *ast.BinaryExpression) ast.Expression {
	// The engine gets squares right, and they are common in inner loops.
	if n, ok := e.Right.(*ast.NumberLiteral); ok && n.Literal == "2" {
		return e
	}
	return p.Hook("power", e.Idx0(), e.Left, e.Right)
}

// assignPower turns a **= b into a = power(a, b). The object and the key of a member are
// evaluated once: t = [o, k], t[0][t[1]] = power(t[0][t[1]], b).
func (p *pass) assignPower(e *ast.AssignExpression) ast.Expression {
	at, object := e.Idx0(), syntax.ChainLeft(e.Left)
	if _, call := e.Left.(*ast.CallExpression); call {
		return e
	}
	kept := syntax.Array(at)
	keep := func(part *ast.Expression) {
		kept.Value = append(kept.Value, *part)
		*part = syntax.Index(p.Variable(temporary, at), syntax.Number(len(kept.Value)-1, at), at)
	}
	if object != nil {
		if _, super := (*object).(*ast.SuperExpression); !super {
			keep(object)
		}
	}
	if member, ok := e.Left.(*ast.BracketExpression); ok {
		keep(&member.Member)
	}
	assign := syntax.Assign(e.Left, p.Hook("power", at, e.Left, e.Right))
	if len(kept.Value) == 0 {
		return assign
	}
	return syntax.Sequence(syntax.Assign(p.Variable(temporary, at), kept), assign)
}

// enginePower gives the engine's own operator, for BigInts and conversions.
var enginePower = realm.Fragment("(a, b) => a ** b")

func powerHook(r *realm.Realm) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		a, b := call.Argument(0), call.Argument(1)
		if (goja.IsNumber(a) || goja.IsString(a)) && (goja.IsNumber(b) || goja.IsString(b)) {
			return r.VM.ToValue(pow(a.ToFloat(), b.ToFloat()))
		}
		return r.Call(r.RunProgram(enginePower()), goja.Undefined(), a, b)
	}
}
