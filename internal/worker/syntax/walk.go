// Package syntax traverses and builds goja's syntax tree.
package syntax

import (
	"fmt"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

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
func Walk(n ast.Node, visit func(ast.Node) bool) { Rewrite(n, visit, nil) }

// Rewrite is Walk, and calls leave after the children of each node that enter
// accepted. If the node is an expression that is evaluated for its value, place is
// the field that holds it, and leave may store another there. For a statement, a
// declared name, a method or the target of an assignment, place is nil.
func Rewrite(n ast.Node, enter func(ast.Node) bool, leave func(n ast.Node, place *ast.Expression)) {
	(&walker{enter: enter, leave: leave}).node(n, nil)
}

type walker struct {
	enter  func(ast.Node) bool
	leave  func(ast.Node, *ast.Expression)
	target ast.Property // the latest property of a pattern
}

func (w *walker) node(n ast.Node, place *ast.Expression) {
	if n == nil || !w.enter(n) {
		return
	}
	if !w.expression(n) && !w.statement(n) {
		w.declaration(n)
	}
	if w.leave != nil {
		w.leave(n, place)
	}
}

func (w *walker) value(place *ast.Expression) { w.node(*place, place) }

func (w *walker) valueIf(read bool, place *ast.Expression) {
	if read {
		w.value(place)
	} else {
		w.node(*place, nil)
	}
}

func (w *walker) values(list []ast.Expression) {
	for i := range list {
		w.value(&list[i])
	}
}

// expression walks the children of n and reports whether it knew the type.
func (w *walker) expression(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Identifier, *ast.StringLiteral, *ast.NumberLiteral:
		// The commonest leaves stop here rather than try the other switches.
	case *ast.ArrayLiteral:
		w.values(n.Value)
	case *ast.ArrayPattern:
		walkList(w, n.Elements)
		w.node(n.Rest, nil)
	case *ast.AssignExpression:
		w.node(n.Left, nil)
		w.value(&n.Right)
	case *ast.AwaitExpression:
		w.value(&n.Argument)
	case *ast.BinaryExpression:
		w.value(&n.Left)
		w.value(&n.Right)
	case *ast.BracketExpression:
		w.value(&n.Left)
		w.value(&n.Member)
	case *ast.CallExpression:
		w.value(&n.Callee)
		w.values(n.ArgumentList)
	case *ast.ConditionalExpression:
		w.value(&n.Test)
		w.value(&n.Consequent)
		w.value(&n.Alternate)
	case *ast.DotExpression:
		w.value(&n.Left)
	case *ast.NewExpression:
		w.value(&n.Callee)
		w.values(n.ArgumentList)
	case *ast.ObjectLiteral:
		walkList(w, n.Value)
	case *ast.ObjectPattern:
		for _, p := range n.Properties {
			w.target = p
			w.node(p, nil)
		}
		w.node(n.Rest, nil)
	case *ast.Optional:
		w.value(&n.Expression)
	case *ast.OptionalChain:
		w.value(&n.Expression)
	case *ast.PrivateDotExpression:
		w.value(&n.Left)
	case *ast.PropertyKeyed:
		read := w.target != n && n.Kind == ast.PropertyKindValue
		w.valueIf(n.Computed, &n.Key)
		w.valueIf(read, &n.Value)
	case *ast.PropertyShort:
		w.node(&n.Name, nil)
		w.value(&n.Initializer)
	case *ast.SequenceExpression:
		w.values(n.Sequence)
	case *ast.SpreadElement:
		w.value(&n.Expression)
	case *ast.TemplateLiteral:
		w.value(&n.Tag)
		for i, text := range n.Elements {
			walkPointer(w, text)
			if i < len(n.Expressions) {
				w.value(&n.Expressions[i])
			}
		}
	case *ast.UnaryExpression:
		w.valueIf(n.Operator != token.INCREMENT && n.Operator != token.DECREMENT && (n.Operator != token.DELETE || !IsReference(n.Operand)), &n.Operand)
	case *ast.YieldExpression:
		w.value(&n.Argument)
	default:
		return false
	}
	return true
}

