package worker

import (
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

func TestProbes(t *testing.T) {
	none := func(string) bool { return false }
	if reason := try(probes, none); reason != "" {
		t.Error(reason)
	}
	for _, source := range []string{`false`, `throw 1`, `(`} {
		changed := []probe{{peek.Esbuild, "a helper", source}}
		if reason := try(changed, none); !strings.Contains(reason, "esbuild is not supported: a helper has changed") {
			t.Errorf("%s: got %q", source, reason)
		}
		if reason := try(changed, func(string) bool { return true }); reason != "" {
			t.Errorf("a pinned version was tried: %s", reason)
		}
	}
}
