package compile

import (
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/sandbox/sandbox/internal/worker/repair"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// outside is the position of the functions around a file.
const outside = 1

// emit compiles a linked tree. From the outside in, the program is: esbuild's helpers;
// a module's variables or a Session's scope; strict mode; the hooks; the file.
func (l *linker) emit(inScope bool) (_ *Unit, f *failure) {
	defer survive(&f)
	// It is an arrow, because an ordinary function would hand the hooks to the file as arguments.
	var entry ast.Expression = &ast.ArrowFunctionLiteral{
		Start: l.wrapper.Function, End: l.wrapper.Body.RightBrace + 1, Async: l.wrapper.Async,
		ParameterList: l.Parameters(l.wrapper.Function), Body: l.wrapper.Body, DeclarationList: l.wrapper.DeclarationList,
	}
	if l.module.present { // this also makes the top-level this undefined
		strict := &ast.StringLiteral{Idx: outside, Literal: `"use strict"`, Value: "use strict"}
		entry = syntax.Call(function(entry, syntax.Statement(strict)), outside)
	}
	switch {
	case inScope:
		entry = withScope(entry)
	case l.Module:
		outer := function(entry)
		outer.ParameterList, entry = syntax.Parameters(outside, "exports", "require", "module", "__filename", "__dirname"), outer
	}
	if len(l.prelude) > 0 {
		outer := function(entry, l.prelude...)
		outer.DeclarationList, entry = l.vars, syntax.Call(outer, outside)
	}
	program, err := goja.CompileAST(&ast.Program{Body: []ast.Statement{syntax.Statement(entry)}, File: l.program.File}, false)
	if err != nil {
		return nil, engineFailure(l.text, err)
	}
	return l.unit(program), nil
}

func (l *linker) unit(program *goja.Program) *Unit {
	compiled, marks := l.text, l.marks
	return &Unit{
		Name: l.Name, Async: l.wrapper.Async, program: program, hooks: l.Hooks, file: l.program.File, source: l.source, compiled: compiled,
		lines: sync.OnceValue(func() *lineIndex { return indexLines(compiled.code) }),
		// Parsing again spares every file that does not fail from keeping its tree.
		subjects: sync.OnceValue(func() func(file.Idx, string) string {
			p, _ := parse("", compiled) // it has parsed before
			subject := repair.Subjects(p.program)
			return func(at file.Idx, role string) string {
				text := subject(at, role)
				if role == "variable" && (text == marks.exported || text == marks.anonymous) {
					return defaultName
				}
				return text
			}
		}),
	}
}

// function builds function () { before; return value }.
func function(value ast.Expression, before ...ast.Statement) *ast.FunctionLiteral {
	return &ast.FunctionLiteral{
		Function: outside, ParameterList: syntax.Parameters(outside),
		Body: syntax.Block(outside, append(before, &ast.ReturnStatement{Return: outside, Argument: value})...),
	}
}
