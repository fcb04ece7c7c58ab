package analyze

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/wire"
)

// A kind is as much as the rules need to know of what an expression gives.
type kind uint8

const (
	unknown              kind = iota
	undefined                 // void 0
	text                      // a constant string, in name
	literal                   // [], {}, 1 or /x/, whose prototype is built in
	globalObject              // globalThis
	global                    // the global called name
	method                    // owner.name, where owner is built in; "" for a literal or a prototype
	functionLiteral           // written in place, so its prototype is built in
	callable                  // any other function of the script's
	someConstructor           // x.constructor
	builtinPrototype          // Array.prototype
	functionPrototype         // Function.prototype, or its async or generator kin
	constructorPrototype      // x.constructor.prototype
	functionConstructor       // Function or f.constructor, which ordinary code uses as a type
	soughtConstructor         // a function constructor reached by a detour
)

type value struct {
	kind        kind
	owner, name string
}

func (v value) is(owner, name string) bool {
	return v.kind == method && v.owner == owner && v.name == name
}

func (v value) isGlobal(name string) bool { return v.kind == global && v.name == name }

func (v value) makesFunctions() bool {
	return v.kind == functionConstructor || v.kind == soughtConstructor
}

func (v value) isNetworkAPI() bool {
	return v.isGlobal("WebSocket") || v.isGlobal("XMLHttpRequest")
}

// constantText keeps one byte more than any name may have. That is enough to
// tell that it is too long, and stops a + a from doubling without end.
func constantText(s string) value {
	return value{kind: text, name: s[:min(len(s), wire.MaxName+1)]}
}

// member gives the value of v[name]. The name is "" when it is not constant.
func (v value) member(name string) value {
	switch name {
	case "":
		return value{}
	case "constructor":
		return v.constructor()
	case "__proto__":
		return v.prototypeOf()
	}
	switch v.kind {
	case globalObject:
		return globalNamed(name)
	case global:
		switch {
		case name == "prototype" && builtinClass(v.name):
			return value{kind: builtinPrototype}
		case name == "require" && v.name == "module":
			return globalNamed("require")
		case name == "mainModule" && v.name == "process":
			return globalNamed("module")
		case builtinClass(v.name) || builtinNamespace(v.name):
			return value{kind: method, owner: v.name, name: name}
		}
	case functionConstructor, soughtConstructor:
		if name == "prototype" {
			return value{kind: functionPrototype}
		}
	case someConstructor:
		if name == "prototype" {
			return value{kind: constructorPrototype}
		}
	case text, literal, builtinPrototype, functionPrototype:
		if name != "length" {
			return value{kind: method, name: name}
		}
	}
	return value{}
}

func globalNamed(name string) value {
	switch name {
	case "globalThis", "global", "self", "window":
		return value{kind: globalObject}
	case "Function":
		return value{kind: functionConstructor}
	}
	return value{kind: global, name: name}
}

// constructor gives the value of v.constructor.
func (v value) constructor() value {
	switch v.kind {
	case callable, method:
		return value{kind: functionConstructor}
	case functionLiteral, someConstructor, functionPrototype, functionConstructor, soughtConstructor:
		return value{kind: soughtConstructor}
	case global:
		if builtinClass(v.name) || builtinFunction(v.name) {
			return value{kind: soughtConstructor}
		}
	}
	return value{kind: someConstructor}
}

// prototypeOf gives the value of Object.getPrototypeOf(v).
func (v value) prototypeOf() value {
	switch v.kind {
	case text, literal, builtinPrototype, functionPrototype:
		return value{kind: builtinPrototype}
	case functionLiteral, functionConstructor, soughtConstructor:
		return value{kind: functionPrototype}
	case callable: // it may be a parent class
		return v
	}
	return value{}
}

// valueOf says what e gives, as far as the tree tells. e may be nil.
func (c *checker) valueOf(e ast.Expression) value {
	switch e := e.(type) {
	case *ast.Identifier:
		return c.valueOfName(e)
	case *ast.StringLiteral:
		return constantText(e.Value.String())
	case *ast.NumberLiteral, *ast.BooleanLiteral, *ast.RegExpLiteral, *ast.ArrayLiteral:
		return value{kind: literal}
	case *ast.ObjectLiteral:
		if len(e.Value) == 0 { // others may have their own __proto__ or constructor
			return value{kind: literal}
		}
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return value{kind: functionLiteral}
	case *ast.ClassLiteral:
		return value{kind: callable}
	case *ast.UnaryExpression:
		if e.Operator == token.VOID {
			return value{kind: undefined}
		}
	case nil:
	default:
		return c.remember(e)
	}
	return value{}
}

