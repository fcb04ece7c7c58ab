package compile

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// completeEnums does for an enum's members what tsc does by following constants, which esbuild
// cannot. After a = K, esbuild gives the next member no value, and it takes K for a number:
//
//	E[E["a"] = K] = "a"       becomes  typeof (E["a"] = K) === "string" || (E[E["a"]] = "a")
//	E[E["b"] = void 0] = "b"  has E["a"] + 1 for its value
func (l *linker) completeEnums() {
	if !strings.Contains(l.source.all, "enum") {
		return
	}
	syntax.Walk(l.wrapper, func(n ast.Node) bool {
		block, ok := n.(*ast.BlockStatement)
		if !ok {
			return true
		}
		var previous ast.Expression
		for _, s := range block.List {
			reverse, forward := l.enumMember(s)
			if forward == nil {
				previous = nil
				continue
			}
			at := s.Idx0()
			if void, ok := forward.Right.(*ast.UnaryExpression); ok && void.Operator == token.VOID && previous != nil {
				forward.Right = syntax.Binary(previous, token.PLUS, syntax.Number(1, at))
			} else if _, number := forward.Right.(*ast.NumberLiteral); !number {
				kind := &ast.UnaryExpression{Operator: token.TYPEOF, Idx: at, Operand: forward}
				reverse.Member = forward.Left
				statement := s.(*ast.ExpressionStatement)
				statement.Expression = syntax.Binary(syntax.Binary(kind, token.STRICT_EQUAL, syntax.String("string", at)), token.LOGICAL_OR, statement.Expression)
			}
			previous = forward.Left
		}
		return true
	})
}

// enumMember takes E[E["a"] = v] = "a" apart, unless that is how the script has it.
func (l *linker) enumMember(s ast.Statement) (reverse *ast.BracketExpression, forward *ast.AssignExpression) {
	outer, ok := syntax.Expression(s).(*ast.AssignExpression)
	if !ok {
		return nil, nil
	}
	if reverse, ok = outer.Left.(*ast.BracketExpression); !ok {
		return nil, nil
	}
	if forward, ok = reverse.Member.(*ast.AssignExpression); !ok {
		return nil, nil
	}
	name, ok := outer.Right.(*ast.StringLiteral)
	at := l.text.origin(int(s.Idx0()) - 1)
	if _, member := forward.Left.(*ast.BracketExpression); !ok || !member || at == nowhere {
		return nil, nil
	}
	// A member starts with its name, and a statement with the name of its object.
	source := l.source.all[at:]
	word := source[:wordEnd(source, 0)]
	next, _ := skipBlank(source, len(word))
	named := word == name.Value.String() || strings.Contains(word, `\`) || strings.HasPrefix(source, `"`) || strings.HasPrefix(source, "'")
	if !named || strings.HasPrefix(source[next:], "[") {
		return nil, nil
	}
	return reverse, forward
}
