package repair

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja offers no hook when an error is made, so NormalizeError must be called wherever
// one can first be observed: on each caught value, and on the object of each read of
// .stack or .message.

// routeErrors is given each node before its children.
func (p *pass) routeErrors(n ast.Node) {
	switch n := n.(type) {
	case *ast.CatchStatement:
		p.routeCaught(n)
	case *ast.AssignExpression:
		if n.Operator == token.ASSIGN {
			p.written(n.Left)
		}
	case *ast.UnaryExpression:
		if n.Operator == token.DELETE {
			p.written(n.Operand)
			p.reference(n.Operand)
		}
	case *ast.ForIntoExpression:
		p.written(n.Expression)
	case *ast.ArrayPattern:
		p.written(n.Rest)
		for _, e := range n.Elements {
			p.written(e)
		}
	case *ast.ObjectPattern:
		p.written(n.Rest)
		for _, property := range n.Properties {
			if keyed, ok := property.(*ast.PropertyKeyed); ok {
				p.written(keyed.Value)
			}
		}
	case *ast.CallExpression:
		p.reference(n.Callee)
	case *ast.TemplateLiteral:
		p.reference(n.Tag)
	case *ast.Optional:
		p.reference(n.Expression)
	case *ast.OptionalChain:
		p.routeChain(n)
	case *ast.DotExpression:
		p.routeRead(n)
	case *ast.BracketExpression:
		p.routeRead(n)
	}
}

func (p *pass) written(e ast.Expression) {
	if chain, ok := e.(*ast.OptionalChain); ok {
		e = chain.Expression
	}
	if object, _ := errorMember(e); object != nil {
		p.leaveAlone(e)
	}
}

// reference notes a chain whose base object matters, as in (a?.b.c)() or delete a?.b.c.
func (p *pass) reference(e ast.Expression) {
	if _, ok := e.(*ast.OptionalChain); ok {
		p.leaveAlone(e)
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

func (p *pass) routeRead(e ast.Expression) {
	object, at := errorMember(e)
	if object == nil || p.untouched[e] {
		return
	}
	if _, ok := (*object).(*ast.SuperExpression); !ok {
		*object = p.Hook("error", at, *object)
	}
}

// routeChain prepares an optional chain. A ?. jumps to the end of its chain, so
// it must never end up inside the arguments of the hook without a chain of its own.
func (p *pass) routeChain(chain *ast.OptionalChain) {
	var reads []ast.Expression // those seen since the last ?., going from right to left
	var parent ast.Expression
	splittable := !p.untouched[chain]
	for link := &chain.Expression; link != nil; parent, link = *link, syntax.ChainLeft(*link) {
		optional, ok := (*link).(*ast.Optional)
		if !ok {
			if object, _ := errorMember(*link); object != nil && !p.untouched[*link] {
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
			*link = p.Variable(temporary, at)
			chain.Expression = p.unlessNullish(closeChain(optional.Expression), chain.Expression, at)
			return
		}
		for _, read := range reads {
			p.leaveAlone(read)
		}
		if direct {
			optional.Expression = p.Hook("error", at, closeChain(optional.Expression))
			return
		}
		reads, splittable = nil, false
	}
}

// closeChain makes the start of a chain an expression that can stand alone.
func closeChain(e ast.Expression) ast.Expression {
	for link := &e; link != nil; link = syntax.ChainLeft(*link) {
		if _, ok := (*link).(*ast.Optional); ok {
			return &ast.OptionalChain{Expression: e}
		}
	}
	return e
}

func (p *pass) unlessNullish(value, then ast.Expression, at file.Idx) ast.Expression {
	kept := syntax.Assign(p.Variable(temporary, at), syntax.Unnamed(value))
	return &ast.ConditionalExpression{Test: syntax.Binary(kept, token.EQUAL, syntax.Null(at)), Consequent: syntax.Undefined(at), Alternate: then}
}

func (p *pass) routeCaught(c *ast.CatchStatement) {
	switch parameter := c.Parameter.(type) {
	case nil:
	case *ast.Identifier:
		caught := &ast.Identifier{Name: parameter.Name, Idx: parameter.Idx}
		c.Body.List = slices.Insert(c.Body.List, 0, syntax.Statement(p.Hook("error", c.Catch, caught)))
	default:
		c.Parameter = syntax.Name("%caught", c.Catch)
		c.Body = &ast.BlockStatement{LeftBrace: c.Body.LeftBrace, RightBrace: c.Body.RightBrace, List: []ast.Statement{
			syntax.Declare(token.LET, c.Catch, parameter, p.Hook("error", c.Catch, syntax.Name("%caught", c.Catch))),
			c.Body,
		}}
	}
}

// leaveAlone notes a member that is only written, or a chain that must keep its form.
func (p *pass) leaveAlone(e ast.Expression) {
	if p.untouched == nil {
		p.untouched = map[ast.Expression]bool{}
	}
	p.untouched[e] = true
}

func errorHook(r *realm.Realm) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		NormalizeError(r, call.Argument(0))
		return call.Argument(0)
	}
}
