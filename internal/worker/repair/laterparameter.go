package repair

import (
	"strconv"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// If a default mentions its own parameter or a later one, as in (a = () => b, b = 1), goja
// drops the arguments of the parameters that have defaults, and leaves gaps in arguments.
// The variables of a pattern have no such fault, so the list becomes
//
//	(%0, %1, ...{%absent: {0: a = () => b, 1: b = 1} = [%0, %1]})
//
// A rest parameter becomes the rest of that pattern. That is an object, so this returns an
// assignment for the start of the body, which makes it an array.
func (p *pass) bindByPattern(parameters *ast.ParameterList, body []ast.Statement) ast.Expression {
	rest, _ := parameters.Rest.(*ast.Identifier)
	if rest == nil && parameters.Rest != nil || !looksAhead(parameters.List) {
		return nil
	}
	at := parameters.Opening
	pattern, values := &ast.ObjectPattern{LeftBrace: at, RightBrace: at}, syntax.Array(at)
	for i, b := range parameters.List {
		name, target := "%"+strconv.Itoa(i), ast.Expression(b.Target)
		parameters.List[i] = &ast.Binding{Target: syntax.Name(name, at)}
		if b.Initializer != nil {
			target = syntax.Assign(target, b.Initializer)
			parameters.List[i].Initializer = syntax.Undefined(at) // for the function's length
		}
		pattern.Properties = append(pattern.Properties, &ast.PropertyKeyed{Key: syntax.Number(i, at), Kind: ast.PropertyKindValue, Value: target})
		values.Value = append(values.Value, syntax.Name(name, at))
	}
	parameters.Rest = &ast.ObjectPattern{LeftBrace: at, RightBrace: at, Rest: parameters.Rest, Properties: []ast.Property{
		&ast.PropertyKeyed{Key: syntax.String("%absent", at), Kind: ast.PropertyKindValue, Value: syntax.Assign(pattern, values)},
	}}
	syntax.Lexicals(body, func(id *ast.Identifier) {
		if rest != nil && id.Name == rest.Name {
			rest = nil // a function has taken the name
		}
	})
	if rest == nil {
		return nil
	}
	return syntax.Assign(rest, p.Hook("values", at, rest))
}

// looksAhead reports whether code in a parameter may mention that parameter or a later one.
func looksAhead(list []*ast.Binding) (found bool) {
	var mentioned map[string]bool
	note := func(n ast.Node) bool {
		if id, ok := n.(*ast.Identifier); ok {
			if mentioned == nil {
				mentioned = map[string]bool{}
			}
			mentioned[string(id.Name)] = true
		}
		found = found || syntax.IsDirectEval(n)
		return true
	}
	for _, b := range list {
		if b.Initializer != nil {
			syntax.Walk(b.Initializer, note)
		}
		if id, ok := b.Target.(*ast.Identifier); !ok {
			syntax.Walk(b.Target, note)
		} else if mentioned[string(id.Name)] {
			return true
		}
	}
	return found
}

func valuesHook(r *realm.Realm) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		o := call.Argument(0).(*goja.Object)
		var values []any
		for _, key := range o.Keys() {
			values = append(values, o.Get(key))
		}
		return r.VM.NewArray(values...)
	}
}
