package assert

import (
	"strconv"
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

func TestShuffledCollectionsCostLinearReads(t *testing.T) {
	const size = 300
	for _, mode := range []string{"strict", "loose", "partial"} {
		r := realm.New(realm.NewCatalog(Library))
		r.Put(r.VM.GlobalObject(), "isEqual", r.Library("assert").Get("isEqual"))
		reads, err := realmtest.Run(r.VM, `
			let reads = 0;
			const rows = () => Array.from({ length: `+strconv.Itoa(size)+` }, (_, i) => ({ get id() { reads++; return i; } }));
			const mode = "`+mode+`", map = (list) => new Map(list.map((row) => [row, 1]));
			isEqual(new Set(rows()), new Set(rows().reverse()), mode) && isEqual(map(rows()), map(rows().reverse()), mode) ? reads : 0`)
		if err != nil {
			t.Fatal(err)
		}
		if n := reads.ToInteger(); n == 0 || n > 20*size {
			t.Errorf("%s: %d reads for %d items (0 means unequal)", mode, n, size)
		}
	}
}

func TestLooseNullMatchesOnlyNullish(t *testing.T) {
	r := realm.New(realm.NewCatalog(Library))
	r.Put(r.VM.GlobalObject(), "isEqual", r.Library("assert").Get("isEqual"))
	v, err := realmtest.Run(r.VM, `isEqual([undefined], [null], "loose") && !isEqual(["text"], [null], "loose")`)
	if err != nil || !v.ToBoolean() {
		t.Errorf("got %v, %v", v, err)
	}
}

func FuzzEdits(f *testing.F) {
	f.Add("a\nb\nc", "b\nd")
	f.Add("", "a\n\n")
	f.Add("s\n"+strings.Repeat("a\n", maxEdits)+"e", "s\n"+strings.Repeat("b\n", maxEdits)+"e")
	f.Fuzz(func(t *testing.T, actual, expected string) {
		var left, right []string
		for _, e := range (differ{actual: strings.Split(actual, "\n"), expected: strings.Split(expected, "\n")}).edits() {
			if e.mark != '-' {
				left = append(left, e.line)
			}
			if e.mark != '+' {
				right = append(right, e.line)
			}
		}
		if strings.Join(left, "\n") != actual || strings.Join(right, "\n") != expected {
			t.Errorf("the edits give %q and %q", left, right)
		}
	})
}

func FuzzCallAt(f *testing.F) {
	f.Add("x;\nassert.ok(/\\)/.test('😀'));", 2, 10)
	f.Add("a(\\", 1, 99)
	f.Fuzz(func(t *testing.T, source string, line, column int) {
		if call := callAt(source, line, column); !strings.Contains(string([]rune(source)), call) {
			t.Errorf("%q is not in the source", call)
		}
	})
}
