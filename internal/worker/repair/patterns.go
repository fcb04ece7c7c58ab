package repair

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/sandbox/sandbox/internal/worker/repair/regexps"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja's regular expressions differ from the language's in many ways, so scripts get
// those of the package regexps.

// A Refusal is a syntax error that goja would not find.
type Refusal struct {
	Message string
	At      file.Idx
}

// routePattern hides a literal from goja's compiler.
func (p *pass) routePattern(literal *ast.RegExpLiteral, place *ast.Expression) {
	if p.needs.Refusal != nil {
		return
	}
	if err := regexps.Check(literal.Pattern, literal.Flags); err != nil {
		p.needs.Refusal = &Refusal{err.Error(), literal.Idx}
	} else if place != nil { // or else it is assigned to, which goja refuses
		hook := "regexp"
		if p.generated {
			hook = "passingRegexp"
		} else if p.receiver == literal {
			hook = "receivingRegexp"
		}
		*place = p.Hook(hook, literal.Idx, syntax.Spelling(literal))
	}
}

// noteReceiver notes a literal that is made only to call its exec or test. It is the next to be routed.
func (p *pass) noteReceiver(call *ast.CallExpression) {
	if dot, ok := call.Callee.(*ast.DotExpression); ok && (dot.Identifier.Name == "exec" || dot.Identifier.Name == "test") {
		p.receiver, _ = dot.Left.(*ast.RegExpLiteral)
	}
}
