package analyze

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja/file"
	"github.com/google/go-cmp/cmp"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
)

var setting = Setting{Find: func(name string, _ How) (string, bool) { return "", available(name) }}

func available(name string) bool {
	name = strings.TrimPrefix(name, "node:")
	return name == "fs" || name == "path" || name == "process" || strings.HasPrefix(name, "ok")
}

func inspect(t testing.TB, source string, f func(compile.Tree)) {
	t.Helper()
	if _, err := compile.File(source, compile.Options{Inspect: f}); err != nil {
		t.Fatalf("%.200s: %v", source, err)
	}
}

func analyse(t *testing.T, source string) (a *wire.Analysis) {
	t.Helper()
	inspect(t, source, func(tree compile.Tree) { a = Script(tree, setting) })
	return a
}

func summary(findings []wire.Finding) (lines []string) {
	for _, f := range findings {
		if f.Severity == wire.Warning {
			f.Rule += "?"
		}
		lines = append(lines, fmt.Sprintf("%d:%d %s", f.Line, f.Column, f.Rule))
	}
	return lines
}

// unmark splits a line of findings.txt into a script and its findings.
func unmark(marked string) (source string, want []string) {
	marked = strings.ReplaceAll(marked, "⏎", "\n")
	for {
		before, after, found := strings.Cut(marked, "«")
		source += before
		if !found {
			return source, want
		}
		var rule string
		rule, marked, _ = strings.Cut(after, "»")
		lastLine := source[strings.LastIndex(source, "\n")+1:]
		column := len(utf16.Encode([]rune(lastLine))) + 1
		want = append(want, fmt.Sprintf("%d:%d %s", strings.Count(source, "\n")+1, column, rule))
	}
}

func TestFindings(t *testing.T) {
	table, err := os.ReadFile("testdata/findings.txt")
	if err != nil {
		t.Fatal(err)
	}
	for i, line := range strings.Split(string(table), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		t.Run(fmt.Sprint("line ", i+1), func(t *testing.T) {
			source, want := unmark(line)
			findings := analyse(t, source).Findings
			if got := summary(findings); !slices.Equal(got, want) {
				t.Errorf("%s\n got %q\nwant %q", source, got, want)
			}
			for _, f := range findings {
				if f.Hint == "" || f.Message == "" || strings.Contains(f.Message, "%") {
					t.Errorf("badly worded: %+v", f)
				}
			}
		})
	}
}

func TestEveryRuleIsKnownAndDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/validator.md")
	if err != nil {
		t.Fatal(err)
	}
	ids := map[string]bool{}
	for _, p := range problems {
		ids[p.rule] = true
		if !wire.IsRule(p.rule) || !strings.Contains(string(page), "| `"+p.rule+"` |") {
			t.Errorf("%q is missing from wire.IsRule or from the docs", p.rule)
		}
	}
	if len(ids) != ruleCount {
		t.Errorf("ruleCount is %d, but there are %d rules", ruleCount, len(ids))
	}
	if wire.IsRule("") || wire.IsRule("Eval") {
		t.Error("IsRule accepts what is not a rule")
	}
}

func TestImportsAreListedOnceInOrder(t *testing.T) {
	for source, want := range map[string][]string{
		`require("path"); require("net"); require("path"); require(input)`:                {"path", "net"},
		`require("ok1"); import a from "ok2"; await import("ok3"); import "ok4"; a()`:     {"ok1", "ok2", "ok3", "ok4"},
		`require("ok1"); import a from "ok2"; import b from "ok1"; a(b); import(input.x)`: {"ok1", "ok2"},
		`const require = String; require("fs")`:                                           nil,
	} {
		if diff := cmp.Diff(want, analyse(t, source).Imports); diff != "" {
			t.Errorf("%s\n%s", source, diff)
		}
	}
}

