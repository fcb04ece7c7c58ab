package compile

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja/ast"
	"github.com/evanw/esbuild/pkg/api"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// A lowering is one way of putting a script through esbuild.
type lowering struct {
	// bare is set for a script with namespaces, which esbuild accepts only at
	// the top level. Any other goes in its wrapper, where await and return mix.
	bare     bool
	marked   bool // the last statement bears the value marker
	lastFrom int  // where the last statement starts in the caller's source; nowhere if it is a declaration
	// typed reports whether the file has anything that JavaScript lacks.
	typed func() bool
}

// isLast reports whether s, the last statement of esbuild's output, comes from
// the last statement of the source, rather than from lowering or from before a type.
func (l *lowering) isLast(t text, s ast.Statement) bool {
	return l.lastFrom != nowhere && t.origin(int(s.Idx0())-1) >= l.lastFrom
}

func (c *compiler) compileLowered(s *scan) (*Unit, *failure) {
	// A stray brace would close the wrapper; without one, esbuild says what is wrong.
	l := lowering{bare: s.hasNamespace() || s.stray >= 0, lastFrom: nowhere}
	start, kind := s.lastStatement()
	if start >= 0 && kind != bodyDeclaration {
		l.lastFrom = s.origin(s.from(start))
	}
	if start >= 0 && kind == expressionStatement && !strings.HasPrefix(s.is(start), c.marks.prefix) {
		// esbuild drops a statement that it can fold to a constant, such as an
		// enum's member. If the marker is in the way, the script goes without.
		marked := l
		marked.marked = true
		if unit, f := c.lowerAndLink(s.edit(insert(s.from(start), " "+c.marks.value+",")), &marked); f == nil {
			return unit, nil
		}
		l.lastFrom = 0 // the expression starts earlier than it seemed to
	}
	return c.lowerAndLink(s.text, &l)
}

func (c *compiler) lowerAndLink(t text, l *lowering) (*Unit, *failure) {
	head, tail := c.marks.wrapper+"(async function(){"+c.directive()+"\n", "\n},"+c.marks.wrapper+");\n"
	if !l.bare {
		t = t.wrap(head, tail)
	}
	t, f := c.transform(t, l)
	if f != nil {
		return nil, f
	}
	if l.bare {
		t = t.wrap(head, tail)
	}
	var operators []edit
	if strings.Contains(t.code, "import") {
		operators = scanText(t).importOperators(c.marks)
		t = t.edit(operators...)
	}
	p, f := parse(c.Name, t)
	if f != nil {
		return nil, f
	}
	p.operators, p.lowered = len(operators), l
	if !c.separateHelpers(p) {
		return nil, &failure{`Unexpected "}"`, nowhere}
	}
	return c.link(p)
}

// separateHelpers finds the wrapper among esbuild's helpers. It reports false
// if the source broke out of the wrapper: the call that it then closes early
// cannot end with the marker.
func (c *compiler) separateHelpers(p *parsed) bool {
	for _, s := range p.program.Body {
		if _, ok := s.(*ast.VariableStatement); ok {
			p.prelude = append(p.prelude, s)
			continue
		}
		call, ok := syntax.Expression(s).(*ast.CallExpression)
		if !ok || p.wrapper != nil || len(call.ArgumentList) != 2 ||
			!syntax.IsName(call.Callee, c.marks.wrapper) || !syntax.IsName(call.ArgumentList[1], c.marks.wrapper) {
			return false
		}
		if p.wrapper, ok = call.ArgumentList[0].(*ast.FunctionLiteral); !ok {
			return false
		}
	}
	p.vars = p.program.DeclarationList
	if p.wrapper != nil && p.lowered.bare {
		liftHelpers(p)
	}
	return p.wrapper != nil
}

// liftHelpers moves esbuild's helpers out of the wrapper, beyond the reach of
// the script's own declarations of Object or Promise.
func liftHelpers(p *parsed) {
	var helpers []ast.Statement
	lifted := map[*ast.Binding]bool{}
	p.wrapper.Body.List = slices.DeleteFunc(p.wrapper.Body.List, func(s ast.Statement) bool {
		if !strings.HasPrefix(declaredName(s), "__") || p.text.origin(int(s.Idx0())-1) != nowhere {
			return false
		}
		helpers, lifted[s.(*ast.VariableStatement).List[0]] = append(helpers, s), true
		return true
	})
	p.prelude = append(helpers, p.prelude...)
	p.wrapper.DeclarationList = slices.DeleteFunc(p.wrapper.DeclarationList, func(d *ast.VariableDeclaration) bool {
		if len(d.List) == 0 || !lifted[d.List[0]] {
			return false
		}
		p.vars = append(p.vars, d)
		return true
	})
}

