package compile

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// ReadsLastMatch reports whether the code mentions RegExp.$1 or one of its kin.
func (u *Unit) ReadsLastMatch() bool {
	return slices.ContainsFunc([]string{".$", ".last", ".leftContext", ".rightContext", ".input", "["}, func(member string) bool {
		return strings.Contains(u.compiled.code, "RegExp"+member)
	})
}

// bridgeGaps hands to hooks what the engine would get wrong: powers, repeated
// searches, sticky patterns, and reads from null whose error the script is about to catch.
// It also rewrites what the engine is slow at: spreading objects, and making patterns.
func bridgeGaps(wrapper *ast.FunctionLiteral) {
	syntax.Walk(wrapper.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.WithStatement:
			return false // see errorRouter
		case *ast.CallExpression:
			if !keepPattern(wrapper, n) {
				bridgeSearch(n)
			}
		case *ast.TryStatement:
			if n.Catch != nil {
				guardReads(n.Body)
			}
		}
		for _, e := range operands(n) {
			bridge(n, e)
		}
		return true
	})
}

// operands gives the places in n where a number, a pattern or an object may be computed.
func operands(n ast.Node) []*ast.Expression {
	each := func(list []ast.Expression) []*ast.Expression {
		places := make([]*ast.Expression, len(list))
		for i := range list {
			places[i] = &list[i]
		}
		return places
	}
	switch n := n.(type) {
	case *ast.Binding:
		return []*ast.Expression{&n.Initializer}
	case *ast.AssignExpression:
		return []*ast.Expression{&n.Right}
	case *ast.BinaryExpression:
		return []*ast.Expression{&n.Left, &n.Right}
	case *ast.UnaryExpression:
		return []*ast.Expression{&n.Operand}
	case *ast.ConditionalExpression:
		return []*ast.Expression{&n.Consequent, &n.Alternate}
	case *ast.DotExpression:
		return []*ast.Expression{&n.Left}
	case *ast.PropertyKeyed:
		return []*ast.Expression{&n.Value}
	case *ast.FieldDefinition:
		return []*ast.Expression{&n.Initializer}
	case *ast.ReturnStatement:
		return []*ast.Expression{&n.Argument}
	case *ast.YieldExpression:
		return []*ast.Expression{&n.Argument}
	case *ast.ExpressionBody:
		return []*ast.Expression{&n.Expression}
	case *ast.ArrowFunctionLiteral:
		return operands(n.Body)
	case *ast.CallExpression:
		return each(n.ArgumentList)
	case *ast.NewExpression:
		return each(n.ArgumentList)
	case *ast.ArrayLiteral:
		return each(n.Value)
	case *ast.SequenceExpression:
		return each(n.Sequence)
	case *ast.TemplateLiteral:
		return each(n.Expressions)
	}
	return nil
}

func bridge(parent ast.Node, place *ast.Expression) {
	sticky := false
	switch e := (*place).(type) {
	case *ast.BinaryExpression:
		// The engine gets squares right, and they are common in inner loops.
		if n, ok := e.Right.(*ast.NumberLiteral); e.Operator == token.EXPONENT && (!ok || n.Literal != "2") {
			*place = hook("power", e.Idx0(), e.Left, e.Right)
		}
	case *ast.ObjectLiteral:
		*place = bridgeSpread(e)
	case *ast.RegExpLiteral:
		sticky = strings.Contains(e.Flags, "y")
	case *ast.NewExpression:
		if isVariable(e.Callee, "RegExp") && len(e.ArgumentList) == 2 {
			flags, known := e.ArgumentList[1].(*ast.StringLiteral)
			sticky = !known || strings.Contains(flags.Value.String(), "y")
		}
	}
	if sticky && !isHook(parent, "sticky") {
		*place = hook("sticky", (*place).Idx0(), *place)
	}
}

func bridgeSearch(call *ast.CallExpression) {
	method, ok := call.Callee.(*ast.DotExpression)
	if !ok || len(call.ArgumentList) != 1 || method.Identifier.Name != "exec" && method.Identifier.Name != "matchAll" {
		return
	}
	text := &call.ArgumentList[0]
	if method.Identifier.Name == "matchAll" {
		// A link of an optional chain cannot be moved into a call.
		if text = &method.Left; closeChain(*text) != *text {
			return
		}
	}
	switch (*text).(type) {
	case *ast.SpreadElement, *ast.SuperExpression:
	default:
		*text = hook("text", method.Identifier.Idx, *text)
	}
}

func isHook(n ast.Node, name string) bool {
	call, ok := n.(*ast.CallExpression)
	if !ok {
		return false
	}
	method, ok := call.Callee.(*ast.DotExpression)
	return ok && isVariable(method.Left, hooksName) && string(method.Identifier.Name) == name
}

// guardReads turns a.b into ((t = a) ?? hooks.unreadable(t, "b")).b, since the
// engine's own error calls null undefined. Loops and functions are spared the cost.
func guardReads(block *ast.BlockStatement) {
	var visit func(ast.Node) bool
	visit = func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral, *ast.WithStatement, *ast.TryStatement,
			*ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement, *ast.WhileStatement, *ast.DoWhileStatement,
			*ast.OptionalChain, *ast.ArrayPattern, *ast.ObjectPattern:
			return false
		case *ast.UnaryExpression:
			return n.Operator != token.DELETE
		case *ast.AssignExpression:
			syntax.Walk(n.Right, visit)
			return false
		case *ast.DotExpression:
			switch n.Left.(type) {
			case *ast.Identifier, *ast.DotExpression, *ast.BracketExpression, *ast.CallExpression, *ast.NullLiteral:
				if isVariable(n.Left, hooksName) {
					return false
				}
				syntax.Walk(n.Left, visit)
				at := n.Identifier.Idx
				n.Left = &ast.BinaryExpression{
					Operator: token.COALESCE,
					Left:     &ast.AssignExpression{Operator: token.ASSIGN, Left: identifier(chainName, at), Right: n.Left},
					Right:    hook("unreadable", at, identifier(chainName, at), &ast.StringLiteral{Idx: at, Value: n.Identifier.Name}),
				}
				return false
			}
		}
		return true
	}
	syntax.Walk(block, visit)
}
