package proc

import (
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
)

func TestWorkerCannotStartWorkers(t *testing.T) {
	t.Setenv(wire.WorkerVariable, "1")
	if _, err := command(nil); err == nil || !strings.Contains(err.Error(), "ServeWorker") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyExecutablesAreTheirOwnWorkers(t *testing.T) {
	for mode, ok := range map[string]bool{"": true, "exe": true, "pie": true, "c-shared": false, "c-archive": false, "plugin": false} {
		if err := checkBuildMode(mode); (err == nil) != ok || !ok && !strings.Contains(err.Error(), mode) {
			t.Errorf("%q: %v", mode, err)
		}
	}
	if !calledFrom("testing.tRunner") || loadedByPlugin {
		t.Error("the callers are misread")
	}
}
