package analyze

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// A use is what the surrounding code does with an expression.
type use uint8

const (
	passed    use = iota // it goes where the rules cannot follow
	inspected            // by typeof, a comparison, a condition or console.log
	opened               // a member is taken from it
	aliased              // it is kept in a variable whose uses are judged instead
	called
	forwarded // called through its call, apply or bind
	written
	deleted
)

// A checker is the second pass.
type checker struct {
	names
	visitor func(ast.Node) bool // c.visit, bound once

	// What remember keeps. Parts are checked before the whole, so the last
	// answer is the one most often needed.
	values    map[ast.Expression]value
	steps     int
	last      ast.Expression
	lastValue value

	flow     flow
	catching bool // inside a try block that has a catch, of any function

	notes    []note
	requires []request
	replaced map[string]bool // the network globals that the script assigns
	exits    bool            // process.exit is used somewhere
	mayExit  []int           // notes on loops that only a callee's process.exit could end
}

func check(t compile.Tree) *checker {
	c := &checker{
		names:    resolve(t),
		values:   map[ast.Expression]value{},
		replaced: map[string]bool{},
	}
	c.visitor = c.visit
	c.function(nil, t.Body.Body)

	// These two depend on code that may come later than the note.
	if c.exits {
		for _, i := range c.mayExit {
			c.notes[i].problem = loopEndsByException
		}
	}
	c.notes = slices.DeleteFunc(c.notes, func(n note) bool {
		return n.problem == networkUsed && c.replaced[n.name]
	})
	return c
}

func (c *checker) note(p problem, at file.Idx, name string) {
	c.notes = append(c.notes, note{place: place{idx: at}, problem: p, name: name})
}

func (c *checker) walk(n ast.Node) { syntax.Walk(n, c.visitor) }

func (c *checker) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Binding:
		c.assign(n.Target, n.Initializer)
	case *ast.ForDeclaration:
		c.assign(n.Target, nil)
	case *ast.ForIntoExpression:
		c.assign(n.Expression, nil)
	case *ast.FunctionLiteral:
		c.function(n.ParameterList, n.Body)
	case *ast.ArrowFunctionLiteral:
		c.function(n.ParameterList, n.Body)
	case *ast.ClassLiteral:
		c.expression(n.SuperClass, called)
		for _, element := range n.Body {
			c.walk(element)
		}
	case *ast.PropertyKeyed:
		_, isNull := n.Value.(*ast.NullLiteral)
		if !isNull && !n.Computed && n.Kind == ast.PropertyKindValue && c.textOf(n.Key) == "__proto__" {
			c.note(protoInLiteral, n.Key.Idx0(), "")
		}
		return true
	case *ast.IfStatement:
		c.expression(n.Test, inspected)
		c.walk(n.Consequent)
		c.walk(n.Alternate)
	case ast.Expression:
		return !c.follow(n, passed)
	default:
		return !c.control(n)
	}
	return false
}

// expression checks e, which may be nil.
func (c *checker) expression(e ast.Expression, u use) {
	if !c.follow(e, u) {
		c.walk(e)
	}
}

// follow checks e if its use, or that of its parts, matters. It reports whether
// it did.
func (c *checker) follow(e ast.Expression, u use) bool {
	switch e := e.(type) {
	case *ast.Identifier:
		c.identifier(e, u)
	case *ast.DotExpression:
		c.member(e.Left, string(e.Identifier.Name), e.Identifier.Idx, u)
	case *ast.BracketExpression:
		c.member(e.Left, c.textOf(e.Member), e.Member.Idx0(), u)
		c.walk(e.Member)
	case *ast.CallExpression:
		c.call(e.Callee, e.ArgumentList, u)
	case *ast.NewExpression:
		c.call(e.Callee, e.ArgumentList, u)
	case *ast.TemplateLiteral:
		if e.Tag == nil {
			return false
		}
		c.call(e.Tag, append([]ast.Expression{nil}, e.Expressions...), u)
	case *ast.Optional:
		c.expression(e.Expression, u)
	case *ast.OptionalChain:
		c.expression(e.Expression, u)
	case *ast.SequenceExpression:
		last := len(e.Sequence) - 1
		for _, item := range e.Sequence[:last] {
			c.walk(item)
		}
		c.expression(e.Sequence[last], u)
	case *ast.ConditionalExpression:
		c.expression(e.Test, inspected)
		c.expression(e.Consequent, u)
		c.expression(e.Alternate, u)
	case *ast.AssignExpression:
		if u == called || u == forwarded {
			c.expression(e.Left, written)
			c.expression(e.Right, u)
		} else {
			c.assign(e.Left, e.Right)
		}
	case *ast.UnaryExpression:
		c.expression(e.Operand, operandUse(e.Operator))
	case *ast.BinaryExpression:
		left, right := operandUses(e.Operator, u)
		c.expression(e.Left, left)
		c.expression(e.Right, right)
	case *ast.AwaitExpression:
		c.flow.leave(everything)
		c.expression(e.Argument, u)
	case *ast.YieldExpression:
		c.flow.leave(everything)
		c.walk(e.Argument)
	default:
		return false
	}
	return true
}

func operandUse(operator token.Token) use {
	switch operator {
	case token.INCREMENT, token.DECREMENT:
		return written
	case token.DELETE:
		return deleted
	}
	return inspected
}

func operandUses(operator token.Token, u use) (left, right use) {
	switch operator {
	case token.LOGICAL_AND, token.LOGICAL_OR, token.COALESCE:
		if u == aliased { // valueOf does not follow these
			u = passed
		}
		if operator == token.LOGICAL_AND {
			return inspected, u
		}
		return u, u
	}
	return inspected, inspected
}

