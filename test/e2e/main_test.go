//go:build unix

// Package e2e runs the built command against other people's programs: the
// TypeScript MCP SDK, two MCP servers from npm, and nginx. A test skips if what it
// needs is missing; "npm install" in this folder brings the first two.
package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
)

const token = "e2e-0123456789abcdef"

var buildDir string

func TestMain(m *testing.M) {
	m.Run()
	_ = os.RemoveAll(buildDir)
}

var build = sync.OnceValue(func() (err error) {
	if buildDir, err = os.MkdirTemp("", "sandbox-e2e"); err != nil {
		return err
	}
	if out, err := exec.Command("go", "build", "-o", buildDir, "../../cmd/sandbox").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	return nil
})

func command(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("builds the command")
	}
	must(t, build())
	return filepath.Join(buildDir, "sandbox")
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A replica is a running "sandbox serve --http".
type replica struct {
	address string
	// drain sends SIGTERM, and returns the number of runs by outcome once it has exited.
	drain func() map[string]int
}

func startReplica(t *testing.T, args ...string) replica {
	t.Helper()
	cmd := exec.Command(command(t), append([]string{"serve", "--http", "0"}, args...)...)
	cmd.Env = append(os.Environ(), "SANDBOX_TOKEN="+token)
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())

	address, done, outcomes := make(chan string, 1), make(chan struct{}), map[string]int{}
	go func() {
		defer close(done)
		defer close(address)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			var record struct{ Msg, Address, Outcome string }
			switch err := json.Unmarshal(lines.Bytes(), &record); {
			case err != nil:
				t.Errorf("standard error has a line that is not JSON: %s", lines.Text())
			case record.Msg == "listening":
				address <- record.Address
			case record.Msg == "run":
				outcomes[record.Outcome]++
			}
		}
		_, _ = io.Copy(io.Discard, stderr)
	}()
	r := replica{address: <-address, drain: sync.OnceValue(func() map[string]int {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		<-done
		if err := cmd.Wait(); err != nil {
			t.Errorf("the replica ended with %v", err)
		}
		return outcomes
	})}
	t.Cleanup(func() { r.drain() })
	if r.address == "" {
		t.Fatal("the replica did not start")
	}
	return r
}
