package compile

import (
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"
)

// Script compiles source. Its error is always a *SyntaxError.
func Script(source string, o Options) (*Unit, error) {
	s := newSource(source)
	t := s.body.wrap("(async function(){", "\n})")
	p, err := parser.ParseFile(nil, FileName, t.code, 0, parser.WithDisableSourceMaps)
	if err != nil {
		first := err.(parser.ErrorList)[0]
		line, column := s.position(t, first.Offset)
		return nil, &SyntaxError{Message: first.Message, Line: line, Column: column}
	}
	fn, ok := p.Body[0].(*ast.ExpressionStatement).Expression.(*ast.FunctionLiteral)
	if !ok || len(p.Body) != 1 {
		return nil, &SyntaxError{Message: `Unexpected "}"`}
	}
	if o.Inspect != nil {
		o.Inspect(Tree{Body: fn, Position: func(at file.Idx) (int, int) { return s.position(t, int(at)-1) }})
	}
	routeErrors(fn.Body)
	if n := len(fn.Body.List); n > 0 {
		if last, ok := fn.Body.List[n-1].(*ast.ExpressionStatement); ok {
			last.Expression = hook("value", last.Idx0(), last.Expression)
		}
	}
	fn.Body.List = append(fn.Body.List, statement(hook("end", fn.Body.RightBrace)))
	p.Body[0] = statement(entryPoint(fn))
	program, err := goja.CompileAST(p, false)
	if err != nil {
		return nil, &SyntaxError{Message: err.Error()}
	}
	return &Unit{Program: program, source: s, compiled: t, lines: sync.OnceValue(func() *lineIndex { return indexLines(t.code) })}, nil
}
