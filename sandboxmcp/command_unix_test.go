//go:build unix

package sandboxmcp

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestCloseEndsAServersChildren(t *testing.T) {
	fifo := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(fifo, 0o600))
	client, err := Connect(t.Context(), Upstream{
		Name: "s", Command: []string{os.Args[0], "upstream", "sound"}, Env: map[string]string{"FIFO": fifo}, Allow: []string{"spawn"},
	})
	must(t, err)
	go func() {
		defer client.Close()
		if reply, err := client.Tools()[0].Call(t.Context(), nil); string(reply) != "true" {
			t.Errorf("spawn gave %s, %v", reply, err)
		}
	}()
	held, err := os.Open(fifo)
	must(t, err)
	defer held.Close()
	_, err = io.ReadAll(held) // it ends when the child, which would sleep for an hour, is gone
	must(t, err)
	client.Close()
}
