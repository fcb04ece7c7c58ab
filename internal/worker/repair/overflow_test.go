package repair_test

import (
	"errors"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func TestARunawayCannotBeCaught(t *testing.T) {
	sb := sandbox.New(sandbox.Config{
		Validator: sandbox.Rules{Ignore: []string{"endless-loop"}},
		Limits:    sandbox.Limits{Timeout: time.Minute, CPUTime: 5 * time.Second, CPUPercent: 100},
	})
	defer sb.Close()
	for _, code := range []string{
		`function f() { try { f() } catch { f() } }`,
		`function f() { try { f() } finally { f() } }`,
		`function f() { try { f() } catch {} f() }`,
		`function f() { for (;;) try { f() } catch {} }`,
		`function f() { try { [1].map(f) } catch { [1].map(f) } }`,
		`const o = { get a() { try { return o.a } catch { return o.a } } }, f = () => o.a`,
		`class A { static #f() { try { A.#f() } catch { A.#f() } } static f = () => A.#f() } const f = A.f`,
	} {
		res, err := sb.Run(t.Context(), code+"\n"+`try { f() } catch { console.log("caught") } finally { console.log("finally") }`)
		var e *sandbox.Error
		if !errors.As(err, &e) || e.Kind != sandbox.ErrLimit || e.Name != "RangeError" || e.Line != 1 || res.Stdout != "" {
			t.Errorf("%s\ngave %v, and printed %q", code, err, res.Stdout)
		}
	}
}
