package library

import (
	"errors"
	"runtime"
	"testing"

	"github.com/sandbox/sandbox"
)

// The test binary of a library does not say which goja it has, so its workers check the engine first.
func TestTheEnginesCheckGivesNoRoom(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the figures are Linux's")
	}
	sb := sandbox.New(sandbox.Config{Limits: sandbox.Limits{Memory: 4 << 20, CPUPercent: 100}})
	defer sb.Close()
	res, err := sb.Run(t.Context(), `const kept = Array.from({length: 7 * 16}, () => new Uint8Array(1 << 16).fill(1))
		await new Promise(resolve => setTimeout(resolve, 200)); kept.length`)
	if !errors.Is(err, sandbox.ErrMemory) {
		t.Errorf("7 MiB in 4 gave %v, and was counted as %d", err, res.Usage.PeakMemory)
	}
}