// statement walks the children of n and reports whether it knew the type.
func (w *walker) statement(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Program:
		walkList(w, n.Body)
	case *ast.BlockStatement:
		walkList(w, n.List)
	case *ast.CaseStatement:
		w.value(&n.Test)
		walkList(w, n.Consequent)
	case *ast.CatchStatement:
		w.node(n.Parameter, nil)
		walkPointer(w, n.Body)
	case *ast.DoWhileStatement:
		w.node(n.Body, nil)
		w.value(&n.Test)
	case *ast.ExpressionStatement:
		w.value(&n.Expression)
	case *ast.ForInStatement:
		w.node(n.Into, nil)
		w.value(&n.Source)
		w.node(n.Body, nil)
	case *ast.ForOfStatement:
		w.node(n.Into, nil)
		w.value(&n.Source)
		w.node(n.Body, nil)
	case *ast.ForStatement:
		w.node(n.Initializer, nil)
		w.value(&n.Test)
		w.value(&n.Update)
		w.node(n.Body, nil)
	case *ast.ForIntoExpression:
		w.node(n.Expression, nil)
	case *ast.ForLoopInitializerExpression:
		w.value(&n.Expression)
	case *ast.IfStatement:
		w.value(&n.Test)
		w.node(n.Consequent, nil)
		w.node(n.Alternate, nil)
	case *ast.LabelledStatement:
		w.node(n.Statement, nil)
	case *ast.ReturnStatement:
		w.value(&n.Argument)
	case *ast.SwitchStatement:
		w.value(&n.Discriminant)
		walkPointers(w, n.Body)
	case *ast.ThrowStatement:
		w.value(&n.Argument)
	case *ast.TryStatement:
		walkPointer(w, n.Body)
		walkPointer(w, n.Catch)
		walkPointer(w, n.Finally)
	case *ast.WhileStatement:
		w.value(&n.Test)
		w.node(n.Body, nil)
	case *ast.WithStatement:
		w.value(&n.Object)
		w.node(n.Body, nil)
	default:
		return false
	}
	return true
}

// declaration walks the children of variables, functions and classes.
func (w *walker) declaration(n ast.Node) {
	switch n := n.(type) {
	case *ast.Binding:
		w.node(n.Target, nil)
		w.value(&n.Initializer)
	case *ast.VariableStatement:
		walkPointers(w, n.List)
	case *ast.VariableDeclaration:
		walkPointers(w, n.List)
	case *ast.LexicalDeclaration:
		walkPointers(w, n.List)
	case *ast.ForLoopInitializerVarDeclList:
		walkPointers(w, n.List)
	case *ast.ForLoopInitializerLexicalDecl:
		w.node(&n.LexicalDeclaration, nil)
	case *ast.ForIntoVar:
		walkPointer(w, n.Binding)
	case *ast.ForDeclaration:
		w.node(n.Target, nil)
	case *ast.FunctionDeclaration:
		walkPointer(w, n.Function)
	case *ast.FunctionLiteral:
		walkPointer(w, n.Name)
		walkPointer(w, n.ParameterList)
		walkPointer(w, n.Body)
	case *ast.ArrowFunctionLiteral:
		walkPointer(w, n.ParameterList)
		w.node(n.Body, nil)
	case *ast.ExpressionBody:
		w.value(&n.Expression)
	case *ast.ParameterList:
		walkPointers(w, n.List)
		w.node(n.Rest, nil)
	case *ast.ClassDeclaration:
		walkPointer(w, n.Class)
	case *ast.ClassLiteral:
		walkPointer(w, n.Name)
		w.value(&n.SuperClass)
		walkList(w, n.Body)
	case *ast.FieldDefinition:
		w.valueIf(n.Computed, &n.Key)
		w.value(&n.Initializer)
	case *ast.MethodDefinition:
		w.valueIf(n.Computed, &n.Key)
		walkPointer(w, n.Body)
	case *ast.ClassStaticBlock:
		walkPointer(w, n.Block)
	case *ast.BooleanLiteral, *ast.NullLiteral, *ast.RegExpLiteral, *ast.ThisExpression, *ast.SuperExpression, *ast.MetaProperty,
		*ast.TemplateElement, *ast.PrivateIdentifier, *ast.BranchStatement, *ast.EmptyStatement, *ast.DebuggerStatement:
	default: // passing over it would leave the code inside it unrepaired
		panic(fmt.Sprintf("this version of goja is not supported: its syntax tree has a %T", n))
	}
}

// walkList walks a slice of interface values, in which an array's holes are nil.
func walkList[T ast.Node](w *walker, list []T) {
	for _, n := range list {
		w.node(n, nil)
	}
}

// pointer is a concrete node type. A nil one would no longer equal nil once
// converted to ast.Node, so it has to be tested first.
type pointer[T any] interface {
	*T
	ast.Node
}

func walkPointer[T any, P pointer[T]](w *walker, n P) {
	if n != nil {
		w.node(n, nil)
	}
}

func walkPointers[T any, P pointer[T]](w *walker, list []P) {
	for _, n := range list {
		walkPointer(w, n)
	}
}
