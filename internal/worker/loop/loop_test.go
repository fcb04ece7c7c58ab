package loop

import (
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
)

// Call IDs start again in each run, so a late Abort would cancel another's call.
func TestAbortAfterClose(t *testing.T) {
	sent := 0
	l := New(Host{Send: func(wire.Message) { sent++ }}, nil)
	call := l.Call(wire.Call{}, func(*wire.Reply) {})
	l.Close()
	call.Abort()
	if sent != 1 {
		t.Errorf("%d messages were sent, want only the call", sent)
	}
}
