package repair

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

const (
	// maxLiteralCalls bounds how deep the calls for one literal nest.
	maxLiteralCalls = 8
	// recordSize is how many properties make a literal without a spread worth a call.
	recordSize = 3
)

// literal hands an object literal to a hook, which copies an ordinary object several times as
// fast as the engine does, and makes a smaller one. {a: 1, ...b, c: 2} becomes
//
//	literal(literal(null, "a", 1, b), "c", 2)
//
// Each call ends with its spread, so that everything is evaluated in the same order.
// A literal that does not suit, or has no spread and is made only once, is given back.
func (p *pass) literal(literal *ast.ObjectLiteral) ast.Expression {
	repeated := p.loops > 0 || p.frame.outer != nil
	if (!repeated || len(literal.Value) < recordSize) && !slices.ContainsFunc(literal.Value, isSpread) {
		return literal
	}
	at, calls := literal.LeftBrace, 0
	object := syntax.Null(at)
	var parts []ast.Expression
	for i, property := range literal.Value {
		switch q := property.(type) {
		case *ast.SpreadElement:
			parts = append(parts, q.Expression)
		case *ast.PropertyShort:
			if q.Initializer != nil {
				return literal // a syntax error
			}
			parts = append(parts, &ast.StringLiteral{Idx: at, Value: q.Name.Name}, &q.Name)
		case *ast.PropertyKeyed:
			if !isPlainProperty(q) {
				return literal
			}
			parts = append(parts, q.Key, q.Value)
		}
		if i == len(literal.Value)-1 || isSpread(property) {
			object = p.Hook("literal", at, append([]ast.Expression{object}, parts...)...)
			parts, calls = nil, calls+1
		}
	}
	if calls > maxLiteralCalls {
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
	return ok && !p.Computed && key.Value != "__proto__"
}

var engineSpread = realm.Fragment("(a, b) => ({...a, ...b})")

// literalHook returns a function that builds an object literal, in one call or several. Its
// arguments are the object so far, or null; names and their values; and perhaps a value to spread.
func literalHook(r *realm.Realm) realm.Native {
	var engine goja.Value
	var words lexicon
	return func(call goja.FunctionCall) goja.Value {
		object, started := call.Argument(0).(*goja.Object)
		if !started {
			object = r.VM.NewObject()
		}
		members, parts := make([]peek.Member, 0, 16), call.Arguments[1:]
		for ; len(parts) > 1; parts = parts[2:] {
			name, _ := peek.NameOf(parts[0])
			members = append(members, peek.Member{Name: name, Value: words.shared(parts[1])})
		}
		copied := true
		if len(parts) == 1 {
			members, copied = appendPlain(members, parts[0])
		}
		if peek.Define(object, members); copied {
			return object
		}
		if engine == nil {
			engine = r.RunProgram(engineSpread())
		}
		return r.Call(engine, goja.Undefined(), object, parts[0])
	}
}

// appendPlain appends the properties of v, unless it is a string or an object that has more
// than enumerable data properties.
func appendPlain(members []peek.Member, v goja.Value) ([]peek.Member, bool) {
	source, ok := v.(*goja.Object)
	if !ok {
		return members, !goja.IsString(v)
	}
	p, ok := peek.Plain(source)
	if !ok || p.Symbols {
		return members, false
	}
	more := members
	for _, name := range p.Names {
		value := p.Data(name)
		if value == nil {
			return members, false
		}
		more = append(more, peek.Member{Name: name, Value: value})
	}
	return more, true
}
