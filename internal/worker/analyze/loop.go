package analyze

import (
	"math"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// The loops and switches that are open in a function are numbered from 1,
// outermost first. A jump is described by the lowest number that it leaves, so
// a loop has a way out if the least such number in its body is its own or less.
// That takes one pass however deeply loops nest.
const (
	everything = 0
	nothing    = math.MaxInt
)

// exits holds the lowest number left by each means.
type exits struct {
	jump    int // break, continue, return, throw, yield, await or process.exit
	call    int // a call that throws
	member  int // a member of null or undefined
	calling bool
}

func noExits() exits { return exits{jump: nothing, call: nothing, member: nothing} }

// flow is where control can go from the current point of one function.
type flow struct {
	depth     int
	breaks    int // the number of the innermost loop or switch
	continues int // the number of the innermost loop
	throws    int // what an exception leaves: everything, if no catch is open
	labels    map[unistring.String]int
	exits     exits // since the innermost loop began
}

func (f *flow) leave(number int) { f.exits.jump = min(f.exits.jump, number) }

func (f *flow) mayFail() { f.exits.member = min(f.exits.member, f.throws) }

// function checks code that no jump can leave. params may be nil.
func (c *checker) function(params *ast.ParameterList, body ast.Node) {
	outer := c.flow
	c.flow = flow{exits: noExits()}
	if params != nil {
		for _, p := range params.List {
			c.walk(p)
		}
		c.target(params.Rest)
	}
	c.walk(body)
	c.flow = outer
}

// control checks n if it directs control, and reports whether it does.
func (c *checker) control(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.WhileStatement:
		c.loop(n.While, c.alwaysTrue(n.Test), n.Test, n.Body)
	case *ast.DoWhileStatement:
		c.loop(n.Do, c.alwaysTrue(n.Test), n.Test, n.Body)
	case *ast.ForStatement:
		c.walk(n.Initializer)
		c.loop(n.For, n.Test == nil || c.alwaysTrue(n.Test), n.Test, n.Update, n.Body)
	case *ast.ForInStatement:
		c.loop(n.For, false, nil, n.Into, n.Source, n.Body)
	case *ast.ForOfStatement:
		if n.Await {
			c.flow.leave(everything)
		}
		c.loop(n.For, false, nil, n.Into, n.Source, n.Body)
	case *ast.SwitchStatement:
		c.switchStatement(n)
	case *ast.LabelledStatement:
		if c.flow.labels == nil {
			c.flow.labels = map[unistring.String]int{}
		}
		c.flow.labels[n.Label.Name] = c.flow.depth + 1
		c.walk(n.Statement)
	case *ast.BranchStatement:
		c.branch(n)
	case *ast.ReturnStatement:
		c.flow.leave(everything)
		c.walk(n.Argument)
	case *ast.ThrowStatement:
		c.flow.leave(c.flow.throws)
		c.walk(n.Argument)
	case *ast.TryStatement:
		c.try(n)
	case *ast.FieldDefinition:
		c.walk(n.Key)
		c.function(nil, n.Initializer)
	default:
		return false
	}
	return true
}

func (c *checker) loop(at file.Idx, endless bool, test ast.Expression, parts ...ast.Node) {
	f := &c.flow
	outer := *f
	f.depth++
	f.breaks, f.continues, f.exits = f.depth, f.depth, noExits()
	c.expression(test, inspected)
	for _, part := range parts {
		c.walk(part)
	}
	if endless {
		c.judgeLoop(at)
	}
	f.depth, f.breaks, f.continues = outer.depth, outer.breaks, outer.continues
	f.exits = exits{
		jump:    min(f.exits.jump, outer.exits.jump),
		call:    min(f.exits.call, outer.exits.call),
		member:  min(f.exits.member, outer.exits.member),
		calling: f.exits.calling || outer.exits.calling,
	}
}

// judgeLoop checks the innermost loop, whose condition never fails.
func (c *checker) judgeLoop(at file.Idx) {
	switch e, self := c.flow.exits, c.flow.depth; {
	case e.jump <= self, e.call <= self && c.catching:
	case e.call <= self, e.member <= self && c.catching:
		c.note(loopEndsByException, at, "")
	default:
		if e.calling {
			c.mayExit = append(c.mayExit, len(c.notes))
		}
		c.note(loopEndless, at, "")
	}
}

