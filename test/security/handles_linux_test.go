package security

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/wire"
)

// oneFile mounts a directory that holds sub/old. wantUntouched checks that it holds just
// that, as it was, and that the host has nothing open in it.
func oneFile(t *testing.T) (cfg sandbox.Config, wantUntouched func()) {
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(dir+"/sub", 0o700), os.WriteFile(dir+"/sub/old", []byte("whole"), 0o600)); err != nil {
		t.Fatal(err)
	}
	cfg = sandbox.Default()
	cfg.Validator, cfg.Limits.Timeout, cfg.Limits.FileOps, cfg.Limits.DiskWrite, cfg.Limits.StreamSize = noValidator, time.Minute, 200, 1000, 1000
	cfg.FS.Mounts = []sandbox.Mount{{Path: "/data", Dir: dir, Writable: true}, {Path: "/tmp", Scratch: true}}
	return cfg, func() {
		t.Helper()
		entries, _ := os.ReadDir(dir + "/sub")
		if text, _ := os.ReadFile(dir + "/sub/old"); string(text) != "whole" || len(entries) != 1 {
			t.Errorf("the file holds %q, among %v", text, entries)
		}
		descriptors, _ := filepath.Glob("/proc/self/fd/*")
		for _, fd := range descriptors {
			if target, _ := os.Readlink(fd); strings.HasPrefix(target, dir) {
				t.Errorf("%s is still open", target)
			}
		}
	}
}

// A filePeer makes file calls with none of the built-in's checks.
type filePeer struct {
	*peer
	last int
}

func (p *filePeer) post(q wire.FileRequest, data string) bool {
	if p.last++; q.Size == 0 {
		q.Size = int64(len(data))
	}
	return p.send(&wire.Call{ID: p.last, Service: wire.Files, Args: wire.Marshal(&q), Body: []byte(data)})
}

// ask gives the code of the call's fault.
func (p *filePeer) ask(q wire.FileRequest, data string) string {
	p.post(q, data)
	if reply, ok := p.receive().(*wire.Reply); ok {
		return reply.Fault.Code
	}
	return "no reply"
}

const (
	reader = iota + 1 // the handles that runFilePeer opens
	writer
)

func runFilePeer(t *testing.T, act func(*filePeer)) (*sandbox.Result, error) {
	cfg, wantUntouched := oneFile(t)
	defer wantUntouched()
	cfg.Isolation = hostile{act: func(raw *peer) {
		p := &filePeer{peer: raw}
		p.send(&wire.Analysis{})
		p.receive()
		if code := p.ask(wire.FileRequest{Op: "open", Path: "sub/old"}, "") +
			p.ask(wire.FileRequest{Op: "open", Path: "sub/old", Write: true, Truncate: true}, ""); code != "" {
			t.Errorf("open: %s", code)
		}
		act(p)
		p.send(&wire.Done{})
	}}
	return sandbox.New(cfg).Run(t.Context(), `1`)
}

func TestHostileWorkerMisusesHandles(t *testing.T) {
	res, err := runFilePeer(t, func(p *filePeer) {
		want := func(code string, q wire.FileRequest, data string) {
			if got := p.ask(q, data); got != code {
				t.Errorf("%+v: got %q; want %q", q, got, code)
			}
		}
		want("EBADF", wire.FileRequest{Op: "write", Handle: reader, Write: true}, "x")
		want("EBADF", wire.FileRequest{Op: "read", Handle: writer, Length: 1, Read: true}, "")
		want("", wire.FileRequest{Op: "read", Handle: reader, Length: 1 << 20, Position: wire.MaxFilePosition}, "")
		want("", wire.FileRequest{Op: "close", Handle: reader, Write: true, Flush: true}, "")
		for _, handle := range []int{reader, 0, -1, 3, 4, math.MaxInt32} {
			for _, op := range []string{"read", "write", "fstat", "close"} {
				want("EBADF", wire.FileRequest{Op: op, Handle: handle, Path: "sub/old"}, "")
			}
		}
		// A draft that has a piece missing is never put in place.
		want("EDQUOT", wire.FileRequest{Op: "write", Handle: writer, Position: wire.MaxFilePosition}, "x")
		want("EDQUOT", wire.FileRequest{Op: "write", Handle: writer}, "x")
		want("", wire.FileRequest{Op: "close", Handle: writer, Write: true}, "")
		// Without Write, the other flags change nothing.
		want("", wire.FileRequest{Op: "open", Path: "sub/old", Truncate: true, Append: true, Create: true}, "")
		want("ENOENT", wire.FileRequest{Op: "open", Path: "sub/new", Create: true}, "")
	})
	if err != nil || res.Usage.FileOps != 4 || len(res.Denials) != 1 {
		t.Errorf("got %v, %+v, %v", err, res.Usage, res.Denials)
	}
}

