// Package deploy_test runs the command as the image and the compose file would.
package deploy_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
)

const token = "a-token-for-this-test-alone-0123456789"

// spec is an OCI container with an empty read-only root, an ordinary user, no
// capabilities, no_new_privs and our seccomp profile.
const spec = `{
  "ociVersion": "1.0.0",
  "root": {"path": "root", "readonly": true},
  "process": {
    "args": %s, "cwd": "/", "env": ["SANDBOX_TOKEN=` + token + `"],
    "user": {"uid": 65532, "gid": 65532}, "noNewPrivileges": true, "capabilities": {}
  },
  "mounts": [
    {"destination": "/proc", "type": "proc", "source": "proc"},
    {"destination": "/dev", "type": "tmpfs", "source": "tmpfs", "options": ["nosuid", "mode=755", "size=64k"]}
  ],
  "linux": {"namespaces": [{"type": "pid"}, {"type": "mount"}, {"type": "ipc"}, {"type": "uts"}], "seccomp": %s}
}`

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func container(t *testing.T, bundle string, args ...string) *exec.Cmd {
	profile, err := os.ReadFile("seccomp.json")
	check(t, err)
	argv, err := json.Marshal(append([]string{"/sandbox"}, args...))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(bundle, "config.json"), fmt.Appendf(nil, spec, argv, profile), 0o600))
	crun := []string{"--root", t.TempDir(), "--cgroup-manager=disabled"}
	t.Cleanup(func() { _ = exec.Command("crun", append(crun, "delete", "--force", "sandbox")...).Run() })
	return exec.Command("crun", append(crun, "run", "--no-new-keyring", "--bundle", bundle, "sandbox")...)
}

func TestContainer(t *testing.T) {
	if _, err := exec.LookPath("crun"); err != nil || os.Getuid() != 0 || testing.Short() {
		t.Skip("needs crun and root")
	}
	bundle := t.TempDir()
	build := exec.Command("go", "build", "-o", filepath.Join(bundle, "root", "sandbox"), "../cmd/sandbox")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	// doctor fails if a protection cannot be set up.
	if out, err := container(t, bundle, "doctor").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if out, _ := container(t, bundle, "run", "--timeout", "300ms", "-e", "for (let i = 1; i > 0; i += 0.5);").CombinedOutput(); !strings.Contains(string(out), "300ms") {
		t.Errorf("a loop gave %s", out)
	}

	serve := container(t, bundle, "serve", "--http", "127.0.0.1:0")
	log, err := serve.StderrPipe()
	check(t, err)
	check(t, serve.Start())
	var address string
	for lines := bufio.NewScanner(log); address == "" && lines.Scan(); {
		t.Log(lines.Text())
		address = regexp.MustCompile(`127\.0\.0\.1:[1-9]\d*`).FindString(lines.Text())
	}
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+address+"/mcp", strings.NewReader(
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"execute","arguments":{"code":"const n: number = 6; n * 7"}}}`))
	check(t, err)
	req.Header = http.Header{
		"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}
	resp, err := http.DefaultClient.Do(req)
	check(t, err)
	defer resp.Body.Close()
	if body, _ := io.ReadAll(resp.Body); !strings.Contains(string(body), `"value":42`) {
		t.Errorf("execute gave %s: %s", resp.Status, body)
	}
	check(t, serve.Process.Signal(syscall.SIGTERM)) // which crun passes on
	_, _ = io.Copy(io.Discard, log)
	check(t, serve.Wait())
}
