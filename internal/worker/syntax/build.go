package syntax

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// In these functions, at is where a stack trace places the new node.

// Name builds a variable.
func Name(name string, at file.Idx) *ast.Identifier {
	return &ast.Identifier{Name: unistring.NewFromString(name), Idx: at}
}

// String builds a string literal.
func String(s string, at file.Idx) *ast.StringLiteral {
	return &ast.StringLiteral{Idx: at, Value: unistring.NewFromString(s)}
}

// Spelling builds the string "flags/pattern".
func Spelling(literal *ast.RegExpLiteral) ast.Expression {
	return String(literal.Flags+"/"+literal.Pattern, literal.Idx)
}

// Number builds an integer literal.
func Number(n int, at file.Idx) ast.Expression { return &ast.NumberLiteral{Idx: at, Value: int64(n)} }

// Null builds null.
func Null(at file.Idx) ast.Expression { return &ast.NullLiteral{Idx: at, Literal: "null"} }

// Undefined builds void null.
func Undefined(at file.Idx) ast.Expression {
	return &ast.UnaryExpression{Operator: token.VOID, Idx: at, Operand: Null(at)}
}

// Call builds callee(args...).
func Call(callee ast.Expression, at file.Idx, args ...ast.Expression) *ast.CallExpression {
	return &ast.CallExpression{Callee: callee, LeftParenthesis: at, ArgumentList: args, RightParenthesis: at}
}

// Assign builds target = value.
func Assign(target, value ast.Expression) ast.Expression {
	return &ast.AssignExpression{Operator: token.ASSIGN, Left: target, Right: value}
}

// Binary builds left operator right.
func Binary(left ast.Expression, operator token.Token, right ast.Expression) ast.Expression {
	return &ast.BinaryExpression{Operator: operator, Left: left, Right: right}
}

// Sequence builds (a, b, ...).
func Sequence(list ...ast.Expression) ast.Expression { return &ast.SequenceExpression{Sequence: list} }

// Unnamed builds (null, e), which keeps an anonymous function from taking a variable's name.
func Unnamed(e ast.Expression) ast.Expression { return Sequence(Null(e.Idx0()), e) }

// Named builds {name: e}[name], which gives an anonymous function that name.
func Named(name string, e ast.Expression) ast.Expression {
	at := e.Idx0()
	key := String(name, at)
	property := &ast.PropertyKeyed{Key: key, Kind: ast.PropertyKindValue, Value: e, Computed: name == "__proto__"}
	return Index(&ast.ObjectLiteral{LeftBrace: at, RightBrace: at, Value: []ast.Property{property}}, key, at)
}

// Array builds [elements...].
func Array(at file.Idx, elements ...ast.Expression) *ast.ArrayLiteral {
	return &ast.ArrayLiteral{LeftBracket: at, RightBracket: at, Value: elements}
}

// Index builds object[key].
func Index(object, key ast.Expression, at file.Idx) ast.Expression {
	return &ast.BracketExpression{Left: object, Member: key, LeftBracket: at, RightBracket: at}
}

// Label builds label: s.
func Label(label *ast.Identifier, s ast.Statement) ast.Statement {
	return &ast.LabelledStatement{Label: label, Colon: label.Idx, Statement: s}
}

// Prepend puts statements at the start of list, after any directives.
func Prepend(list *[]ast.Statement, statements ...ast.Statement) {
	start := 0
	for ; len(statements) > 0 && start < len(*list); start++ {
		if _, directive := Expression((*list)[start]).(*ast.StringLiteral); !directive {
			break
		}
	}
	*list = slices.Insert(*list, start, statements...)
}

// PrependStatic makes static { s } the first element of class.
func PrependStatic(class *ast.ClassLiteral, s ast.Statement) {
	class.Body = slices.Insert(class.Body, 0, ast.ClassElement(&ast.ClassStaticBlock{Static: class.Class, Block: Block(class.Class, s)}))
}

// Statement builds an expression statement.
func Statement(e ast.Expression) ast.Statement { return &ast.ExpressionStatement{Expression: e} }

// Silently builds a statement that evaluates e and has no completion value.
func Silently(e ast.Expression) ast.Statement {
	at := e.Idx0()
	return Block(at, Declare(token.CONST, at, Name("%unused", at), e))
}

// Declare builds a let or const statement.
func Declare(kind token.Token, at file.Idx, target ast.BindingTarget, value ast.Expression) ast.Statement {
	return &ast.LexicalDeclaration{Idx: at, Token: kind, List: []*ast.Binding{{Target: target, Initializer: value}}}
}

// FunctionsAsVariables builds var f = function () {} for each function f() {} in list.
func FunctionsAsVariables(list []ast.Statement) (out []ast.Statement) {
	for _, s := range list {
		if d, ok := s.(*ast.FunctionDeclaration); ok {
			anonymous := *d.Function
			anonymous.Name = nil
			out = append(out, &ast.VariableStatement{Var: d.Idx0(), List: []*ast.Binding{{Target: d.Function.Name, Initializer: &anonymous}}})
		}
	}
	return out
}

// Block builds { list }.
func Block(at file.Idx, list ...ast.Statement) *ast.BlockStatement {
	return &ast.BlockStatement{LeftBrace: at, RightBrace: at, List: list}
}

// Parameters builds a list of plain parameters.
func Parameters(at file.Idx, names ...string) *ast.ParameterList {
	list := &ast.ParameterList{Opening: at, Closing: at, List: make([]*ast.Binding, len(names))}
	for i, name := range names {
		list.List[i] = &ast.Binding{Target: Name(name, at)}
	}
	return list
}

// Arrow builds (parameters...) => value.
func Arrow(at file.Idx, value ast.Expression, parameters ...string) ast.Expression {
	return &ast.ArrowFunctionLiteral{Start: at, End: at, ParameterList: Parameters(at, parameters...), Body: &ast.ExpressionBody{Expression: value}}
}

// Hidden collects what generated code needs around it: hooks, which are functions
// written in Go, and variables. Both become parameters of the function that holds the
// code. Their names start with %, so no script can spell them.
type Hidden struct {
	Hooks     []string
	variables []string
	known     map[string]bool
}

// Hook builds a call of the named hook.
func (h *Hidden) Hook(name string, at file.Idx, args ...ast.Expression) *ast.CallExpression {
	if !slices.Contains(h.Hooks, name) {
		h.Hooks = append(h.Hooks, name)
	}
	return Call(Name("%"+name, at), at, args...)
}

// Variable builds the named variable, which starts undefined.
func (h *Hidden) Variable(name string, at file.Idx) *ast.Identifier {
	if name = "%%" + name; !h.known[name] {
		if h.known == nil {
			h.known = map[string]bool{}
		}
		h.known[name], h.variables = true, append(h.variables, name)
	}
	return Name(name, at)
}

// Parameters lists the hooks, in the order of Hooks, and then the variables.
func (h *Hidden) Parameters(at file.Idx) *ast.ParameterList {
	names := make([]string, 0, len(h.Hooks)+len(h.variables))
	for _, name := range h.Hooks {
		names = append(names, "%"+name)
	}
	return Parameters(at, append(names, h.variables...)...)
}
