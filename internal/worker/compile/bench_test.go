package compile

import (
	"strings"
	"testing"
)

func BenchmarkScript(b *testing.B) {
	const (
		js = "{ const total = (rows) => rows.filter((r) => r.ok).reduce((n, r) => n + r.size, 0);\n  try { total(input) } catch (e) { console.log(`failed: ${e.message}`) } }\n"
		ts = "{ const total = (rows: Row[]): number => rows.filter((r) => r.ok).reduce((n, r) => n + r.size, 0);\n  try { total(input) } catch (e) { console.log(`failed: ${e.message}`) } }\n"
	)
	fill := func(unit string, size int) string { return strings.Repeat(unit, size/len(unit)) + "input" }
	for _, c := range [][2]string{
		{"SmallJS", js + "input"},
		{"SmallModule", "import { a } from 'm'\n" + js + "export default a"},
		{"SmallTS", ts + "input"},
		{"100KiBJS", fill(js, 100<<10)},
		{"100KiBTS", fill(ts, 100<<10)},
		{"400KiBJS", fill(js, 400<<10)},
		{"400KiBTS", fill(ts, 400<<10)},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.ReportAllocs()
			b.SetBytes(int64(len(c[1])))
			for b.Loop() {
				mustCompile(b, c[1])
			}
		})
	}
}
