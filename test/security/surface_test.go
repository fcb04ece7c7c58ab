package security

import (
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/worker/builtin"
)

var update = flag.Bool("update", false, "rewrite testdata/surface.txt")

// TestSurface walks every object that a script can reach. It pins the globals and
// the modules, with their members, and finds nothing of Go and no way to compile.
func TestSurface(t *testing.T) {
	walk, err := os.ReadFile("testdata/walk.js")
	if err != nil {
		t.Fatal(err)
	}
	cfg := sandbox.Config{Validator: noValidator, Limits: sandbox.Limits{Timeout: 2 * time.Minute, CPUPercent: 100, Memory: 1 << 30}}
	res, err := sandbox.New(cfg).Run(t.Context(), string(walk),
		sandbox.WithInput(map[string][]string{"globals": builtin.Catalog().Globals(), "modules": builtin.Catalog().Modules()}))
	var found struct {
		Surface, Faults []string
		Objects         int
	}
	if err != nil || res.Decode(&found) != nil || found.Objects < 1500 {
		t.Fatalf("the walk saw %d objects: %v", found.Objects, err)
	}
	for _, fault := range found.Faults {
		t.Error(fault)
	}
	if *update {
		if err := os.WriteFile("testdata/surface.txt", []byte(strings.Join(found.Surface, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	pinned, _ := os.ReadFile("testdata/surface.txt")
	if diff := cmp.Diff(strings.Split(strings.TrimSpace(string(pinned)), "\n"), found.Surface); diff != "" {
		t.Errorf("what scripts can reach has changed. Review it, then run this test with -update:\n%s", diff)
	}
}
