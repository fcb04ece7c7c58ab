package compile

import (
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// A pattern holds on to its last text, at four bytes a character. These bound what
// all of a script's kept patterns can hold.
const (
	maxKeptPatterns = 64
	maxKeptText     = 1024
)

// keepPattern makes /re/.exec(x) and /re/.test(x) use one object each time, since making
// it costs about as much as a match. Without the flags g and y it has no state. It becomes
//
//	(p ?? (p = /re/)).exec((t = x, typeof t === "string" && t.length < maxKeptText || (p = null), t))
//
// where p is a new parameter of wrapper. It reports whether call was of that kind.
func keepPattern(wrapper *ast.FunctionLiteral, call *ast.CallExpression) bool {
	method, ok := call.Callee.(*ast.DotExpression)
	if !ok || len(call.ArgumentList) != 1 || method.Identifier.Name != "exec" && method.Identifier.Name != "test" {
		return false
	}
	literal, ok := method.Left.(*ast.RegExpLiteral)
	_, spread := call.ArgumentList[0].(*ast.SpreadElement)
	kept := &wrapper.ParameterList.List
	if !ok || spread || strings.ContainsAny(literal.Flags, "gy") || len(*kept) == maxKeptPatterns {
		return false
	}
	at := literal.Idx
	p, t := identifier(patternName+strconv.Itoa(len(*kept)), at), identifier(chainName, at)
	*kept = append(*kept, &ast.Binding{Target: p})

	assign := func(to *ast.Identifier, v ast.Expression) ast.Expression {
		return &ast.AssignExpression{Operator: token.ASSIGN, Left: to, Right: v}
	}
	binary := func(left ast.Expression, operator token.Token, right ast.Expression) ast.Expression {
		return &ast.BinaryExpression{Operator: operator, Left: left, Right: right}
	}
	short := binary(
		binary(&ast.UnaryExpression{Operator: token.TYPEOF, Idx: at, Operand: t}, token.STRICT_EQUAL, stringLiteral("string", at)),
		token.LOGICAL_AND,
		binary(&ast.DotExpression{Left: t, Identifier: *identifier("length", at)}, token.LESS, &ast.NumberLiteral{Idx: at, Value: int64(maxKeptText)}))
	method.Left = binary(p, token.COALESCE, assign(p, literal))
	call.ArgumentList[0] = &ast.SequenceExpression{Sequence: []ast.Expression{
		assign(t, call.ArgumentList[0]), binary(short, token.LOGICAL_OR, assign(p, &ast.NullLiteral{Idx: at, Literal: "null"})), t,
	}}
	return true
}
