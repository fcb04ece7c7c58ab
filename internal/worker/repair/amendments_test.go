package repair_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

// Amendments are made to a copy of goja's templates, which every runtime of a process shares.
func TestAmendmentsLeaveOtherRuntimesAlone(t *testing.T) {
	const source = `const a = Uint8Array.of(1, 2, 3); a.subarray(0, 2).copyWithin(1, 0)
		const b = [1]; b.length = 0; b[1] = 1
		console.log(a[2], b.includes(undefined), [].shift.name, "".slice.length)`
	for range 2 {
		if got := repaired(t, sandbox.InProcess{}, source, false); got != "3 true shift 2\n" {
			t.Errorf("a realm gives %q", got)
		}
		if got := bare(source); got != "2 false shift 2\n" {
			t.Errorf("goja alone gives %q", got)
		}
	}
}

// Time is noisy, so what is allocated stands for it.
func TestTenTimesTheJobAllocatesAtMostTwentyTimesAsMuch(t *testing.T) {
	for _, job := range []string{
		`const q = []; for (let i = 0; i < n; i++) q.unshift(i); while (q.length) q.shift()`,
		`const q = []; for (let i = 0; i < n; i++) { q.unshift(i); q.push(i); q.splice(1, 0, i) } while (q.length) q.splice(0, 3)`,
		"let s = ''; for (let i = 0; i < n; i++) s = `${s}row ${i}\n`; s.at(-1)",
		"const o = {s: ''}; for (let i = 0; i < n; i++) o.s = `<b>${o.s}</b>`; o.s.at(-1)",
		"Array(n).fill('é').reduce((all, one) => `${all}, ${one}`).at(-1)",
		`let s = ""; for (let i = 0; i < n; i++) s += "row é"; s.at(-1)`,
		`for (let s = " é line\n".repeat(n); s; ) s = s.substring(s.indexOf("\n") + 1).trimStart()`,
		`for (let s = "line\n".repeat(n) + "é" + "line\n".repeat(n); s; ) s = s.slice(0, -5)`,
		`const s = "a line\n".repeat(10 * n); for (let i = 0; i < s.length; i += 70) s.slice(i).startsWith("a")`,
	} {
		var bytes [2]uint64
		for i, n := range []int{2_000, 20_000} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			repaired(t, sandbox.InProcess{}, fmt.Sprintf("const n = %d; %s", n, job), false)
			runtime.ReadMemStats(&after)
			bytes[i] = after.TotalAlloc - before.TotalAlloc
		}
		if bytes[1] > 20*bytes[0] {
			t.Errorf("%s allocates %d bytes, and then %d", strings.TrimSpace(job), bytes[0], bytes[1])
		}
	}
}
