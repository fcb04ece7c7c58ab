package api

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestConsumer builds a separate module against this one, as the README shows.
func TestConsumer(t *testing.T) {
	if testing.Short() || raceEnabled {
		t.Skip("builds another module")
	}
	const module = "github.com/sandbox/sandbox"
	clone, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/consumer")); err != nil {
		t.Fatal(err)
	}
	// Our go.sum spares it a visit to the checksum database.
	if err := os.WriteFile(dir+"/go.sum", []byte(readFile(t, root+"/go.sum")), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(want string, args ...string) string {
		t.Helper()
		cmd := exec.Command("go", args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "DATABASE_URL=set")
		out, err := cmd.CombinedOutput()
		if err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("go %s: %v; want %q in\n%s", args, err, want, out)
		}
		return string(out)
	}
	run("", "mod", "init", "example.com/consumer")
	run("", "mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+clone)
	run("42 <nil>", "run", "-mod=mod", ".")
	run("ok", "test", "-vet=off", "-count=1", "./...")
	run("Process.Command", "run", "-ldflags=-X=example.com/consumer/noisy.Required=DATABASE_URL", ".")

	// A module in the graph raises the consumer's version of it, even if nothing imports it.
	inherited := run("dop251/goja", "mod", "graph") + readFile(t, dir+"/go.mod") + readFile(t, dir+"/go.sum")
	for _, line := range regexp.MustCompile(`.*(prometheus|protobuf).*`).FindAllString(inherited, -1) {
		t.Errorf("the consumer inherits %s", line)
	}
}
