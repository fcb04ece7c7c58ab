package api

import (
	"context"
	"encoding/json"
	"strconv"
	"testing"

	"github.com/sandbox/sandbox"
)

// These are for profiling the host. The figures in the docs come from bench/.

func BenchmarkRun(b *testing.B) {
	for name, p := range map[string]sandbox.Process{"Fresh": {}, "Reuse": {Reuse: 1 << 30}} {
		b.Run(name, func(b *testing.B) {
			sb := open(b, sandbox.Config{Isolation: p})
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				n := strconv.Itoa(i)
				wantValue(b, sb, "[1, 2, "+n+"].map(x => x)[2]", n)
			}
		})
	}
}

func BenchmarkToolCall(b *testing.B) {
	cfg := roomy()
	cfg.Limits.ToolCalls = 1 << 30
	cfg.Tools = []sandbox.Tool{{Name: "echo", Call: func(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil }}}
	b.ReportAllocs()
	wantValue(b, open(b, cfg), "let n = 0; while (n < input) n = (await tools.echo({n: n + 1})).n; n", strconv.Itoa(b.N), sandbox.WithInput(b.N))
}
