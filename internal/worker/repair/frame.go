package repair

import (
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// A frame is the function around the present node, or a part of a class that is like one.
type frame struct {
	outer         *frame
	function      *ast.FunctionLiteral // nil for any other
	arrow, strict bool
	newTarget     *ast.MetaProperty // a use of it, if there is one
	evals         bool              // it has a direct eval, and is not strict
	functions     int               // how many it declares
}

// enterFrame is given each node before its children.
func (p *pass) enterFrame(n ast.Node) {
	switch n := n.(type) {
	case *ast.FunctionLiteral:
		p.frame = &frame{outer: p.frame, function: n, strict: p.frame.strict || syntax.IsStrict(n.Body)}
	case *ast.ArrowFunctionLiteral:
		body, block := n.Body.(*ast.BlockStatement)
		p.frame = &frame{outer: p.frame, arrow: true, strict: p.frame.strict || block && syntax.IsStrict(body)}
	case *ast.ClassLiteral: // its heritage and its keys belong to the function around it
		p.frame = &frame{outer: p.frame, function: p.frame.function, arrow: true, strict: true}
	case *ast.ClassStaticBlock:
		p.frame = &frame{outer: p.frame, strict: true}
	case *ast.FieldDefinition:
		if !n.Computed {
			p.frame = &frame{outer: p.frame, strict: true}
		}
	case *ast.FunctionDeclaration:
		p.frame.functions++
	}
}

// finish applies the repairs that need to have seen a whole function.
func (p *pass) finish(parameters *ast.ParameterList, body *ast.BlockStatement, vars *[]*ast.VariableDeclaration) {
	for _, s := range body.List {
		if _, ok := s.(*ast.FunctionDeclaration); ok {
			p.frame.functions--
		}
	}
	if p.frame.functions > 0 && !p.frame.strict {
		hoistBlockFunctions(parameters, body, vars)
	}
	if p.frame.evals && (p.frame.outer != nil || !p.generated) { // eval code has no variables of its own
		openToEval(body, vars)
	}
	p.declareNewTarget(body)
}

// leaveFrame is given each node after its children.
func (p *pass) leaveFrame(n ast.Node, expression bool) {
	switch n := n.(type) {
	case *ast.FunctionLiteral:
		p.finish(n.ParameterList, n.Body, &n.DeclarationList)
		if first := p.bindByPattern(n.ParameterList, n.Body.List); first != nil {
			syntax.Prepend(&n.Body.List, syntax.Statement(first))
		}
		if read := p.readOfOwnName(n.Name); read != nil && expression {
			syntax.Prepend(&n.Body.List, read)
		}
	case *ast.ArrowFunctionLiteral:
		if value, ok := n.Body.(*ast.ExpressionBody); ok && p.frame.evals {
			at := value.Expression.Idx0()
			n.Body = syntax.Block(at, &ast.ReturnStatement{Return: at, Argument: value.Expression})
		}
		switch body := n.Body.(type) {
		case *ast.BlockStatement:
			p.finish(n.ParameterList, body, &n.DeclarationList)
			if first := p.bindByPattern(n.ParameterList, body.List); first != nil {
				syntax.Prepend(&body.List, syntax.Statement(first))
			}
		case *ast.ExpressionBody:
			if first := p.bindByPattern(n.ParameterList, nil); first != nil {
				body.Expression = syntax.Sequence(first, body.Expression)
			}
		}
	case *ast.ClassLiteral:
		nameConstructor(n)
		postponeDerivedReturns(n)
		if read := p.readOfOwnName(n.Name); read != nil {
			syntax.PrependStatic(n, read)
		}
	case *ast.ClassStaticBlock:
	case *ast.FieldDefinition:
		if n.Computed {
			return
		}
	default:
		return
	}
	p.frame = p.frame.outer
}
