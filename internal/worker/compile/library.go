package compile

import (
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/evanw/esbuild/pkg/api"
)

// Library compiles one of the host's modules, CommonJS or ES, whose frames bear
// name. Running the program gives a function of exports, require and module.
// The error is always a *SyntaxError.
func Library(name, source string) (*Unit, error) {
	c := &compiler{source: newSource(source)}
	unit, f := c.library(name)
	if f == nil {
		return unit, nil
	}
	err := &SyntaxError{Message: clip(f.message, maxMessage)}
	if f.offset != nowhere {
		err.Line, err.Column = c.source.lines().position(f.offset)
	}
	return nil, err
}

func (c *compiler) library(name string) (*Unit, *failure) {
	if !utf8.ValidString(c.source.all) {
		return nil, invalidEncoding(c.source.all)
	}
	if unit, f := c.emitLibrary(name, c.source.body, "", true); f == nil {
		return unit, nil
	}
	t := withoutSourceMapComments(c.source.body)
	options := transformOptions(t)
	options.Format = api.FormatCommonJS
	options.Supported["dynamic-import"], options.Supported["import-meta"] = false, false
	result := api.Transform(t.code, options)
	if len(result.Errors) > 0 {
		return nil, transformFailure(t, result.Errors[0])
	}
	t = mappedText(string(result.Code), result.Map, t)
	module, prelude := strings.Contains(t.code, "\nmodule.exports = __toCommonJS("), ""
	if module {
		prelude = `"use strict";`
	}
	if strings.Contains(t.code, "var __asyncGenerator =") {
		prelude += asyncGeneratorHelpers
		t = t.edit(disownHelpers(t.code)...)
	}
	unit, f := c.emitLibrary(name, t, prelude, false)
	if f == nil {
		unit.Module = module
	}
	return unit, f
}

// disownHelpers renames esbuild's definitions of what asyncGeneratorHelpers defines.
func disownHelpers(code string) (edits []edit) {
	for line := range strings.Lines(asyncGeneratorHelpers) {
		declaration, _, ok := strings.Cut(line, " = ")
		if at := strings.Index(code, "\n"+declaration+" = "); ok && strings.HasPrefix(line, "var ") && at >= 0 {
			edits = append(edits, insert(at+len("\n"+declaration), "$unused"))
		}
	}
	return edits
}

func (c *compiler) emitLibrary(name string, t text, prelude string, asWritten bool) (_ *Unit, f *failure) {
	defer survive(&f)
	t = t.wrap("(function(exports,require,module){"+prelude, "\n})")
	tree, err := parser.ParseFile(nil, name, t.code, 0, parser.WithDisableSourceMaps)
	if err != nil {
		return nil, engineFailure(t, err)
	}
	if _, ok := expressionOf(tree.Body[0]).(*ast.FunctionLiteral); !ok || len(tree.Body) != 1 || asWritten && needsLowering(tree.Body[0]) {
		return nil, &failure{`Unexpected "}"`, nowhere}
	}
	program, err := goja.CompileAST(tree, false)
	if err != nil {
		return nil, engineFailure(t, err)
	}
	return &Unit{Program: program, Needs: survey(tree), source: c.source, compiled: t, lines: sync.OnceValue(func() *lineIndex { return indexLines(t.code) })}, nil
}
