package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// A Dialect is what a tsconfig.json changes in the meaning of TypeScript.
type Dialect struct {
	legacyDecorators bool
	assignsFields    bool // a field is an assignment in the constructor, and nothing if it has no value
	keepsImports     bool // an unused import runs
	strict           bool
}

func (d Dialect) forEsbuild() string {
	if !d.legacyDecorators && !d.assignsFields {
		return ""
	}
	return fmt.Sprintf(`{"compilerOptions":{"experimentalDecorators":%t,"useDefineForClassFields":%t}}`, d.legacyDecorators, !d.assignsFields)
}

// CompilerOptions are those of a tsconfig.json that are a string or a boolean, as text.
type CompilerOptions map[string]string

// Dialect applies tsc's defaults, except that the default target is the latest.
func (o CompilerOptions) Dialect() Dialect {
	old := slices.Contains([]string{"es3", "es5", "es6", "es2015", "es2016", "es2017", "es2018", "es2019", "es2020", "es2021"}, strings.ToLower(o["target"]))
	return Dialect{
		legacyDecorators: o["experimentalDecorators"] == "true",
		assignsFields:    o["useDefineForClassFields"] == "false" || old && o["useDefineForClassFields"] != "true",
		keepsImports:     o["verbatimModuleSyntax"] == "true",
		strict:           cmp.Or(o["alwaysStrict"], o["strict"]) == "true",
	}
}

// ReadTSConfig gives the options of a tsconfig.json, and the names of those that it extends.
// Such a file may have comments and trailing commas, so it is read as JavaScript, and not run.
// The error is always a *SyntaxError.
func ReadTSConfig(source string) (options CompilerOptions, bases []string, err error) {
	src := newSource(source)
	if len(scanText(src.body).list) == 0 {
		return nil, nil, nil
	}
	p, f := parse("", src.body.wrap("(", "\n)"))
	var config *ast.ObjectLiteral
	if f == nil && len(p.program.Body) == 1 {
		config, _ = syntax.Expression(p.program.Body[0]).(*ast.ObjectLiteral)
	}
	if config == nil {
		f = cmp.Or(f, &failure{message: "It is not a JSON object"})
		e := &SyntaxError{Message: f.message}
		if f.offset == nowhere {
			f.offset = len(src.all)
		}
		e.Line, e.Column = src.lines().position(f.offset)
		return nil, nil, e
	}
	fields, options := fieldsOf(config), CompilerOptions{}
	for name, value := range fieldsOf(fields["compilerOptions"]) {
		if options[name] = syntax.Text(value); options[name] == "" {
			if flag, ok := value.(*ast.BooleanLiteral); ok {
				options[name] = flag.Literal
			}
		}
	}
	extends := []ast.Expression{fields["extends"]}
	if list, ok := fields["extends"].(*ast.ArrayLiteral); ok {
		extends = list.Value
	}
	for _, e := range extends {
		if name := syntax.Text(e); name != "" {
			bases = append(bases, name)
		}
	}
	return options, bases, nil
}

func fieldsOf(e ast.Expression) map[string]ast.Expression {
	fields := map[string]ast.Expression{}
	if object, ok := e.(*ast.ObjectLiteral); ok {
		for _, property := range object.Value {
			if keyed, ok := property.(*ast.PropertyKeyed); ok {
				fields[syntax.Text(keyed.Key)] = keyed.Value
			}
		}
	}
	return fields
}
