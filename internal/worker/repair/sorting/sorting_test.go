package sorting

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

func evaluate(t *testing.T, vm *goja.Runtime, code string) string {
	t.Helper()
	v, err := realmtest.Run(vm, "try { JSON.stringify(eval_()) } catch (e) { e.name ?? e }; function eval_() {"+code+"}")
	if err != nil {
		t.Fatal(err)
	}
	return v.String()
}

func ours() *goja.Runtime { return realm.New(realm.NewCatalog(Library)).VM }

func TestAgreesWithTheEngine(t *testing.T) {
	const generate = `let seed = 1; const random = n => (seed = seed * 48271 %% 2147483647) %% n;
		return [0, 1, 2, 7, 47, 48, 63, 64, 65, 300].map(n => {
			const list = Array.from({length: n}, (_, i) => (%s));
			return [list.toSorted(%[2]s), list.sort(%[2]s), list.sort(%[2]s), list.reverse().sort(%[2]s)];
		})`
	for item, comparators := range map[string][]string{
		`random(200) - 50`: {``, `(a, b) => a - b`, `function (a, b) { return b - a }`, `(a, b) => (a & 7) - (b & 7)`},
		`[undefined, null, true, "é", "z", "😀", "\uffff", 10, 9.5, [2, 1], {}][random(11)]`: {``, `undefined`},
		`{i, x: random(5), p: {y: [Infinity, -Infinity, 0.5][random(3)]}, s: String(random(9))}`: {
			`(a, b) => a.x - b.x`, `(a, b) => b.p.y - a.p.y || a.x - b.x`, `(a, b) => a.s - b.s`, `(a, b) => a.none - b.none`, `(a, b) => a.x - a.x`,
			`(a, b) => a.s < b.s ? -1 : a.s > b.s ? 1 : 0`, `((k, a, b) => a[k] - b[k]).bind(null, "x")`, `new Proxy((a, b) => a.x - b.x, {})`,
		},
		`[i, random(9)]`:                    {`(a, b) => b[1] - a[1]`, `(a, b) => a[2] - b[2]`, `([, a], [, b]) => a - b`},
		`random(9) ? random(9) : undefined`: {`(a, b) => b - a`},
	} {
		for _, comparator := range comparators {
			code := fmt.Sprintf(generate, item, comparator)
			if got, want := evaluate(t, ours(), code), evaluate(t, goja.New(), code); got != want || !strings.HasPrefix(got, "[") {
				t.Errorf("%s by %s:\n%.300s\nthe engine gives\n%.300s", item, comparator, got, want)
			}
		}
	}
}

// The values are Node's.
func TestEdges(t *testing.T) {
	for code, want := range map[string]string{
		`return [3, 1, 2].sort(() => -0)`:                                       `[3,1,2]`,
		`return [3, 1, 2].sort((a, b) => a > b)`:                                `[3,1,2]`,
		`return [3, 1, 2].sort(() => -1)`:                                       `[2,1,3]`,
		`return [3, 1, 2].sort((a, b) => String(a - b))`:                        `[1,2,3]`,
		`return Object.keys([3, , undefined, 1].sort())`:                        `["0","1","2"]`,
		`return [].sort.call({0: "b", 1: "a", length: 2})`:                      `{"0":"a","1":"b","length":2}`,
		`const a = [2, 1]; try { a.sort(() => { throw 1 }) } catch {} return a`: `[2,1]`,
		`const a = [2, 3, 1]; return a.sort((x, y) => (a.length = 0, x - y))`:   `[1,2,3]`,
		`const a = [2, 1]; return a.sort((x, y) => (Object.freeze(a), x - y))`:  `TypeError`,
		`return [2n, 1n].sort((a, b) => a - b)`:                                 `TypeError`,
		`return [Symbol(), Symbol()].sort()`:                                    `TypeError`,
		`return [].sort(null)`:                                                  `TypeError`,
		`return [1, 2].sort(class {})`:                                          `TypeError`,
		`let n = 0; Array.from({length: 99}, () => ({get x() { return ++n, 1 }})).sort((a, b) => a.x - b.x); return n > 99`: `true`,
		`return Array.from({length: 99}, (_, i) => i).sort(async (a, b) => b - a)[0]`:                                       `0`,
	} {
		if got := evaluate(t, ours(), code); got != want {
			t.Errorf("%s\ngave %s, want %s", code, got, want)
		}
	}
}

func TestReadComparator(t *testing.T) {
	for source, want := range map[string]int{
		`(a, b) => a - b`: 1, `function f(x, y) { return y.a[0] - x.a[0] || x.b - y.b }`: 2,
		`(a, b) => a.x - b.y`: 0, `(a, b) => a.x - c.x`: 0, `(a, b) => a.x - b.x || f()`: 0, `(a, b) => a[k] - b[k]`: 0,
		`(a, b) => { f(); return a - b }`: 0, `function (a, a) { return a - a }`: 0, `function* (a, b) { return a - b }`: 0,
		`(a, b = 1) => a - b`: 0, `function () { [native code] }`: 0,
	} {
		if got := readComparator(source); len(got) != want {
			t.Errorf("%s gave %v", source, got)
		}
	}
}