// declaredName gives x for a statement that starts "var x".
func declaredName(s ast.Statement) string {
	if v, ok := s.(*ast.VariableStatement); ok && len(v.List) > 0 {
		if id, ok := v.List[0].Target.(*ast.Identifier); ok {
			return string(id.Name)
		}
	}
	return ""
}

// topLevel finds the script's own statements. If it has a top-level using
// declaration, esbuild has moved them into a try statement.
func topLevel(wrapper *ast.FunctionLiteral) *[]ast.Statement {
	list := wrapper.Body.List
	if len(list) == 0 {
		return &wrapper.Body.List
	}
	try, ok := list[len(list)-1].(*ast.TryStatement)
	if !ok || try.Finally == nil || len(try.Finally.List) == 0 {
		return &wrapper.Body.List
	}
	first := syntax.Expression(try.Finally.List[0])
	if v, ok := try.Finally.List[0].(*ast.VariableStatement); ok {
		first = v.List[0].Initializer
	}
	if call, ok := first.(*ast.CallExpression); ok && syntax.IsName(call.Callee, "__callDispose") {
		return &try.Body.List
	}
	return &wrapper.Body.List
}

func transformOptions() api.TransformOptions {
	return api.TransformOptions{
		Loader:         api.LoaderTS,
		Target:         api.ESNext,
		Platform:       api.PlatformNeutral,
		Charset:        api.CharsetUTF8,
		KeepNames:      true,
		TreeShaking:    api.TreeShakingFalse,
		LegalComments:  api.LegalCommentsNone,
		LogLevel:       api.LogLevelSilent,
		Sourcemap:      api.SourceMapExternal,
		SourcesContent: api.SourcesContentExclude,
		Supported:      map[string]bool{"decorators": false, "using": false},
	}
}

func transformFailure(t text, e api.Message) *failure {
	return &failure{e.Text, t.origin(errorOffset(indexLines(t.code), e))}
}

// transform runs esbuild: once, unless its errors show that the script needs another dialect.
func (c *compiler) transform(t text, l *lowering) (text, *failure) {
	options := transformOptions()
	// esbuild would follow a sourceMappingURL comment, and report positions in another file.
	t = withoutSourceMapComments(t)
	asJavaScript := options
	asJavaScript.Loader = api.LoaderJS
	if c.plain || c.Language == JavaScript {
		if result := api.Transform(t.code, asJavaScript); len(result.Errors) == 0 {
			l.typed = func() bool { return false }
			return mappedText(string(result.Code), result.Map, t), nil
		}
	}
	dialect := c.Dialect
	options.TsconfigRaw = dialect.forEsbuild()
	result := api.Transform(t.code, options)
	l.typed = sync.OnceValue(func() bool {
		other := api.Transform(t.code, asJavaScript)
		return len(other.Errors) > 0 || len(c.body.typeArguments()) > 0 && !bytes.Equal(other.Code, result.Code)
	})
	var returns []edit
	if len(result.Errors) > 0 {
		lines := indexLines(t.code)
		for _, e := range result.Errors {
			if strings.HasPrefix(e.Text, "Parameter decorators only work") {
				dialect.legacyDecorators = true
			} else if strings.HasPrefix(e.Text, "Top-level return cannot") {
				returns = append(returns, c.disguiseReturn(t.code, errorOffset(lines, e)))
			}
		}
		if len(returns) > 0 || dialect != c.Dialect {
			t, options.TsconfigRaw = t.edit(returns...), dialect.forEsbuild()
			result = api.Transform(t.code, options)
		}
	}
	if len(result.Errors) > 0 {
		return text{}, transformFailure(t, result.Errors[0])
	}
	out := mappedText(string(result.Code), result.Map, t)
	if len(returns) > 0 {
		out = out.edit(replaceAll(out.code, "throw "+c.marks.returned, "return void 0")...)
	}
	return out, nil
}

// disguiseReturn turns the return at offset into a throw that can be found again.
func (c *compiler) disguiseReturn(code string, offset int) edit {
	e := edit{offset, offset + len("return"), "throw " + c.marks.returned + ","}
	switch next, newline := skipBlank(code, e.to); {
	case next < len(code) && code[next] == ';':
		e.with = "throw " + c.marks.returned
	case newline || next == len(code) || code[next] == '}':
		e.with = "throw " + c.marks.returned + ";"
	}
	return e
}

func replaceAll(code, old, with string) []edit {
	var edits []edit
	for from := 0; ; from += len(old) {
		n := strings.Index(code[from:], old)
		if n < 0 {
			return edits
		}
		from += n
		edits = append(edits, edit{from, from + len(old), with})
	}
}

func errorOffset(lines *lineIndex, e api.Message) int {
	if e.Location == nil {
		return nowhere
	}
	return lines.atByte(e.Location.Line-1, e.Location.Column)
}