// assign checks `target = source`. source is nil when it is not on the tree.
func (c *checker) assign(target, source ast.Expression) {
	c.target(target)
	c.expression(source, c.useAs(target, source))
}

// useAs gives the use that assigning source to target makes of it.
func (c *checker) useAs(target, source ast.Expression) use {
	switch t := target.(type) {
	case *ast.Identifier:
		v := c.variables.of(t)
		if source != nil && v.constant() == source && v.read && c.valueOf(t).kind != unknown {
			return aliased
		}
	case *ast.ObjectPattern:
		return opened
	}
	return passed
}

func (c *checker) target(target ast.Expression) {
	switch t := target.(type) {
	case *ast.AssignExpression:
		c.assign(t.Left, t.Right)
	case *ast.ArrayPattern:
		for _, element := range t.Elements {
			c.target(element)
		}
		c.target(t.Rest)
	case *ast.ObjectPattern:
		for _, p := range t.Properties {
			key, target, fallback := patternProperty(p)
			pick := c.picks[p]
			c.walk(key)
			c.access(c.valueOf(pick.Left), c.textOf(key), key.Idx0(), c.useAs(target, pick))
			c.assign(target, fallback)
		}
		c.target(t.Rest)
	default:
		c.expression(t, written)
	}
}

func (c *checker) identifier(id *ast.Identifier, u use) {
	if c.variables.of(id) == nil {
		c.access(value{kind: globalObject}, string(id.Name), id.Idx, u)
		return
	}
	// What else a variable may stand for was reported where it was assigned.
	if v := c.valueOf(id); u != written && (v.makesFunctions() || v.isNetworkAPI()) {
		c.judge(v, id.Idx, u)
	}
}

func (c *checker) member(object ast.Expression, name string, at file.Idx, u use) {
	if u == called && (name == "call" || name == "apply" || name == "bind") {
		c.expression(object, forwarded)
	} else {
		c.expression(object, opened)
	}
	if u != called {
		c.flow.mayFail()
	}
	c.access(c.valueOf(object), name, at, u)
}

// access checks object[name], however that is spelled.
func (c *checker) access(object value, name string, at file.Idx, u use) {
	switch name {
	case "__proto__":
		if u != deleted { // as code that cleans its input does
			c.note(protoUsed, at, "")
		}
	case "__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__":
		if u != inspected && u != deleted {
			c.note(legacyAccessorUsed, at, name)
		}
	}
	v := object.member(name)
	if u != written && u != deleted {
		c.judge(v, at, u)
		return
	}
	c.write(object, at)
	if name == "prototype" {
		c.write(v, at)
	}
	if u == written && v.isNetworkAPI() {
		c.replaced[name] = true
	}
}

// write checks a change to object.
func (c *checker) write(object value, at file.Idx) {
	switch object.kind {
	case builtinPrototype, functionPrototype:
		c.note(builtinPrototypeWritten, at, "")
	case constructorPrototype:
		c.note(constructorPrototypeWritten, at, "")
	}
}

// judge checks a use of v that reads it.
func (c *checker) judge(v value, at file.Idx, u use) {
	switch {
	case u == inspected:
	case v.isGlobal("eval"):
		c.note(evalUsed, at, "")
	case v.is("process", "binding"), v.is("process", "_linkedBinding"), v.is("process", "dlopen"):
		c.note(bindingUsed, at, v.name)
	case v.is("process", "exit"):
		c.exits = true
	case u == aliased:
	case v.isNetworkAPI():
		c.note(networkUsed, at, v.name)
	case !v.makesFunctions() || u == opened:
	case u == passed && v.kind == functionConstructor:
		c.note(constructorPassed, at, "")
	default:
		c.note(constructorUsed, at, "")
	}
}

// call checks a call, a new or a tagged template, whose result has the use u.
func (c *checker) call(callee ast.Expression, args []ast.Expression, u use) {
	c.expression(callee, called)
	f := c.valueOf(callee)
	c.noteCall(callee, f)
	first, second := argument(args, 0), argument(args, 1)
	argumentUse, restUse := passed, passed
	switch {
	case f.isGlobal("require"):
		c.require(callee, first)
	case f.kind == someConstructor && u == called && c.textOf(first) != "":
		// x.constructor("…")(): only a function constructor gives a function.
		c.note(constructorUsed, nameIdx(callee), "")
	case f.is("Reflect", "construct"), f.is("Reflect", "apply"):
		argumentUse = forwarded
	case f.is("Reflect", "get") && second != nil:
		c.access(c.valueOf(first), c.textOf(second), second.Idx0(), u)
	case f.is("Reflect", "set") && second != nil:
		c.access(c.valueOf(first), c.textOf(second), nameIdx(callee), written)
	case writesFirstArgument(f):
		c.write(c.valueOf(first), nameIdx(callee))
	case f.kind == method && f.owner == "console":
		argumentUse, restUse = inspected, inspected
	}
	for _, arg := range args {
		c.expression(arg, argumentUse)
		argumentUse = restUse
	}
}

func (c *checker) require(callee, name ast.Expression) {
	at := nameIdx(callee)
	if v := c.valueOf(name); v.kind == text {
		c.requires = append(c.requires, request{place{idx: at}, v.name, Required, c.catching})
	} else {
		c.note(requireComputed, at, "")
	}
}

// nameIdx gives the index of the last name in a callee.
func nameIdx(callee ast.Expression) file.Idx {
	switch e := callee.(type) {
	case *ast.DotExpression:
		return e.Identifier.Idx
	case *ast.BracketExpression:
		return e.Member.Idx0()
	}
	return callee.Idx0()
}
