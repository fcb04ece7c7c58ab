package api

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

// withLargeModule returns a Sandbox whose module "m" takes about 30 MiB to compile. If it is
// prepared, a spare has done that.
func withLargeModule(t *testing.T, prepared bool) *sandbox.Sandbox {
	if runtime.GOOS != "linux" {
		t.Skip("the figures are Linux's")
	}
	var source strings.Builder
	for i := 0; source.Len() < 300<<10; i++ {
		fmt.Fprintf(&source, "exports.f%d = function (a, b) { return [a + %[1]d, b * 2].map(x => x + 1) };\n", i)
	}
	cfg := roomy()
	cfg.Modules, cfg.Isolation = map[string]string{"m": source.String()}, sandbox.Process{Spares: 1}
	sb := open(t, cfg)
	if prepared {
		if err := sb.Start(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	return sb
}

func TestAPreparedModuleIsCharged(t *testing.T) {
	const imports = `require("m").f1(1, 2)`
	cold := wantValue(t, withLargeModule(t, false), imports, `[3,5]`).Usage
	warm := wantValue(t, withLargeModule(t, true), imports, `[3,5]`).Usage
	if warm.PeakMemory < cold.PeakMemory/2 || warm.PeakMemory > cold.PeakMemory*2 || warm.CPU < cold.CPU/4 {
		t.Errorf("with a spare the run used %+v, and without one %+v", warm, cold)
	}
	if other := wantValue(t, withLargeModule(t, true), `1`, `1`).Usage; other.PeakMemory > cold.PeakMemory/4 {
		t.Errorf("a run that imports nothing used %+v", other)
	}
	wantError(t, withLargeModule(t, true), imports, sandbox.ErrMemory, sandbox.WithLimits(sandbox.Limits{Memory: 8 << 20}))
	wantError(t, withLargeModule(t, true), imports, sandbox.ErrTimeout, sandbox.WithLimits(sandbox.Limits{CPUTime: max(time.Millisecond, cold.CPU/5)}))
}

func TestAPreparedModuleGivesNoRoom(t *testing.T) {
	const holds = 12 << 20 // it would fit in the compiler's garbage
	code := fmt.Sprintf(`Array.from({length: %d}, () => new Uint8Array(1 << 16).fill(1)).length`, holds>>16)
	if usage := wantValue(t, withLargeModule(t, true), code, fmt.Sprint(holds>>16)).Usage; usage.PeakMemory < holds*2/3 {
		t.Errorf("holding %d bytes was counted as %d", holds, usage.PeakMemory)
	}
}
