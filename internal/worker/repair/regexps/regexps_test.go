package regexps

import (
	"fmt"
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

func TestNothingIsMadeWithoutAPattern(t *testing.T) {
	r := realm.New(realm.NewCatalog(Library))
	if _, err := realmtest.Run(r.VM, `"a,b".repeat(100).split(",").join().replace("a", "b")`); err != nil {
		t.Fatal(err)
	}
	if realm.State[world](r).constructor != nil {
		t.Error("RegExp was made")
	}
}

func TestRecentPatternsAreSharedAndBounded(t *testing.T) {
	r := realm.New(realm.NewCatalog(Library))
	v, err := realmtest.Run(r.VM, `for (let i = 0; i < 20000; i++) RegExp("a" + i); [RegExp("é+"), RegExp("é" + "+")]`)
	if err != nil {
		t.Fatal(err)
	}
	if pair := v.ToObject(r.VM); patternOf(pair.Get("0")) != patternOf(pair.Get("1")) {
		t.Error("one pattern was compiled twice")
	}
	if kept := len(worldOf(r).recent); kept > 10000 {
		t.Errorf("%d patterns are kept", kept)
	}
}

// BenchmarkBesideGoja runs each job on our RegExp and on goja's, which is regexp2.
func BenchmarkBesideGoja(b *testing.B) {
	const setup = `let n = 0
		const line = "2026-01-05 INFO user7@example.com took 12ms", log = (line + "\n").repeat(200), wide = log + "é"
		const fields = RegExp("^(\\S+) (\\w+) (\\S+) took (\\d+)ms$"), digits = RegExp("\\d+", "g"), gap = RegExp("\\s+")
		const mail = RegExp("[\\w.]+@[\\w.]+\\.com", "gi"), word = RegExp("\\w+", "g");`
	for _, job := range []struct{ name, code string }{
		{"compile", `RegExp("^(\\d{4})-([a-z]+|x" + n++ + ")$").test(line)`},
		{"compile-folded", `RegExp("^\\S+@\\S+" + n++, "i").test(line)`},
		{"exec", `fields.exec(line)`},
		{"replace", `log.replace(digits, "#")`},
		{"split", `log.split(gap)`},
		{"match", `log.match(mail)`},
		{"loop", `while (word.exec(wide));`},
	} {
		for i, name := range []string{"ours", "goja"} {
			b.Run(job.name+"/"+name, func(b *testing.B) {
				vm := []*goja.Runtime{realm.New(realm.NewCatalog(Library)).VM, goja.New()}[i]
				v, err := realmtest.Run(vm, fmt.Sprintf("%s () => { %s }", setup, job.code))
				if err != nil {
					b.Fatal(err)
				}
				run, _ := goja.AssertFunction(v)
				for b.Loop() {
					if _, err := run(goja.Undefined()); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
