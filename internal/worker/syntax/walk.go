// Package syntax traverses goja's syntax tree.
package syntax

import "github.com/dop251/goja/ast"

// Walk calls visit for n and then for every node below it, parents first and
// siblings in source order. When visit returns false, the node's children are
// skipped. They are read after visit returns, so visit may rewrite the fields
// of the node it is given. It is never given a nil node.
//
// An *ast.Identifier that visit sees is always a variable, declared or used,
// which includes the name in a shorthand property ({a}). Property names (a.b),
// labels and the words of new.target are not visited; a key that is not
// computed ({a: 1}) is a literal in goja's tree. A function's DeclarationList
// repeats bindings that its body holds, and is left out so that no node is
// visited twice.
func Walk(n ast.Node, visit func(ast.Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	if !walkExpression(n, visit) && !walkStatement(n, visit) {
		walkDeclaration(n, visit)
	}
}

// walkExpression walks the children of n and reports whether it knew the type.
func walkExpression(n ast.Node, visit func(ast.Node) bool) bool {
	switch n := n.(type) {
	case *ast.Identifier, *ast.StringLiteral, *ast.NumberLiteral:
		// The commonest leaves stop here rather than try the other switches.
	case *ast.ArrayLiteral:
		walkList(n.Value, visit)
	case *ast.ArrayPattern:
		walkList(n.Elements, visit)
		Walk(n.Rest, visit)
	case *ast.AssignExpression:
		Walk(n.Left, visit)
		Walk(n.Right, visit)
	case *ast.AwaitExpression:
		Walk(n.Argument, visit)
	case *ast.BinaryExpression:
		Walk(n.Left, visit)
		Walk(n.Right, visit)
	case *ast.BracketExpression:
		Walk(n.Left, visit)
		Walk(n.Member, visit)
	case *ast.CallExpression:
		Walk(n.Callee, visit)
		walkList(n.ArgumentList, visit)
	case *ast.ConditionalExpression:
		Walk(n.Test, visit)
		Walk(n.Consequent, visit)
		Walk(n.Alternate, visit)
	case *ast.DotExpression:
		Walk(n.Left, visit)
	case *ast.NewExpression:
		Walk(n.Callee, visit)
		walkList(n.ArgumentList, visit)
	case *ast.ObjectLiteral:
		walkList(n.Value, visit)
	case *ast.ObjectPattern:
		walkList(n.Properties, visit)
		Walk(n.Rest, visit)
	case *ast.Optional:
		Walk(n.Expression, visit)
	case *ast.OptionalChain:
		Walk(n.Expression, visit)
	case *ast.PrivateDotExpression:
		Walk(n.Left, visit)
	case *ast.PropertyKeyed:
		Walk(n.Key, visit)
		Walk(n.Value, visit)
	case *ast.PropertyShort:
		Walk(&n.Name, visit)
		Walk(n.Initializer, visit)
	case *ast.SequenceExpression:
		walkList(n.Sequence, visit)
	case *ast.SpreadElement:
		Walk(n.Expression, visit)
	case *ast.TemplateLiteral:
		Walk(n.Tag, visit)
		for i, text := range n.Elements {
			walkPointer(text, visit)
			if i < len(n.Expressions) {
				Walk(n.Expressions[i], visit)
			}
		}
	case *ast.UnaryExpression:
		Walk(n.Operand, visit)
	case *ast.YieldExpression:
		Walk(n.Argument, visit)
	default:
		return false
	}
	return true
}

// walkStatement walks the children of n and reports whether it knew the type.
func walkStatement(n ast.Node, visit func(ast.Node) bool) bool {
	switch n := n.(type) {
	case *ast.Program:
		walkList(n.Body, visit)
	case *ast.BlockStatement:
		walkList(n.List, visit)
	case *ast.CaseStatement:
		Walk(n.Test, visit)
		walkList(n.Consequent, visit)
	case *ast.CatchStatement:
		Walk(n.Parameter, visit)
		walkPointer(n.Body, visit)
	case *ast.DoWhileStatement:
		Walk(n.Body, visit)
		Walk(n.Test, visit)
	case *ast.ExpressionStatement:
		Walk(n.Expression, visit)
	case *ast.ForInStatement:
		Walk(n.Into, visit)
		Walk(n.Source, visit)
		Walk(n.Body, visit)
	case *ast.ForOfStatement:
		Walk(n.Into, visit)
		Walk(n.Source, visit)
		Walk(n.Body, visit)
	case *ast.ForStatement:
		Walk(n.Initializer, visit)
		Walk(n.Test, visit)
		Walk(n.Update, visit)
		Walk(n.Body, visit)
	case *ast.ForIntoExpression:
		Walk(n.Expression, visit)
	case *ast.ForLoopInitializerExpression:
		Walk(n.Expression, visit)
	case *ast.IfStatement:
		Walk(n.Test, visit)
		Walk(n.Consequent, visit)
		Walk(n.Alternate, visit)
	case *ast.LabelledStatement:
		Walk(n.Statement, visit)
	case *ast.ReturnStatement:
		Walk(n.Argument, visit)
	case *ast.SwitchStatement:
		Walk(n.Discriminant, visit)
		walkPointers(n.Body, visit)
	case *ast.ThrowStatement:
		Walk(n.Argument, visit)
	case *ast.TryStatement:
		walkPointer(n.Body, visit)
		walkPointer(n.Catch, visit)
		walkPointer(n.Finally, visit)
	case *ast.WhileStatement:
		Walk(n.Test, visit)
		Walk(n.Body, visit)
	case *ast.WithStatement:
		Walk(n.Object, visit)
		Walk(n.Body, visit)
	default:
		return false
	}
	return true
}

// walkDeclaration walks the children of variables, functions and classes.
func walkDeclaration(n ast.Node, visit func(ast.Node) bool) {
	switch n := n.(type) {
	case *ast.Binding:
		Walk(n.Target, visit)
		Walk(n.Initializer, visit)
	case *ast.VariableStatement:
		walkPointers(n.List, visit)
	case *ast.VariableDeclaration:
		walkPointers(n.List, visit)
	case *ast.LexicalDeclaration:
		walkPointers(n.List, visit)
	case *ast.ForLoopInitializerVarDeclList:
		walkPointers(n.List, visit)
	case *ast.ForLoopInitializerLexicalDecl:
		Walk(&n.LexicalDeclaration, visit)
	case *ast.ForIntoVar:
		walkPointer(n.Binding, visit)
	case *ast.ForDeclaration:
		Walk(n.Target, visit)
	case *ast.FunctionDeclaration:
		walkPointer(n.Function, visit)
	case *ast.FunctionLiteral:
		walkPointer(n.Name, visit)
		walkPointer(n.ParameterList, visit)
		walkPointer(n.Body, visit)
	case *ast.ArrowFunctionLiteral:
		walkPointer(n.ParameterList, visit)
		Walk(n.Body, visit)
	case *ast.ExpressionBody:
		Walk(n.Expression, visit)
	case *ast.ParameterList:
		walkPointers(n.List, visit)
		Walk(n.Rest, visit)
	case *ast.ClassDeclaration:
		walkPointer(n.Class, visit)
	case *ast.ClassLiteral:
		walkPointer(n.Name, visit)
		Walk(n.SuperClass, visit)
		walkList(n.Body, visit)
	case *ast.FieldDefinition:
		Walk(n.Key, visit)
		Walk(n.Initializer, visit)
	case *ast.MethodDefinition:
		Walk(n.Key, visit)
		walkPointer(n.Body, visit)
	case *ast.ClassStaticBlock:
		walkPointer(n.Block, visit)
	}
}

// walkList walks a slice of interface values, in which an array's holes are nil.
func walkList[T ast.Node](list []T, visit func(ast.Node) bool) {
	for _, n := range list {
		Walk(n, visit)
	}
}

// pointer is a concrete node type. A nil one would no longer equal nil once
// converted to ast.Node, so it has to be tested first.
type pointer[T any] interface {
	*T
	ast.Node
}

func walkPointer[T any, P pointer[T]](n P, visit func(ast.Node) bool) {
	if n != nil {
		Walk(n, visit)
	}
}

func walkPointers[T any, P pointer[T]](list []P, visit func(ast.Node) bool) {
	for _, n := range list {
		walkPointer(n, visit)
	}
}
