//go:build !race

package repair_test

import (
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

// fits runs each script with 32 MiB.
func fits(t *testing.T, scripts ...string) {
	t.Helper()
	sb := sandbox.New(sandbox.Config{Limits: sandbox.Limits{Timeout: time.Minute, CPUPercent: 100, Memory: 32 << 20}})
	defer sb.Close()
	for _, script := range scripts {
		if _, err := sb.Run(t.Context(), script); err != nil {
			t.Errorf("%s: %v", script, err)
		}
	}
}

func TestLargeGarbageFits(t *testing.T) {
	const often = `for (let i = 0; i < 4; i++) `
	fits(t,
		often+`new Float64Array(17 << 17).fill(1); 0`,
		often+`new Uint8Array(new ArrayBuffer(17 << 20)).fill(1); 0`,
		often+`Buffer.alloc(17 << 20, 1); 0`,
		often+`"12345678".repeat(17 << 17); 0`,
		often+`"".padEnd(17 << 20, "12345678"); 0`,
		often+`Array(17).fill("1234".repeat(1 << 18)).join(""); 0`,
		`const a = new Uint8Array(11 << 20).fill(1);`+often+`new Uint8Array(a); 0`,
	)
}

func TestAShortStringLetsItsParentGo(t *testing.T) {
	var scripts []string
	for _, part := range []string{
		`s.slice(2, 9)`, `s.substring(0, 5000)`, `s.substr(-3)`, `s.slice(1e5).slice(5e5).slice(3e5, 3e5 + 900)`, `s.at(1)`, `s.charAt(1)`,
		`("a" + s).trim()`, `JSON.parse('{"id":"a longer one than most"' + s + '}')`,
	} {
		scripts = append(scripts, `const kept = []; for (let i = 0; i < 48; i++) { const s = "        ".repeat(1 << 17); kept.push(`+part+`) } kept.length`)
	}
	fits(t, scripts...)
}

func TestRepeatInBlocks(t *testing.T) {
	fits(t, `for (const s of ["", "a", "abc", "é😀", "0123456789abcdef", "0123456789abcdefg"])
		for (const n of [4095, 4096, 4097, 4159, 4160, 5000.9])
			if (s.repeat(n) !== Array(Math.trunc(n)).fill(s).join("")) throw new Error(s + " " + n)
		for (const n of [-1, Infinity]) require("assert").throws(() => "a".repeat(n), RangeError)`)
}
