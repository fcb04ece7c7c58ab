package syntax

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// Names visits the variables that a pattern, or a declaration, binds or assigns to.
func Names(n ast.Node, visit func(*ast.Identifier)) {
	switch n := n.(type) {
	case *ast.Identifier:
		if n != nil {
			visit(n)
		}
	case *ast.AssignExpression:
		Names(n.Left, visit)
	case *ast.PropertyShort:
		visit(&n.Name)
	case *ast.PropertyKeyed:
		Names(n.Value, visit)
	case *ast.ArrayPattern:
		namesIn(n.Elements, visit)
		Names(n.Rest, visit)
	case *ast.ObjectPattern:
		namesIn(n.Properties, visit)
		Names(n.Rest, visit)
	case *ast.Binding:
		Names(n.Target, visit)
	case *ast.ParameterList:
		namesIn(n.List, visit)
		Names(n.Rest, visit)
	case *ast.VariableStatement:
		namesIn(n.List, visit)
	case *ast.VariableDeclaration:
		namesIn(n.List, visit)
	case *ast.LexicalDeclaration:
		namesIn(n.List, visit)
	case *ast.ForLoopInitializerLexicalDecl:
		namesIn(n.LexicalDeclaration.List, visit)
	case *ast.ForDeclaration:
		Names(n.Target, visit)
	case *ast.FunctionDeclaration:
		Names(n.Function.Name, visit)
	case *ast.ClassDeclaration:
		Names(n.Class.Name, visit)
	}
}

func namesIn[T ast.Node](list []T, visit func(*ast.Identifier)) {
	for _, n := range list {
		Names(n, visit)
	}
}

// Lexicals visits what the statements of one block declare for that block alone.
func Lexicals(list []ast.Statement, visit func(*ast.Identifier)) {
	for _, s := range list {
		if _, hoisted := s.(*ast.VariableStatement); !hoisted {
			Names(s, visit)
		}
	}
}

// FreeReads calls found for each read of a variable among names that strict code under
// root does not declare itself. found gets a function that replaces the read, which
// may be called later.
func FreeReads(root ast.Node, names map[string]bool, found func(id *ast.Identifier, replace func(ast.Expression))) {
	hidden := map[string]int{} // by how many open scopes
	vars := map[ast.Node][]*ast.VariableDeclaration{}
	scope := func(n ast.Node, change int) {
		declared(n, vars, func(id *ast.Identifier) {
			if name := id.Name.String(); names[name] {
				hidden[name] += change
			}
		})
	}
	free := func(id *ast.Identifier) bool { return names[id.Name.String()] && hidden[id.Name.String()] == 0 }
	switches := map[ast.Node]*ast.SwitchStatement{} // by first case: the discriminant is outside the scope
	Rewrite(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.SwitchStatement:
			if len(n.Body) > 0 {
				switches[n.Body[0]] = n
			}
		case *ast.CaseStatement:
			if s := switches[n]; s != nil {
				scope(s, 1)
			}
		default:
			scope(n, 1)
		}
		return true
	}, func(n ast.Node, place *ast.Expression) {
		switch n := n.(type) {
		case *ast.Identifier:
			if place != nil && free(n) {
				found(n, func(e ast.Expression) { *place = e })
			}
		case *ast.AssignExpression: // a ||= b reads a, and may never assign to it
			logical := n.Operator == token.LOGICAL_OR || n.Operator == token.LOGICAL_AND || n.Operator == token.COALESCE
			if id, ok := n.Left.(*ast.Identifier); ok && logical && free(id) {
				found(id, func(e ast.Expression) { *place, n.Operator = Binary(e, n.Operator, n), token.ASSIGN })
			}
		case *ast.ObjectLiteral:
			for i, p := range n.Value {
				if short, ok := p.(*ast.PropertyShort); ok && short.Initializer == nil && free(&short.Name) {
					found(&short.Name, func(e ast.Expression) {
						key := &ast.StringLiteral{Idx: short.Name.Idx, Value: short.Name.Name}
						n.Value[i] = &ast.PropertyKeyed{Key: key, Kind: ast.PropertyKindValue, Value: e, Computed: key.Value == "__proto__"}
					})
				}
			}
		default:
			scope(n, -1)
		}
	})
}

// Declared visits the variables whose scope is n, which is a statement.
func Declared(n ast.Node, visit func(*ast.Identifier)) { declared(n, nil, visit) }

// declared visits the variables whose scope is n. A function leaves its var
// declarations in vars, for its body: the parameters do not see them.
func declared(n ast.Node, vars map[ast.Node][]*ast.VariableDeclaration, visit func(*ast.Identifier)) {
	switch n := n.(type) {
	case *ast.FunctionLiteral:
		Names(n.Name, visit)
		Names(n.ParameterList, visit)
		vars[n.Body] = n.DeclarationList
	case *ast.ArrowFunctionLiteral:
		Names(n.ParameterList, visit)
		vars[n.Body] = n.DeclarationList
	case *ast.ClassStaticBlock:
		vars[n.Block] = n.DeclarationList
	case *ast.BlockStatement:
		namesIn(vars[n], visit)
		Lexicals(n.List, visit)
	case *ast.SwitchStatement:
		for _, c := range n.Body {
			Lexicals(c.Consequent, visit)
		}
	case *ast.ClassLiteral:
		Names(n.Name, visit)
	case *ast.CatchStatement:
		Names(n.Parameter, visit)
	case *ast.ForStatement:
		Names(n.Initializer, visit)
	case *ast.ForInStatement:
		Names(n.Into, visit)
	case *ast.ForOfStatement:
		Names(n.Into, visit)
	}
}
