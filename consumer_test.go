package sandbox_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestConsumer builds a separate module against this one, as the README shows.
func TestConsumer(t *testing.T) {
	if testing.Short() || raceEnabled {
		t.Skip("builds another module")
	}
	const module = "github.com/sandbox/sandbox"
	here, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/consumer")); err != nil {
		t.Fatal(err)
	}
	goMod := strings.Replace(readFile(t, "go.mod"), module, "example.com/consumer", 1) +
		"\nrequire " + module + " v0.0.0\nreplace " + module + " => " + here + "\n"
	for name, text := range map[string]string{"go.mod": goMod, "go.sum": readFile(t, "go.sum")} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ args, want string }{
		{"run .", "42 <nil>"},
		{"test -count=1 .", "ok"},
		{"run -ldflags=-X=example.com/consumer/noisy.Required=DATABASE_URL .", "Process.Command"},
	} {
		cmd := exec.Command("go", strings.Fields(c.args)...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "DATABASE_URL=set")
		if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), c.want) {
			t.Errorf("go %s: %v; want %q in\n%s", c.args, err, c.want, out)
		}
	}
}