// remember derives e's value. Each link of a.b.c.d asks about all before it, so
// linear cost needs answers to be kept; but keeping one costs more than a few
// steps of working it out again, and most take no more.
func (c *checker) remember(e ast.Expression) value {
	const cheap = 4
	if e == c.last {
		return c.lastValue
	}
	if v, ok := c.values[e]; ok {
		return v
	}
	before := c.steps
	v := c.derive(e)
	if c.steps++; c.steps-before > cheap {
		c.values[e] = v
		c.steps = before
	}
	c.last, c.lastValue = e, v
	return v
}

func (c *checker) valueOfName(id *ast.Identifier) value {
	variable := c.variables.of(id)
	if variable == nil {
		return value{kind: globalObject}.member(string(id.Name))
	}
	source := variable.constant()
	if source == nil {
		return value{}
	}
	if variable.valued {
		return variable.value
	}
	variable.valued = true // first, to end a cycle: var a = b, b = a
	v := c.valueOf(source)
	// An object that has a name may since have been given another prototype.
	switch v.kind {
	case literal:
		v = value{}
	case functionLiteral:
		v = value{kind: callable}
	}
	variable.value = v
	return v
}

// derive works out the value of an expression from those of its parts.
func (c *checker) derive(e ast.Expression) value {
	switch e := e.(type) {
	case *ast.DotExpression:
		return c.valueOf(e.Left).member(string(e.Identifier.Name))
	case *ast.BracketExpression:
		return c.valueOf(e.Left).member(c.textOf(e.Member))
	case *ast.Optional:
		return c.valueOf(e.Expression)
	case *ast.OptionalChain:
		return c.valueOf(e.Expression)
	case *ast.SequenceExpression:
		return c.valueOf(e.Sequence[len(e.Sequence)-1])
	case *ast.AssignExpression:
		if e.Operator == token.ASSIGN {
			return c.valueOf(e.Right)
		}
	case *ast.ConditionalExpression:
		return either(c.valueOf(e.Consequent), c.valueOf(e.Alternate))
	case *ast.BinaryExpression:
		switch e.Operator {
		case token.PLUS:
			if left, right := c.valueOf(e.Left), c.valueOf(e.Right); left.kind == text && right.kind == text {
				return constantText(left.name + right.name)
			}
		case token.LOGICAL_OR, token.COALESCE:
			return either(c.valueOf(e.Left), c.valueOf(e.Right))
		}
	case *ast.TemplateLiteral:
		return c.valueOfTemplate(e)
	case *ast.CallExpression:
		return c.valueOfCall(e)
	}
	return value{}
}

// either covers the two choices worth following: the search for the global
// object (self || window), and a lowered optional chain (x ? void 0 : x.y).
func either(a, b value) value {
	switch {
	case a.kind == globalObject:
		return a
	case b.kind == globalObject, a.kind == undefined && b.kind != text:
		return b
	}
	return value{}
}

func (c *checker) valueOfTemplate(e *ast.TemplateLiteral) value {
	if e.Tag != nil {
		return value{}
	}
	c.steps += len(e.Elements)
	v := constantText("")
	for i, element := range e.Elements {
		v = constantText(v.name + element.Parsed.String())
		if i < len(e.Expressions) {
			part := c.valueOf(e.Expressions[i])
			if part.kind != text {
				return value{}
			}
			v = constantText(v.name + part.name)
		}
	}
	return v
}

func (c *checker) valueOfCall(e *ast.CallExpression) value {
	first := argument(e.ArgumentList, 0)
	switch f := c.valueOf(e.Callee); {
	case f.is("Object", "getPrototypeOf"), f.is("Reflect", "getPrototypeOf"):
		return c.valueOf(first).prototypeOf()
	case f.is("Reflect", "get"):
		return c.valueOf(first).member(c.textOf(argument(e.ArgumentList, 1)))
	case f.isGlobal("require"):
		if name := c.textOf(first); name == "process" || name == "node:process" {
			return globalNamed("process")
		}
	}
	return value{}
}

// textOf gives the constant string that e is, or "".
func (c *checker) textOf(e ast.Expression) string {
	if v := c.valueOf(e); v.kind == text {
		return v.name
	}
	return ""
}

func argument(list []ast.Expression, i int) ast.Expression {
	if i < len(list) {
		return list[i]
	}
	return nil
}
