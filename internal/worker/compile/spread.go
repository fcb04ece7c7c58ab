package compile

import (
	"slices"

	"github.com/dop251/goja/ast"
)

// maxSpreadCalls bounds how deep the calls for one literal nest.
const maxSpreadCalls = 8

// bridgeSpread hands a literal that spreads to a hook, which copies an ordinary object
// several times as fast as the engine does. {a: 1, ...b, c: 2} becomes
//
//	spread(spread(null, false, "a", 1, b), true, "c", 2)
//
// Each call ends with its spread, so that everything is evaluated in the same order.
// A literal that does not suit is given back.
func bridgeSpread(literal *ast.ObjectLiteral) ast.Expression {
	if !slices.ContainsFunc(literal.Value, isSpread) {
		return literal
	}
	at, calls := literal.LeftBrace, 0
	var object ast.Expression = &ast.NullLiteral{Idx: at, Literal: "null"}
	var parts []ast.Expression
	for i, property := range literal.Value {
		switch p := property.(type) {
		case *ast.SpreadElement:
			parts = append(parts, p.Expression)
		case *ast.PropertyShort:
			if p.Initializer != nil {
				return literal // a syntax error
			}
			parts = append(parts, &ast.StringLiteral{Idx: at, Value: p.Name.Name}, &p.Name)
		case *ast.PropertyKeyed:
			if !isPlainProperty(p) {
				return literal
			}
			parts = append(parts, p.Key, p.Value)
		}
		if last := i == len(literal.Value)-1; last || isSpread(property) {
			object = hook("spread", at, append([]ast.Expression{object, &ast.BooleanLiteral{Idx: at, Value: last}}, parts...)...)
			parts, calls = nil, calls+1
		}
	}
	if calls > maxSpreadCalls {
		return literal
	}
	return object
}

func isSpread(p ast.Property) bool {
	_, ok := p.(*ast.SpreadElement)
	return ok
}

// isPlainProperty reports whether p only stores a value under a fixed name. A function
// or a class would take that name, and a method belongs to its object.
func isPlainProperty(p *ast.PropertyKeyed) bool {
	switch p.Value.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassLiteral:
		return false
	}
	key, ok := p.Key.(*ast.StringLiteral)
	return ok && !p.Computed && key.Value != "__proto__" && key.Value.AsUtf16() == nil
}
