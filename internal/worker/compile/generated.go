package compile

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf16"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/repair"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// Code that a script makes from a string is JavaScript as it stands: it has no fence, no
// import or export statements, and does not go through esbuild, which would not keep its
// completion value.

// A generated is such code.
type generated struct {
	name, code string
	lone       []int // the offsets of the escapes that stand for lone surrogates
	// brace, for a function constructor, is the offset at which the body must open. It is 0 for eval.
	brace  int
	strict bool
}

// add appends s. The parser takes UTF-8, so a lone surrogate becomes an escape.
func (g *generated) add(s goja.String) {
	code := s.String()
	if !strings.Contains(code, "\uFFFD") {
		g.code += code
		return
	}
	b, escaped := []byte(g.code), false
	for units := peek.TextOf(s).Units(); len(units) > 0; units = units[1:] {
		c := rune(units[0])
		if len(units) > 1 && utf16.DecodeRune(c, rune(units[1])) != '\uFFFD' {
			c, units = utf16.DecodeRune(c, rune(units[1])), units[1:]
		}
		switch {
		case !utf16.IsSurrogate(c):
			b = append(b, string(c)...)
		case escaped:
			g.lone, b = append(g.lone, len(b)), fmt.Appendf(b, "u%04X", c)
		default:
			g.lone, b = append(g.lone, len(b)), fmt.Appendf(b, `\u%04X`, c)
		}
		escaped = c == '\\' && !escaped
	}
	g.code = string(b)
}

// compile must be called as peek.CompileHere is. It also gives the hidden variables that the code needs.
func (g *generated) compile(vm *goja.Runtime) (*Unit, *ast.ParameterList, *SyntaxError) {
	src := &source{all: g.code, lines: sync.OnceValue(func() *lineIndex { return indexLines(g.code) })}
	src.body = text{g.code, func(offset int) int { return max(offset, nowhere) }}
	l := &linker{compiler: &compiler{Options: Options{Name: g.name}, source: src}}
	unit, f := g.link(vm, l)
	if f != nil {
		line, column := src.lines().position(min(max(f.offset, 0), len(g.code)))
		return nil, nil, &SyntaxError{Message: shorten(f.message, maxMessage), Line: line, Column: column}
	}
	return unit, l.Parameters(outside), nil
}

func (g *generated) link(vm *goja.Runtime, l *linker) (_ *Unit, f *failure) {
	defer survive(&f)
	if f := g.parse(l); f != nil {
		return nil, f
	}
	if g.brace > 0 {
		if f := g.isolateFunction(l); f != nil {
			return nil, f
		}
	}
	body, around := l.wrapper.Body, surroundings(peek.Scopes(vm))
	strict := g.strict || syntax.IsStrict(body)
	around.readImports(l.wrapper)
	needs := repair.RewriteGenerated(l.wrapper, strict, around, &l.Hidden)
	if r := needs.Refusal; r != nil {
		return nil, &failure{r.Message, l.text.origin(int(r.At) - 1)}
	}
	if f := around.adapt(l, strict); f != nil {
		return nil, f
	}
	tree := &ast.Program{Body: body.List, DeclarationList: l.wrapper.DeclarationList, File: l.program.File}
	program, err := peek.CompileHere(vm, tree, strict, around.function() < 0)
	if err != nil {
		return nil, engineFailure(l.text, err)
	}
	unit := l.unit(program)
	unit.needs = needs
	return unit, nil
}

// parse sets l.parsed, with the code as the body of the wrapper.
func (g *generated) parse(l *linker) (f *failure) {
	t, scanned := l.source.body, sync.OnceValue(func() *scan { return scanText(l.source.body) })
	for _, offset := range g.lone {
		s := scanned()
		if i := sort.Search(len(s.list), func(i int) bool { return s.to(i) > offset }); s.from(i) <= offset && s.kind(i) != kindString {
			return &failure{"In code made from a string, a lone surrogate is supported only between quotes or in a comment", offset}
		}
	}
	var operators []edit
	if strings.Contains(g.code, "import") {
		l.marks = newMarkers(g.code)
		operators = scanned().importOperators(l.marks)
	}
	if l.parsed, f = parse(g.name, t.edit(operators...)); f != nil {
		s := scanned()
		if i := sort.Search(len(s.list), func(i int) bool { return s.to(i) > f.offset }); s.is(i-1) == "using" && s.kind(i) == kindWord {
			f.message = "In code made from a string, using declarations are not supported"
		}
		return f
	}
	l.wrapper = &ast.FunctionLiteral{Body: syntax.Block(outside, l.program.Body...), DeclarationList: l.program.DeclarationList}
	if l.operators = len(operators); l.operators == 0 {
		return nil
	}
	l.top = &l.wrapper.Body.List
	if f := l.unmark(); f != nil {
		return f
	}
	if other := slices.Concat(l.metas, l.phases); len(other) > 0 {
		return &failure{"Code made from a string cannot use import.meta, import.source or import.defer", l.text.origin(int(other[0].Idx0()) - 1)}
	}
	for _, call := range l.dynamics {
		call.Callee = l.Hook("importDynamic", call.Callee.Idx0()).Callee
	}
	return nil
}

// isolateFunction refuses parameters or a body that reach beyond their own part of the text.
func (g *generated) isolateFunction(l *linker) *failure {
	list := l.wrapper.Body.List
	function, _ := syntax.Expression(list[0]).(*ast.FunctionLiteral)
	if len(list) > 1 || function == nil || int(function.Body.RightBrace) != len(l.text.code)-1 {
		return &failure{"The parameters or the body end the function early", g.brace}
	}
	if l.text.origin(int(function.Body.LeftBrace)-1) != g.brace {
		return &failure{"Arg string terminates parameters early", g.brace}
	}
	// It is called anonymous, but has no variable of that name: {anonymous: function () {}}.anonymous.
	at, key := function.Function, syntax.String("anonymous", function.Function)
	function.Name = nil
	holder := &ast.ObjectLiteral{LeftBrace: at, RightBrace: at, Value: []ast.Property{&ast.PropertyKeyed{Key: key, Kind: ast.PropertyKindValue, Value: function}}}
	list[0] = syntax.Statement(syntax.Index(holder, key, at))
	return nil
}
