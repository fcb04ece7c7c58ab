package compile

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// routeErrors passes every caught value, and the object of every read of
// .stack or .message, through hooks.error, and thrown values through hooks.throw.
func routeErrors(body *ast.BlockStatement) {
	r := errorRouter{skip: map[ast.Expression]bool{}}
	syntax.Walk(body, r.visit)
}

// nameConstructor makes a constructor's frame read "new Class", as in Node.
func nameConstructor(class *ast.ClassLiteral) {
	name := "new <anonymous>"
	if class.Name != nil {
		name = "new " + class.Name.Name.String()
	}
	for _, element := range class.Body {
		if m, ok := element.(*ast.MethodDefinition); ok && !m.Static && !m.Computed && literalText(m.Key) == "constructor" {
			m.Body.Name = identifier(name, m.Body.Function)
		}
	}
}

type errorRouter struct {
	skip map[ast.Expression]bool // members that are only written, and chains that must keep their form
}

func (r errorRouter) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.WithStatement:
		// Inside, the object would be asked for the hooks' name and could answer.
		syntax.Walk(n.Object, r.visit)
		return false
	case *ast.ThrowStatement:
		if _, made := n.Argument.(*ast.NewExpression); !made {
			n.Argument = hook("throw", n.Throw, n.Argument)
		}
	case *ast.ClassLiteral:
		nameConstructor(n)
	case *ast.CatchStatement:
		routeCaught(n)
	case *ast.AssignExpression:
		if n.Operator == token.ASSIGN {
			r.written(n.Left)
		}
	case *ast.UnaryExpression:
		if n.Operator == token.DELETE {
			r.written(n.Operand)
			r.reference(n.Operand)
		}
	case *ast.ForIntoExpression:
		r.written(n.Expression)
	case *ast.ArrayPattern:
		r.written(n.Rest)
		for _, e := range n.Elements {
			r.written(e)
		}
	case *ast.ObjectPattern:
		r.written(n.Rest)
		for _, p := range n.Properties {
			if p, ok := p.(*ast.PropertyKeyed); ok {
				r.written(p.Value)
			}
		}
	case *ast.CallExpression:
		r.reference(n.Callee)
	case *ast.TemplateLiteral:
		r.reference(n.Tag)
	case *ast.Optional:
		r.reference(n.Expression)
	case *ast.OptionalChain:
		r.routeChain(n)
	case *ast.DotExpression:
		r.routeRead(n)
	case *ast.BracketExpression:
		r.routeRead(n)
	}
	return true
}

func (r errorRouter) written(e ast.Expression) {
	if chain, ok := e.(*ast.OptionalChain); ok {
		e = chain.Expression
	}
	if object, _ := errorMember(e); object != nil {
		r.skip[e] = true
	}
}

// reference notes a chain whose base object matters, as in (a?.b.c)() or delete a?.b.c.
func (r errorRouter) reference(e ast.Expression) {
	if _, ok := e.(*ast.OptionalChain); ok {
		r.skip[e] = true
	}
}

// errorMember gives the place of x in x.stack or x.message, or nil for anything else.
func errorMember(e ast.Expression) (object *ast.Expression, at file.Idx) {
	switch e := e.(type) {
	case *ast.DotExpression:
		if name := e.Identifier.Name; name == "stack" || name == "message" {
			return &e.Left, e.Identifier.Idx
		}
	case *ast.BracketExpression:
		if key, ok := e.Member.(*ast.StringLiteral); ok && (key.Value == "stack" || key.Value == "message") {
			return &e.Left, e.LeftBracket
		}
	}
	return nil, 0
}

func (r errorRouter) routeRead(e ast.Expression) {
	object, at := errorMember(e)
	if object == nil || r.skip[e] {
		return
	}
	if _, ok := (*object).(*ast.SuperExpression); !ok {
		*object = hook("error", at, *object)
	}
}

// routeChain prepares an optional chain. A ?. jumps to the end of its chain, so
// it must never end up inside the arguments of the hook without a chain of its own.
func (r errorRouter) routeChain(chain *ast.OptionalChain) {
	var reads []ast.Expression // those seen since the last ?., going from right to left
	var parent ast.Expression
	splittable := !r.skip[chain]
	for link := &chain.Expression; link != nil; parent, link = *link, chainLeft(*link) {
		optional, ok := (*link).(*ast.Optional)
		if !ok {
			if object, _ := errorMember(*link); object != nil && !r.skip[*link] {
				reads = append(reads, *link)
			}
			continue
		}
		_, called := parent.(*ast.CallExpression)
		direct := len(reads) > 0 && reads[len(reads)-1] == parent
		if len(reads) == 0 {
			splittable = false
			continue
		}
		_, at := errorMember(reads[0])
		if splittable && !called && (!direct || len(reads) > 1) {
			// a?.b.message becomes (t = a) == null ? void 0 : t.b.message.
			*link = identifier(chainName, at)
			chain.Expression = unlessNullish(closeChain(optional.Expression), chain.Expression, at)
			return
		}
		for _, read := range reads {
			r.skip[read] = true
		}
		if direct {
			optional.Expression = hook("error", at, closeChain(optional.Expression))
			return
		}
		reads, splittable = nil, false
	}
}

// chainLeft gives the place of the link before e in a chain of members and calls.
func chainLeft(e ast.Expression) *ast.Expression {
	switch e := e.(type) {
	case *ast.DotExpression:
		return &e.Left
	case *ast.PrivateDotExpression:
		return &e.Left
	case *ast.BracketExpression:
		return &e.Left
	case *ast.CallExpression:
		return &e.Callee
	case *ast.Optional:
		return &e.Expression
	}
	return nil
}

// closeChain makes the start of a chain an expression that can stand alone.
func closeChain(e ast.Expression) ast.Expression {
	for link := &e; link != nil; link = chainLeft(*link) {
		if _, ok := (*link).(*ast.Optional); ok {
			return &ast.OptionalChain{Expression: e}
		}
	}
	return e
}

func unlessNullish(value, then ast.Expression, at file.Idx) ast.Expression {
	null := &ast.NullLiteral{Idx: at, Literal: "null"}
	return &ast.ConditionalExpression{
		Test: &ast.BinaryExpression{
			Operator: token.EQUAL, Comparison: true, Right: null,
			// The sequence keeps an anonymous function from being named after the variable.
			Left: &ast.AssignExpression{Operator: token.ASSIGN, Left: identifier(chainName, at), Right: &ast.SequenceExpression{Sequence: []ast.Expression{null, value}}},
		},
		Consequent: &ast.UnaryExpression{Operator: token.VOID, Idx: at, Operand: null},
		Alternate:  then,
	}
}

func routeCaught(c *ast.CatchStatement) {
	switch parameter := c.Parameter.(type) {
	case nil:
	case *ast.Identifier:
		caught := &ast.Identifier{Name: parameter.Name, Idx: parameter.Idx}
		c.Body.List = slices.Insert(c.Body.List, 0, statement(hook("error", c.Catch, caught)))
	default:
		c.Parameter = identifier(caughtName, c.Catch)
		c.Body = &ast.BlockStatement{LeftBrace: c.Body.LeftBrace, RightBrace: c.Body.RightBrace, List: []ast.Statement{
			declare(token.LET, c.Catch, parameter, hook("error", c.Catch, identifier(caughtName, c.Catch))),
			c.Body,
		}}
	}
}