func TestHostileWorkerPassesTheBoundsOfAHandle(t *testing.T) {
	for name, c := range map[string]struct {
		wire.FileRequest
		data string
	}{
		"negative length":   {wire.FileRequest{Op: "read", Handle: reader, Length: -1}, ""},
		"huge length":       {wire.FileRequest{Op: "read", Handle: reader, Length: 1<<20 + 1}, ""},
		"negative position": {wire.FileRequest{Op: "write", Handle: writer, Position: -1}, "x"},
		"huge position":     {wire.FileRequest{Op: "write", Handle: writer, Position: math.MaxInt64}, "x"},
		"negative size":     {wire.FileRequest{Op: "write", Handle: writer, Size: -1}, ""},
		"size without data": {wire.FileRequest{Op: "write", Handle: writer, Size: 1 << 40}, ""},
		"huge data":         {wire.FileRequest{Op: "write", Handle: writer}, strings.Repeat("x", 1<<20+1)},
	} {
		if _, err := runFilePeer(t, func(p *filePeer) { p.ask(c.FileRequest, c.data) }); !errors.Is(err, sandbox.ErrInternal) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestHostileWorkerFloodsHandles(t *testing.T) {
	res, err := runFilePeer(t, func(p *filePeer) {
		codes := map[string]int{}
		for range 500 {
			codes["read "+p.ask(wire.FileRequest{Op: "read", Handle: reader, Length: 5}, "")]++
			codes["write "+p.ask(wire.FileRequest{Op: "write", Handle: writer}, "12345")]++
		}
		for range 70 {
			codes["open "+p.ask(wire.FileRequest{Op: "open", Path: "sub/old"}, "")]++
		}
		got, _ := json.Marshal(codes)
		if string(got) != `{"open ":62,"open EMFILE":8,"read ":200,"read EDQUOT":300,"write ":200,"write EDQUOT":300}` {
			t.Errorf("got %s", got)
		}
	})
	if err != nil || res.Usage.FileOps != 72 || len(res.Denials) != 2+8 {
		t.Errorf("got %v, %+v, %d denials", err, res.Usage, len(res.Denials))
	}
	// A worker that stops reading its replies gets no more than wire.MaxCalls of them made.
	if _, err = runFilePeer(t, func(p *filePeer) {
		for p.post(wire.FileRequest{Op: "read", Handle: reader, Length: 1 << 20}, "") {
		}
	}); !errors.Is(err, sandbox.ErrInternal) {
		t.Errorf("got %v", err)
	}
}

// killable is an Isolation whose latest worker the test can kill.
type killable struct {
	sandbox.Process
	kill func()
}

func (k *killable) StartWorker(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	w, err := k.Process.StartWorker(ctx, spec)
	if err == nil {
		k.kill = w.Kill
	}
	return w, err
}

func TestHandlesAreClosedHoweverTheRunEnds(t *testing.T) {
	for _, end := range []string{"timeout", "cancellation", "kill", "exception"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			cfg, wantUntouched := oneFile(t)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			workers, reached := new(killable), make(chan struct{})
			cfg.Isolation = workers
			cfg.Tools = []sandbox.Tool{{Name: "opened", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
				close(reached)
				switch end {
				case "cancellation":
					cancel()
				case "kill":
					workers.kill()
				case "exception":
					return nil, errors.New("no")
				}
				return nil, nil
			}}}
			if end == "timeout" {
				cfg.Limits.Timeout = 2 * time.Second
			}
			_, err := sandbox.New(cfg).Run(ctx, `const fs = require("fs"), fd = fs.openSync("sub/old");
				for (const [path, flags] of [["sub/old", "a"], ["sub/old", "r+"], ["sub/new", "wx"], ["/tmp/new", "w"]]) {
					fs.writeSync(fs.openSync(path, flags), flags == "a" ? "" : "x");
				}
				await tools.opened({});
				for (;;) fs.fstatSync(fd)`)
			select {
			case <-reached:
			default:
				t.Errorf("the files were not opened: %v", err)
			}
			if err == nil {
				t.Error("the run succeeded")
			}
			wantUntouched()
		})
	}
}
