package api

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
)

// The first release explains a mismatch only if the Hello has no field that it lacks.
func TestAWorkerOnlyGreetsAHostOfAnotherRelease(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var setup, hello bytes.Buffer
	_ = wire.NewWriter(&setup).Write(&wire.Setup{Version: 1})
	_ = wire.NewWriter(&hello).Write(&wire.Hello{Version: wire.Version})
	worker := exec.CommandContext(t.Context(), self, "serve-worker")
	worker.Stdin = &setup
	if out, err := worker.Output(); err == nil || string(out) != wire.Magic+hello.String() {
		t.Errorf("got %q, %v", out, err)
	}
}
