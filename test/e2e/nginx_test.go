//go:build unix

package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// startNginx runs deploy/nginx.conf with only its ports changed, and returns its URL.
func startNginx(t *testing.T, a, b replica) string {
	t.Helper()
	// nginx inherits the socket, so the port is never free and needs no waiting for.
	ln, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(t, err)
	socket, err := ln.File()
	must(t, err)
	address, dir := ln.Addr().String(), t.TempDir()
	site, err := os.ReadFile("../../deploy/nginx.conf")
	must(t, err)
	ports := strings.NewReplacer("127.0.0.1:8080", address, "127.0.0.1:8081", a.address, "127.0.0.1:8082", b.address)
	config := "daemon off; pid nginx.pid; events {}\nhttp {\naccess_log off;\n"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + kind + ";\n"
	}
	must(t, os.WriteFile(dir+"/nginx.conf", []byte(config+ports.Replace(string(site))+"}\n"), 0o600))

	var log strings.Builder
	cmd := exec.Command("nginx", "-p", dir, "-c", "nginx.conf", "-e", "stderr")
	cmd.Env, cmd.ExtraFiles, cmd.Stderr = []string{"NGINX=3;"}, []*os.File{socket}, &log
	must(t, cmd.Start())
	must(t, syscall.SetNonblock(int(socket.Fd()), true))
	must(t, socket.Close())
	must(t, ln.Close())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		if t.Failed() {
			t.Log(log.String())
		}
	})
	return "http://" + address + "/mcp"
}

func post(url, bearer, code string) (status int, body string, err error) {
	message := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"execute","arguments":{"code":%q}}}`, code)
	req, err := http.NewRequest(http.MethodPost, url, strings.NewReader(message))
	if err != nil {
		return 0, "", err
	}
	req.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	if bearer != "" {
		req.Header.Set("Authorization", "Bearer "+bearer)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text), err
}

func TestReplicasBehindNginx(t *testing.T) {
	if _, err := exec.LookPath("nginx"); err != nil {
		t.Skip("nginx is not on PATH")
	}
	a, b := startReplica(t, "--rate", "0"), startReplica(t, "--rate", "0")
	url := startNginx(t, a, b)
	if status, _, err := post(url, "", "1"); status != http.StatusUnauthorized {
		t.Fatalf("with no token: status %d, %v", status, err)
	}

	// Requests go on before, during and after the drain, which starts while some are in flight.
	const callers, before, after = 6, 40, 40
	jobs := make(chan int)
	var wg sync.WaitGroup
	for range callers {
		wg.Go(func() {
			for n := range jobs {
				status, body, err := post(url, token, fmt.Sprintf("await new Promise(r => setTimeout(r, 30)); %d", n))
				if err != nil || !strings.Contains(body, fmt.Sprintf(`{"value":%d,`, n)) {
					t.Errorf("request %d: status %d, %v: %s", n, status, err, body)
				}
			}
		})
	}
	sent, drained := 0, make(chan map[string]int, 1)
	send := func() { jobs <- sent; sent++ }
	for range before {
		send()
	}
	go func() { drained <- a.drain() }()
	for len(drained) == 0 {
		send()
	}
	for range after {
		send()
	}
	close(jobs)
	wg.Wait()

	first, second := <-drained, b.drain()
	t.Logf("%d requests; runs: %v and %v", sent, first, second)
	if first["ok"] == 0 || first["ok"]+second["ok"] != sent || len(first)+len(second) != 2 {
		t.Error("want both replicas used, and each request run exactly once")
	}
}
