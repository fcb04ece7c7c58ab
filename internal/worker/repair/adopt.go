package repair

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja gives an async method the prototype of a plain function, and a lowered async
// generator that of a plain generator. These are orphans: as soon as one has been made,
// a hook is called with it, or with the object or class that holds it.

func adoptHook(r *realm.Realm) realm.Native {
	adopt := func(v goja.Value) {
		switch peek.KindOf(v) {
		case peek.AsyncGeneratorFunction:
			r.Call(r.Library("asyncgenerator").Get("adopt"), goja.Undefined(), v)
		case peek.AsyncFunction:
			_ = v.(*goja.Object).SetPrototype(r.RunProgram(kindSamples[0]()).(*goja.Object).Prototype()) // fails only if it is frozen
		}
	}
	return func(call goja.FunctionCall) goja.Value {
		o := call.Argument(0).(*goja.Object)
		if kind := peek.KindOf(o); kind != peek.Ordinary && kind != peek.Class {
			adopt(o)
			return o
		}
		keys, _ := peek.Elements(r.Call(r.Intrinsic("Reflect.ownKeys"), goja.Undefined(), o).(*goja.Object))
		for _, key := range keys {
			adopt(r.Call(r.Intrinsic("Reflect.getOwnPropertyDescriptor"), goja.Undefined(), o, key).(*goja.Object).Get("value"))
		}
		return o
	}
}

func methodOf(n ast.Node) *ast.FunctionLiteral {
	switch n := n.(type) {
	case *ast.MethodDefinition:
		return n.Body
	case *ast.PropertyKeyed:
		if n.Kind == ast.PropertyKindMethod {
			return n.Value.(*ast.FunctionLiteral)
		}
	}
	return nil
}

// adoptOrphans is given each node after its children.
func (p *pass) adoptOrphans(n ast.Node, place *ast.Expression) {
	if method := methodOf(n); method != nil && method.Async {
		p.orphans[method] = true
	}
	if len(p.orphans) == 0 {
		return
	}
	adopt := func(e ast.Expression) ast.Expression { return p.Hook("adopt", n.Idx0(), e) }
	declared := func(list []ast.Statement) (calls []ast.Statement) {
		for _, s := range list {
			if d, ok := s.(*ast.FunctionDeclaration); ok && p.orphans[d.Function] {
				calls = append(calls, syntax.Statement(adopt(syntax.Name(d.Function.Name.Name.String(), n.Idx0()))))
			}
		}
		return calls
	}
	switch n := n.(type) {
	case *ast.FunctionLiteral:
		if p.orphans[n] && place != nil {
			*place = adopt(n)
		}
	case *ast.Binding:
		p.keepName(n.Target, n.Initializer)
	case *ast.AssignExpression:
		p.keepName(n.Left, n.Right)
	case *ast.PropertyShort:
		p.keepName(&n.Name, n.Initializer)
	case *ast.FieldDefinition:
		if !n.Computed {
			p.keepName(n.Key, n.Initializer)
		}
	case *ast.PropertyKeyed:
		if fn := p.adopted(n.Value); fn != nil {
			n.Value = *fn // it takes its name from the key, and is adopted with the object
		}
	case *ast.BlockStatement:
		syntax.Prepend(&n.List, declared(n.List)...)
	case *ast.SwitchStatement:
		var calls []ast.Statement
		for _, c := range n.Body {
			calls = append(calls, declared(c.Consequent)...)
		}
		for _, c := range n.Body {
			c.Consequent = slices.Concat(calls, c.Consequent)
		}
	case *ast.ObjectLiteral:
		if place != nil && slices.ContainsFunc(n.Value, func(property ast.Property) bool {
			keyed, ok := property.(*ast.PropertyKeyed)
			return ok && p.orphans[keyed.Value]
		}) {
			*place = adopt(*place)
		}
	case *ast.ClassLiteral:
		adoptMethods(n, p.orphans, adopt)
	}
}

// adopted gives the place of the function in a call of the hook, or nil.
func (p *pass) adopted(e ast.Expression) *ast.Expression {
	if call, ok := e.(*ast.CallExpression); ok && len(call.ArgumentList) == 1 && p.orphans[call.ArgumentList[0]] {
		return &call.ArgumentList[0]
	}
	return nil
}

// keepName lets a function take the name of what it is assigned to, with the hook in between.
func (p *pass) keepName(target, value ast.Expression) {
	fn := p.adopted(value)
	if fn == nil {
		return
	}
	name := syntax.Text(target)
	switch target := target.(type) {
	case *ast.Identifier:
		name = target.Name.String()
	case *ast.PrivateIdentifier:
		name = "#" + target.Name.String()
	}
	*fn = syntax.Named(name, *fn)
}

func adoptMethods(class *ast.ClassLiteral, orphans map[ast.Node]bool, adopt func(ast.Expression) ast.Expression) {
	at, this := class.Class, &ast.ThisExpression{Idx: class.Class}
	var statics, privates []ast.Expression
	for _, element := range class.Body {
		m, ok := element.(*ast.MethodDefinition)
		if !ok || !orphans[m.Body] {
			continue
		}
		if statics == nil {
			statics = []ast.Expression{adopt(this), adopt(syntax.Index(this, syntax.String("prototype", at), at))}
		}
		if key, ok := m.Key.(*ast.PrivateIdentifier); ok && m.Static {
			statics = append(statics, adopt(&ast.PrivateDotExpression{Left: this, Identifier: *key}))
		} else if ok {
			privates = append(privates, adopt(&ast.PrivateDotExpression{Left: this, Identifier: *key}))
		}
	}
	if statics != nil {
		syntax.PrependStatic(class, syntax.Statement(syntax.Sequence(statics...)))
	}
	if privates != nil { // only an instance can reach them
		key := &ast.PrivateIdentifier{Identifier: *syntax.Name("%adopted", at)}
		class.Body = slices.Insert(class.Body, 0, ast.ClassElement(&ast.FieldDefinition{Idx: at, Key: key, Initializer: syntax.Sequence(privates...)}))
	}
}
