package syntax

import (
	goast "go/ast"
	goparser "go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
)

// everyNode holds each type of node, with and without its optional parts.
const everyNode = `
var a = 1, b;
let [c, , d = 2, ...e] = [null, , true, ...f], {g, h = 3, [i]: j = 4, ...k} = {l, m: /x/, ...n, o() {}};
for (var p = 0; p < 1; p++) continue;
for (let q; ; ) break;
for (r; ; );
for (;;) debugger;
for (var s in t);
for (const u of v);
for (w.x of y);
label: while (a) do break label; while (b);
if (a) b; else c;
if (a) b;
switch (a) { case b: c; default: d }
try { throw a } catch (e) { b } finally { c }
try {} catch {}
try {} finally {}
with (a) b = c ? d[e] : (f, "g");
async function* one(a, b = 1, ...c) { yield; yield await a; new.target; return; }
(function () { return a?.b?.(c) }), (a) => b, () => {}, new A(b), new A, class {};
class B extends A { #a = 1; b; static { c } [d]() { super.e(this.#a, #a in f) } }
` + "tag`a${b}c`; `${d}`"

func parse(t *testing.T, source string) *ast.Program {
	t.Helper()
	program, err := parser.ParseFile(nil, "", source, 0, parser.WithDisableSourceMaps)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// reflectively lists the nodes under v, less the fields that Walk leaves out.
func reflectively(v reflect.Value, nodes *[]ast.Node) {
	switch v.Kind() {
	case reflect.Interface, reflect.Pointer:
		if !v.IsNil() {
			reflectively(v.Elem(), nodes)
		}
	case reflect.Slice:
		for i := range v.Len() {
			reflectively(v.Index(i), nodes)
		}
	case reflect.Struct:
		if n, ok := v.Addr().Interface().(ast.Node); ok {
			*nodes = append(*nodes, n)
		}
		for i := range v.NumField() {
			switch v.Type().Field(i).Name {
			case "DeclarationList", "File", "Identifier", "Label", "Meta", "Property":
			default:
				reflectively(v.Field(i), nodes)
			}
		}
	}
}

func TestWalkAgreesWithReflection(t *testing.T) {
	program := parse(t, everyNode)
	var want []ast.Node
	reflectively(reflect.ValueOf(program), &want)
	visits := map[ast.Node]int{}
	Walk(program, func(n ast.Node) bool {
		visits[n]++
		return true
	})
	for _, n := range want {
		if visits[n] != 1 {
			t.Errorf("%T at %d was visited %d times", n, n.Idx0(), visits[n])
		}
		delete(visits, n)
	}
	for n := range visits {
		t.Errorf("visited %#v, which is not on the tree", n)
	}
}

// Reflection cannot list a package's types, so this reads goja's source.
func TestSampleHoldsEveryNodeType(t *testing.T) {
	dir, err := exec.Command("go", "list", "-f", "{{.Dir}}", "github.com/dop251/goja/ast").Output()
	if err != nil {
		t.Skipf("goja's source was not found: %v", err)
	}
	files, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "*.go"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no source in %s: %v", dir, err)
	}
	// These come only from a failed parse, or in a DeclarationList.
	seen := map[string]bool{"BadExpression": true, "BadStatement": true, "VariableDeclaration": true}
	Walk(parse(t, everyNode), func(n ast.Node) bool {
		seen[reflect.TypeOf(n).Elem().Name()] = true
		return true
	})
	for _, name := range files {
		file, err := goparser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		goast.Inspect(file, func(n goast.Node) bool {
			if spec, ok := n.(*goast.TypeSpec); ok {
				if _, ok := spec.Type.(*goast.StructType); ok && !seen[spec.Name.Name] {
					t.Errorf("ast.%s is new: add it to Walk and to everyNode", spec.Name.Name)
				}
			}
			return true
		})
	}
}

func TestWalkOrdersSkipsAndFollowsRewrites(t *testing.T) {
	var got []string
	Walk(parse(t, "x: a.name(b, `${c}`, {key: d, e}, () => skipped, -replaced)"), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Identifier:
			got = append(got, n.Name.String())
		case *ast.UnaryExpression:
			n.Operand = &ast.Identifier{Name: "f"}
		case *ast.ArrowFunctionLiteral:
			return false
		}
		return true
	})
	if want := strings.Fields("a b c d e f"); !slices.Equal(got, want) {
		t.Errorf("visited %v, want %v", got, want)
	}
}