func TestMissingModuleNamesTheNextStep(t *testing.T) {
	for name, hint := range map[string]string{
		"node:child_process": "cannot start programs",
		"http":               "fetch",
		"dns/promises":       "fetch",
		"https://a.test/x":   "URL",
		"./lib.js":           "Project",
		"lodash":             "Config.Packages",
	} {
		got := analyse(t, fmt.Sprintf("\nimport x from %q; x()", name)).Findings
		if len(got) != 1 || got[0].Severity != wire.Error || got[0].Line != 2 ||
			!strings.Contains(got[0].Message, name) || !strings.Contains(got[0].Hint, hint) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestNamesAreClippedAndStayOnOneLine(t *testing.T) {
	a := analyse(t, `require("ok\n`+strings.Repeat("é", 1000)+`")`)
	if len(a.Imports) != 1 || len(a.Imports[0]) > wire.MaxName || !utf8.ValidString(a.Imports[0]) {
		t.Errorf("imports: %q", a.Imports)
	}
	if len(a.Findings) != 1 || len(a.Findings[0].Message) > 2*wire.MaxName || strings.Contains(a.Findings[0].Message, "\n") {
		t.Errorf("findings: %+v", a.Findings)
	}
}

func TestFloodHidesNoRuleAndNoError(t *testing.T) {
	source := strings.Repeat("({__proto__: a}); for (;;) f(); try { require('x') } catch {}\n", 300)
	source += strings.Repeat("eval(a); Function(a); a.__proto__; Map.prototype.a = 1; a.__defineGetter__();"+
		"import(a); require('net'); process.binding(); new WebSocket; for (;;);\n", 300)
	for i := range wire.MaxImports {
		source += fmt.Sprintf("require('ok%d');", i)
	}
	a := analyse(t, source)
	if len(a.Findings) > wire.MaxFindings || len(a.Imports) != wire.MaxImports {
		t.Errorf("%d findings and %d imports", len(a.Findings), len(a.Imports))
	}
	refused := map[string]bool{}
	for _, f := range a.Findings {
		if f.Severity == wire.Error {
			refused[f.Rule] = true
		}
	}
	if len(refused) != ruleCount {
		t.Errorf("errors only from %v", refused)
	}
	if last := a.Findings[len(a.Findings)-1]; !strings.Contains(last.Message, "more than 1024") {
		t.Errorf("the last finding is %+v", last)
	}
}

func TestPositionIsAskedOnlyForFindings(t *testing.T) {
	for source, want := range map[string]int{`require("fs"); while (input) f()`: 0, `eval(input)`: 1} {
		inspect(t, source, func(tree compile.Tree) {
			asked := 0
			tree.Position = func(file.Idx) (int, int) { asked++; return 0, 0 }
			if a := Script(tree, setting); asked != want || len(a.Findings) != 0 {
				t.Errorf("%s: asked %d times, found %+v in code with no position", source, asked, a.Findings)
			}
		})
	}
}

func TestDoublingConstantsStaySmall(t *testing.T) {
	source := `const s0 = "ok";`
	for i := range 100 {
		source += fmt.Sprintf("const s%d = s%d + s%[2]d;", i+1, i)
	}
	if a := analyse(t, source+"require(s100)"); len(a.Findings) != 1 || len(a.Imports[0]) != wire.MaxName {
		t.Errorf("%+v", a)
	}
}

// BenchmarkScript analyses 100 KiB scripts that are already parsed.
func BenchmarkScript(b *testing.B) {
	fill := func(open, middle, end string) string {
		n := (100<<10 - len(middle)) / len(open+end)
		return strings.Repeat(open, n) + middle + strings.Repeat(end, n)
	}
	nest := func(open, middle, end string) string {
		return fill(strings.Repeat(open, 400)+middle+strings.Repeat(end, 400), "", "")
	}
	for _, c := range []struct{ name, source string }{
		{"ordinary", fill(`{
  const totals = new Map();
  function add(order, {rate = 1} = {}) {
    for (const item of order.items) {
      if (item.kind === "refund") continue;
      totals.set(item.sku, (totals.get(item.sku) ?? 0) + item.price * rate);
    }
  }
  input.orders.filter((o) => o.paid).forEach((o) => add(o));
  console.log("total: " + [...totals.values()].reduce((a, b) => a + b, 0).toFixed(2));
}
`, "", "")},
		{"loops", nest("while(1){", "break", "}")},
		{"scopes", nest("{let a=b;", "", "}")},
		{"functions", nest("function f(a){b;", "", "}")},
		{"members", nest("a.b().", "c;", "")},
		{"findings", fill("eval(a);", "", "")},
	} {
		b.Run(c.name, func(b *testing.B) {
			inspect(b, c.source, func(tree compile.Tree) {
				b.ReportAllocs()
				for b.Loop() {
					Script(tree, setting)
				}
			})
		})
	}
}
