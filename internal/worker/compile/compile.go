package compile

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
)

// Script compiles source. Its error is always a *SyntaxError.
func Script(source string, o Options) (*Unit, error) {
	src := newSource(source)
	c := &compiler{source: src, body: scanText(src.body), marks: newMarkers(source), inspect: o.Inspect, session: o.Session}
	unit, f := c.compile()
	if f != nil {
		return nil, c.explain(f)
	}
	return unit, nil
}

// A compiler holds what is common to every attempt at one script.
type compiler struct {
	source  *source
	body    *scan
	marks   markers
	module  moduleSyntax
	inspect func(Tree) // nil once called
	session *Session
}

// A failure is why an attempt did not compile.
type failure struct {
	message string
	offset  int // in the caller's source; nowhere stands for its end
}

// A parsed is a script in its wrapper, as goja read it.
type parsed struct {
	text      text
	program   *ast.Program
	wrapper   *ast.FunctionLiteral
	prelude   []ast.Statement // esbuild's helpers
	vars      []*ast.VariableDeclaration
	operators int       // how many times import( and import.meta became markers
	lowered   *lowering // nil if esbuild was not involved
	shared    bool      // the declarations have moved to a Session's scope
}

func (c *compiler) compile() (*Unit, *failure) {
	if !utf8.ValidString(c.source.all) {
		return nil, invalidEncoding(c.source.all)
	}
	var f *failure
	if c.module, f = readModuleSyntax(c.body, c.marks); f != nil {
		return nil, f
	}
	s := c.body
	if len(c.module.edits) > 0 {
		s = scanText(s.edit(c.module.edits...))
	}
	readings := []*scan{s}
	if t, ok := s.parenthesised(c.marks); ok {
		readings = []*scan{scanText(t), s}
	}
	if !s.hasTypeArguments() {
		for _, s := range readings {
			if unit := c.compilePlain(s); unit != nil {
				return unit, nil
			}
		}
	}
	// Of two readings, the one that got further is the one that was meant.
	var furthest *failure
	for _, s := range readings {
		unit, f := c.compileLowered(s)
		if f == nil {
			return unit, nil
		}
		if furthest == nil || furthest.offset != nowhere && f.offset > furthest.offset {
			furthest = f
		}
	}
	return nil, furthest
}

// directive makes a script that uses import or export strict.
func (c *compiler) directive() string {
	if c.module.present {
		return `"use strict";`
	}
	return ""
}

// compilePlain compiles with goja alone, or gives nil. It leaves the wording of
// errors to esbuild, which has to be asked anyway whether this is TypeScript.
func (c *compiler) compilePlain(s *scan) *Unit {
	const tail = "\n})"
	operators := s.importOperators(c.marks)
	p, f := c.parse(s.edit(operators...).wrap("(async function(){"+c.directive(), tail))
	if f != nil || len(p.program.Body) != 1 {
		return nil
	}
	// A source such as "}); more(); (function () {" parses, but not as one function.
	p.wrapper, _ = expressionOf(p.program.Body[0]).(*ast.FunctionLiteral)
	if p.wrapper == nil || int(p.wrapper.Body.RightBrace) != len(p.text.code)-1 || needsLowering(p.wrapper) {
		return nil
	}
	p.operators = len(operators)
	unit, _ := c.link(p)
	return unit
}

func expressionOf(s ast.Statement) ast.Expression {
	if s, ok := s.(*ast.ExpressionStatement); ok {
		return s.Expression
	}
	return nil
}

// survive turns a panic in goja's parser or compiler into a failure.
func survive(f **failure) {
	if r := recover(); r != nil {
		*f = &failure{message: fmt.Sprintf("The engine cannot compile this script: %v", r)}
	}
}

func (c *compiler) parse(t text) (*parsed, *failure) {
	if c.session != nil {
		return parseFile(c.session.FileName, t)
	}
	return parse(t)
}

func parse(t text) (*parsed, *failure) { return parseFile(FileName, t) }

func parseFile(name string, t text) (_ *parsed, f *failure) {
	defer survive(&f)
	// With source maps on, a comment in the script makes the parser open a file.
	program, err := parser.ParseFile(nil, name, t.code, 0, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, engineFailure(t, err)
	}
	return &parsed{text: t, program: program}, nil
}

// emit compiles a linked tree.
func (c *compiler) emit(p *parsed) (_ *Unit, f *failure) {
	defer survive(&f)
	function, prelude := entryPoint(p.wrapper), p.prelude
	var entry ast.Expression = function
	if c.module.present {
		// A strict function around the script makes its top-level this undefined.
		strict := &ast.StringLiteral{Idx: 1, Literal: `"use strict"`, Value: "use strict"}
		if p.shared {
			entry = enclose([]ast.Statement{statement(strict)}, nil, entry)
		} else {
			prelude = append([]ast.Statement{statement(strict)}, prelude...)
		}
	}
	if p.shared {
		entry = withScope(entry)
	}
	if len(prelude) > 0 {
		entry = enclose(prelude, p.vars, entry)
	}
	program, err := goja.CompileAST(&ast.Program{Body: []ast.Statement{statement(entry)}, File: p.program.File}, false)
	if err != nil {
		return nil, engineFailure(p.text, err)
	}
	code := p.text.code
	return &Unit{
		Program: program, Awaits: function.Async, Needs: survey(entry), file: p.program.File, source: c.source, compiled: p.text,
		lines: sync.OnceValue(func() *lineIndex { return indexLines(code) }),
	}, nil
}

func engineFailure(t text, err error) *failure {
	if list, ok := errors.AsType[parser.ErrorList](err); ok && len(list) > 0 {
		return &failure{list[0].Message, t.origin(list[0].Offset)}
	}
	if e, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok {
		return &failure{e.Message, t.origin(e.Offset)}
	}
	return &failure{message: strings.TrimPrefix(err.Error(), "SyntaxError: ")}
}
