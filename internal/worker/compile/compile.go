package compile

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// File compiles source. Its error is always a *SyntaxError.
func File(source string, o Options) (*Unit, error) {
	src := newSource(source)
	c := &compiler{Options: o, source: src, body: scanText(src.body), marks: newMarkers(source)}
	unit, f := c.compile()
	if f != nil {
		return nil, c.explain(f)
	}
	return unit, nil
}

// A compiler holds what is common to every attempt at one file.
type compiler struct {
	Options // Inspect is nil once called
	source  *source
	body    *scan
	marks   markers
	module  moduleSyntax
	plain   bool // goja's parser has accepted it, so it is JavaScript
	// refused is a fault in a regular expression, for which esbuild has other words.
	refused *failure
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
}

func (c *compiler) compile() (*Unit, *failure) {
	if !utf8.ValidString(c.source.all) {
		return nil, invalidEncoding(c.source.all)
	}
	var f *failure
	if c.module, f = readModuleSyntax(c.body, c.marks); f != nil {
		return nil, f
	}
	c.module.present = c.module.present || c.ES
	s := c.body
	if len(c.module.edits) > 0 {
		s = scanText(s.edit(c.module.edits...))
	}
	readings := []*scan{s}
	if t, ok := s.parenthesised(c.marks); ok && !c.Module {
		readings = []*scan{scanText(t), s}
	}
	for _, s := range readings {
		if unit := c.compilePlain(s, "async "); unit != nil {
			return unit, nil
		}
	}
	// Old code may have a variable called await.
	if !c.plain && !c.module.present && (strings.Contains(s.code, "await") || strings.Contains(s.code, `\u`)) {
		if unit := c.compilePlain(s, ""); unit != nil {
			return unit, nil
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
	return nil, cmp.Or(c.refused, furthest)
}

// directive makes a script that uses import or export strict.
func (c *compiler) directive() string {
	if c.module.present || c.Dialect.strict {
		return `"use strict";`
	}
	return ""
}

// compilePlain compiles with goja alone, or gives nil. It leaves the wording of
// errors to esbuild, which has to be asked anyway whether this is TypeScript.
func (c *compiler) compilePlain(s *scan, async string) *Unit {
	if c.Dialect.assignsFields && strings.Contains(s.code, "class") {
		return nil
	}
	operators := s.importOperators(c.marks)
	p, f := parse(c.Name, s.edit(operators...).wrap("("+async+"function(){"+c.directive()+"\n", "\n})"))
	if f != nil || len(p.program.Body) != 1 {
		return nil
	}
	// A source such as "}); more(); (function () {" parses, but not as one function.
	p.wrapper, _ = syntax.Expression(p.program.Body[0]).(*ast.FunctionLiteral)
	if p.wrapper == nil || int(p.wrapper.Body.RightBrace) != len(p.text.code)-1 {
		return nil
	}
	if c.Language != JavaScript && s.hasTypeArguments(p.wrapper, c.Language == Either) {
		return nil
	}
	c.plain, p.operators = true, len(operators)
	unit, _ := c.link(p)
	return unit
}

// survive turns a panic in goja's parser or compiler into a failure.
func survive(f **failure) {
	if r := recover(); r != nil {
		*f = &failure{message: fmt.Sprintf("The engine cannot compile this script: %v", r)}
	}
}

func parse(name string, t text) (_ *parsed, f *failure) {
	defer survive(&f)
	// With source maps on, a comment in the script makes the parser open a file.
	program, err := parser.ParseFile(nil, name, t.code, 0, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, engineFailure(t, err)
	}
	return &parsed{text: t, program: program}, nil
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
