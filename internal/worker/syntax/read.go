package syntax

import (
	"slices"

	"github.com/dop251/goja/ast"
)

// IsName reports whether e is the named variable.
func IsName(e ast.Expression, name string) bool {
	id, ok := e.(*ast.Identifier)
	return ok && string(id.Name) == name
}

// IsFunctionDeclaration reports whether s declares a function.
func IsFunctionDeclaration(s ast.Statement) bool {
	_, ok := s.(*ast.FunctionDeclaration)
	return ok
}

// IsDirectEval reports whether n is written eval(…).
func IsDirectEval(n ast.Node) bool {
	call, ok := n.(*ast.CallExpression)
	return ok && IsName(call.Callee, "eval")
}

// Expression gives the expression that s consists of, or nil.
func Expression(s ast.Statement) ast.Expression {
	if s, ok := s.(*ast.ExpressionStatement); ok {
		return s.Expression
	}
	return nil
}

// Text gives the value of a string, or of a template with no substitution, and otherwise "".
func Text(e ast.Expression) string {
	switch e := e.(type) {
	case *ast.StringLiteral:
		return e.Value.String()
	case *ast.TemplateLiteral:
		if e.Tag == nil && len(e.Elements) == 1 {
			return e.Elements[0].Parsed.String()
		}
	}
	return ""
}

// IsAnonymous reports whether e is a function or a class that takes the name of what it is assigned to.
func IsAnonymous(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.ArrowFunctionLiteral:
		return true
	case *ast.FunctionLiteral:
		return e.Name == nil
	case *ast.ClassLiteral:
		return e.Name == nil
	}
	return false
}

// IsReference reports whether e is a variable or a member, and so something that delete acts on.
func IsReference(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.OptionalChain:
		return IsReference(e.Expression)
	case *ast.Identifier, *ast.DotExpression, *ast.PrivateDotExpression, *ast.BracketExpression:
		return true
	}
	return false
}

// ChainLeft gives the place of the link before e in a chain of members and calls, or nil.
func ChainLeft(e ast.Expression) *ast.Expression {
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

// Spreads reports whether e is a call with a spread among its arguments.
func Spreads(e ast.Expression) bool {
	call, ok := e.(*ast.CallExpression)
	return ok && slices.ContainsFunc(call.ArgumentList, func(argument ast.Expression) bool {
		_, ok := argument.(*ast.SpreadElement)
		return ok
	})
}

// IsStrict reports whether a function's body asks for strict mode.
func IsStrict(body *ast.BlockStatement) bool {
	for _, s := range body.List {
		directive, ok := Expression(s).(*ast.StringLiteral)
		if !ok || directive.Literal == `"use strict"` || directive.Literal == `'use strict'` {
			return ok
		}
	}
	return false
}

// Statements visits the place of each statement in a block, parents first, and not
// those of the functions that it holds.
func Statements(block *ast.BlockStatement, visit func(*ast.Statement)) {
	each := func(list []ast.Statement) {
		for i := range list {
			visit(&list[i])
		}
	}
	Walk(block, func(n ast.Node) bool {
		switch n := n.(type) {
		case ast.Expression:
			return false
		case *ast.BlockStatement:
			each(n.List)
		case *ast.CaseStatement:
			each(n.Consequent)
		case *ast.IfStatement:
			if visit(&n.Consequent); n.Alternate != nil {
				visit(&n.Alternate)
			}
		case *ast.LabelledStatement:
			visit(&n.Statement)
		case *ast.WithStatement:
			visit(&n.Body)
		case *ast.WhileStatement:
			visit(&n.Body)
		case *ast.DoWhileStatement:
			visit(&n.Body)
		case *ast.ForStatement:
			visit(&n.Body)
		case *ast.ForInStatement:
			visit(&n.Body)
		case *ast.ForOfStatement:
			visit(&n.Body)
		}
		return true
	})
}

// Awaits reports whether a function body awaits, other than in the functions that it holds.
func Awaits(body *ast.BlockStatement) (found bool) {
	Walk(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
			return false
		case *ast.AwaitExpression:
			found = true
		case *ast.ForOfStatement:
			found = found || n.Await
		}
		return !found
	})
	return found
}