func (c *checker) switchStatement(n *ast.SwitchStatement) {
	c.expression(n.Discriminant, inspected)
	outer := c.flow.breaks
	c.flow.depth++
	c.flow.breaks = c.flow.depth
	for _, clause := range n.Body {
		c.expression(clause.Test, inspected)
		for _, s := range clause.Consequent {
			c.walk(s)
		}
	}
	c.flow.depth--
	c.flow.breaks = outer
}

func (c *checker) branch(n *ast.BranchStatement) {
	target := c.flow.breaks
	if n.Label != nil {
		target = c.flow.labels[n.Label.Name]
	} else if n.Token == token.CONTINUE {
		target = c.flow.continues
	}
	if n.Token == token.CONTINUE {
		target++ // it leaves only what is inside its loop
	}
	c.flow.leave(target)
}

func (c *checker) try(n *ast.TryStatement) {
	throws, catching := c.flow.throws, c.catching
	if n.Catch != nil {
		c.flow.throws, c.catching = c.flow.depth+1, true
	}
	c.walk(n.Body)
	c.flow.throws, c.catching = throws, catching
	if n.Catch != nil {
		c.target(n.Catch.Parameter)
		c.walk(n.Catch.Body)
	}
	if n.Finally != nil {
		c.walk(n.Finally)
	}
}

// noteCall records how calling f could end the loops around the call.
func (c *checker) noteCall(callee ast.Expression, f value) {
	if f.is("process", "exit") {
		c.flow.leave(everything)
		return
	}
	if plainFunction(f) {
		return
	}
	if dot, ok := callee.(*ast.DotExpression); ok {
		if name := string(dot.Identifier.Name); plainMethod(name) && !c.ownMethods[name] {
			return
		}
	}
	c.flow.exits.call = min(c.flow.exits.call, c.flow.throws)
	c.flow.exits.calling = true
}

// alwaysTrue reports whether a loop's condition can never fail.
func (c *checker) alwaysTrue(test ast.Expression) bool {
	want := true
	for {
		not, ok := test.(*ast.UnaryExpression)
		if !ok || not.Operator != token.NOT {
			break
		}
		test, want = not.Operand, !want
	}
	if id, ok := test.(*ast.Identifier); ok {
		if v := c.variables.of(id); v != nil && v.initialised {
			test = v.constant()
		}
	}
	truth, known := literalTruth(test)
	return known && truth == want
}

// literalTruth evaluates a literal, or a comparison of two numbers.
func literalTruth(e ast.Expression) (truth, known bool) {
	switch e := e.(type) {
	case *ast.BooleanLiteral:
		return e.Value, true
	case *ast.StringLiteral:
		return e.Value != "", true
	case *ast.NullLiteral:
		return false, true
	case *ast.ArrayLiteral, *ast.ObjectLiteral:
		return true, true
	case *ast.BinaryExpression:
		return compareNumbers(e)
	}
	n, ok := number(e)
	return n != 0, ok
}

func compareNumbers(e *ast.BinaryExpression) (truth, known bool) {
	a, aKnown := number(e.Left)
	b, bKnown := number(e.Right)
	switch e.Operator {
	case token.EQUAL, token.STRICT_EQUAL:
		truth = a == b
	case token.NOT_EQUAL, token.STRICT_NOT_EQUAL:
		truth = a != b
	case token.LESS:
		truth = a < b
	case token.LESS_OR_EQUAL:
		truth = a <= b
	case token.GREATER:
		truth = a > b
	case token.GREATER_OR_EQUAL:
		truth = a >= b
	default:
		return false, false
	}
	return truth, aKnown && bKnown
}

func number(e ast.Expression) (float64, bool) {
	if n, ok := e.(*ast.NumberLiteral); ok {
		switch n := n.Value.(type) {
		case int64:
			return float64(n), true
		case float64:
			return n, true
		}
	}
	return 0, false
}
