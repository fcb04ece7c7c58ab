// Package deploy_test runs the command as the image and the compose file would.
package deploy_test

import (
	"bufio"
	"encoding/json"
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

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// container gives the command an empty read-only root, an ordinary user, no
// capabilities, no_new_privs and our seccomp profile. info tells its process id.
func container(t *testing.T, binary string, args ...string) (cmd *exec.Cmd, info io.Reader) {
	compile := exec.Command("/usr/bin/python3", "testdata/filter.py")
	var err error
	compile.Stdin, err = os.Open("seccomp.json")
	check(t, err)
	filter, err := os.Create(filepath.Join(t.TempDir(), "filter"))
	check(t, err)
	compile.Stdout, compile.Stderr = filter, os.Stderr
	check(t, compile.Run())
	_, err = filter.Seek(0, io.SeekStart)
	check(t, err)
	program, err := os.Open(binary)
	check(t, err)
	info, infoEnd, err := os.Pipe()
	check(t, err)

	cmd = exec.CommandContext(t.Context(), "bwrap", append(strings.Fields(`--unshare-pid --unshare-ipc --unshare-uts --as-pid-1 --die-with-parent
		--cap-drop ALL --seccomp 3 --perms 0555 --file 4 /sandbox --info-fd 5 --proc /proc --remount-ro / /sandbox`), args...)...)
	cmd.ExtraFiles, cmd.Env, cmd.Dir = []*os.File{filter, program, infoEnd}, []string{"SANDBOX_TOKEN=" + token}, "/"
	if os.Getuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65532, Gid: 65532}}
	}
	return cmd, info
}

func TestContainer(t *testing.T) {
	if testing.Short() || exec.Command("bwrap", "--ro-bind", "/", "/", "--unshare-pid", "/usr/bin/python3", "-c", "import seccomp").Run() != nil {
		t.Skip("needs a working bubblewrap, and python3-seccomp")
	}
	binary := filepath.Join(t.TempDir(), "sandbox")
	build := exec.Command("go", "build", "-o", binary, "../cmd/sandbox")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	// doctor fails if a protection cannot be set up.
	doctor, _ := container(t, binary, "doctor")
	if out, err := doctor.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	loop, _ := container(t, binary, "run", "--timeout", "300ms", "-e", "for (let i = 1; i > 0; i += 0.5);")
	if out, _ := loop.CombinedOutput(); !strings.Contains(string(out), "300ms") {
		t.Errorf("a loop gave %s", out)
	}

	serve, info := container(t, binary, "serve", "--http", "127.0.0.1:0")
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
	var child struct {
		PID int `json:"child-pid"`
	}
	if check(t, json.NewDecoder(info).Decode(&child)); child.PID <= 1 {
		t.Fatal("bwrap did not name its child")
	}
	check(t, syscall.Kill(child.PID, syscall.SIGTERM))
	_, _ = io.Copy(io.Discard, log)
	check(t, serve.Wait())
}
