//go:build linux

package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
)

// outside is what scripts hold open: a folder with one file, and a server on loopback whose
// response ends only when its reader has gone.
type outside struct {
	dir    string
	server *httptest.Server
}

func newOutside() (*outside, error) {
	dir, err := os.MkdirTemp("", "sandbox-soak")
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, "file"), nil, 0o600)
	}
	if err != nil {
		return nil, err
	}
	return &outside{dir, httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, "data: 1\n\n")
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	}))}, nil
}

// close returns the names that scripts have left in the folder.
func (o *outside) close() (left []string) {
	o.server.CloseClientConnections()
	o.server.Close()
	entries, _ := os.ReadDir(o.dir)
	for _, e := range entries {
		if e.Name() != "file" {
			left = append(left, e.Name())
		}
	}
	_ = os.RemoveAll(o.dir)
	return left
}
