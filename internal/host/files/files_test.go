package files

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/wire"
)

// A client sends what a worker would, and checks that each call is reported once.
type client struct {
	t       *testing.T
	service broker.Service
	events  int
}

func newClient(t *testing.T, c Config) *client {
	cl := &client{t: t}
	cl.service = NewPolicy(c, t.Fatalf).Open(Limits{1 << 30, 1 << 20, 1 << 30, time.Millisecond, broker.NewAllowance(1 << 30)}, func(broker.Event) { cl.events++ })
	return cl
}

func (c *client) do(q wire.FileRequest, data string) broker.Answer {
	c.t.Helper()
	q.Size, c.events = int64(len(data)), 0
	task, err := c.service.Call(&wire.Call{Args: wire.Marshal(&q), Body: []byte(data)})
	if err != nil {
		c.t.Fatal(err)
	}
	answer := task(c.t.Context())
	if c.events != 1 {
		c.t.Errorf("%+v was reported %d times", q, c.events)
	}
	return answer
}

func TestImpossibleCallsEndTheRun(t *testing.T) {
	c := newClient(t, Config{Mounts: []Mount{{Path: "/", Scratch: true}}})
	for _, call := range []wire.Call{
		{Args: []byte{1}},
		{Args: wire.Marshal(&wire.FileRequest{Op: "chmod"})},
		{Args: wire.Marshal(&wire.FileRequest{Op: "writeFile", Size: 1}), Body: []byte("more")},
		{Args: wire.Marshal(&wire.FileRequest{Op: "writeFile", Size: 1})},
		{Args: wire.Marshal(&wire.FileRequest{Op: "writeFile", Size: -1})},
	} {
		if _, err := c.service.Call(&call); err == nil {
			t.Errorf("%+v was accepted", call)
		}
	}
}

func TestEntriesAreBounded(t *testing.T) {
	many := fstest.MapFS{}
	for i := range wire.MaxFileEntries + 1 {
		many[fmt.Sprint(i)] = &fstest.MapFile{}
	}
	c := newClient(t, Config{Mounts: []Mount{{Path: "/tmp", Scratch: true}, {Path: "/many", FS: many}}})
	if a := c.do(wire.FileRequest{Op: "readdir", Path: "/many"}, ""); a.Fault.Code != "E2BIG" || !a.Fault.Denied {
		t.Errorf("got %+v", a.Fault)
	}
	for i := range maxCreated + 1 {
		if a := c.do(wire.FileRequest{Op: "mkdir", Path: fmt.Sprint(i)}, ""); a.Fault.Denied != (i == maxCreated) {
			t.Fatalf("directory %d: %+v", i, a.Fault)
		}
	}
}

func TestWindowsNames(t *testing.T) {
	for want, names := range map[bool][]string{
		true:  {"NUL", "con.txt", "aux .c", "COM1", "lpt²", "a:b", "key.pem.", "key.pem ", "SECRET~1.PEM", "a*"},
		false: {"console", "com10", "a.b", ".env", "a~", "a b"},
	} {
		for _, name := range names {
			if specialOnWindows(name) != want {
				t.Errorf("%q: want %v", name, want)
			}
		}
	}
}

func FuzzLocate(f *testing.F) {
	for _, seed := range []string{"a/b", "../x", "/data/../data2/x", "/data2", "a\\b", "a\x00", "K.PEM/x", "%2e%2e%2f", "//data//./a/..", "\xff"} {
		f.Add(seed)
	}
	p := NewPolicy(Config{Mounts: []Mount{{Path: "/data", Scratch: true}}, Deny: []string{"*.pem"}}, f.Fatalf)
	f.Fuzz(func(t *testing.T, text string) {
		l, err := p.locate(text)
		if err != nil {
			return
		}
		for _, name := range l.names {
			if !fs.ValidPath(name) || name == "." || strings.ContainsAny(name, "/\\\x00\n") || strings.HasSuffix(strings.ToLower(name), ".pem") {
				t.Fatalf("%q has the name %q", text, name)
			}
		}
		if len(l.names) > defaultDepth || !strings.HasPrefix(l.String()+"/", "/data/") {
			t.Fatalf("%q gave %q", text, l)
		}
	})
}
