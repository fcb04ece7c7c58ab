package security

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/wire"
)

// A peer is the worker's end of the stream, in the hands of an attacker who has
// escaped from the engine.
type peer struct {
	net.Conn
	in  *wire.Reader
	job *wire.Job
}

// send reports whether the host is still listening.
func (p *peer) send(messages ...wire.Message) bool {
	for _, m := range messages {
		if wire.NewWriter(p).Write(m) != nil {
			return false
		}
	}
	return true
}

func (p *peer) receive() wire.Message {
	m, _ := p.in.Read(1 << 30)
	return m
}

// hostile is an Isolation whose workers greet, take a job, and then misbehave.
type hostile struct {
	hello wire.Hello
	act   func(*peer)
}

func (h hostile) StartWorker(context.Context, sandbox.WorkerSpec) (*sandbox.Worker, error) {
	host, guest := net.Pipe()
	done, killed := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		p := &peer{Conn: guest, in: wire.NewReader(guest)}
		p.receive()
		_, _ = io.WriteString(p, wire.Magic)
		if h.hello.Version == 0 {
			h.hello.Version = wire.Version
		}
		p.send(&h.hello)
		if p.job, _ = p.receive().(*wire.Job); p.job != nil {
			h.act(p)
		}
		<-killed
	}()
	// Kill leaves the stream open, as a careless backend might.
	return &sandbox.Worker{Conn: host, Kill: func() { close(killed) }, Wait: func() error { <-done; return nil }}, nil
}

func sends(messages ...wire.Message) func(*peer) { return func(p *peer) { p.send(messages...) } }

func writes(raw string) func(*peer) { return func(p *peer) { _, _ = io.WriteString(p, raw) } }

// moduleCall is a job's nth import.
func moduleCall(n int, name string) *wire.Call {
	return &wire.Call{ID: -n, Service: wire.Modules, Args: []byte(name)}
}

func listCall(id int) *wire.Call {
	return &wire.Call{ID: id, Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.ListTools})}
}

func TestHostileWorker(t *testing.T) {
	modules := map[string]string{}
	for name := range strings.SplitSeq("abcdefghijklmnopqrstuvwxyz", "") {
		modules[name] = "1"
	}
	chunk := &wire.Output{Text: []byte(strings.Repeat("x", wire.MaxOutputChunk))}
	for name, c := range map[string]struct {
		act  func(*peer)
		kind sandbox.Kind
	}{
		"silence":         {func(*peer) {}, sandbox.ErrTimeout},
		"partial header":  {writes("\x00\x00"), sandbox.ErrTimeout},
		"partial payload": {writes("\x00\x00\x01\x00\x06abc"), sandbox.ErrTimeout},
		"huge frame":      {writes("\xff\xff\xff\xff\x06"), sandbox.ErrInternal},
		"unknown type":    {writes("\x00\x00\x00\x00\xee"), sandbox.ErrInternal},
		"hangs up":        {func(p *peer) { p.Close() }, sandbox.ErrInternal},
		"second greeting": {sends(&wire.Hello{}), sandbox.ErrInternal},
		"host's message":  {sends(&wire.Reply{ID: 1}), sandbox.ErrInternal},
		"late analysis":   {sends(chunk, &wire.Analysis{}), sandbox.ErrInternal},
		"empty output":    {sends(&wire.Output{}), sandbox.ErrInternal},
		"huge output":     {sends(&wire.Output{Text: []byte(string(chunk.Text) + "x")}, &wire.Done{}), sandbox.ErrInternal},
		"output flood": {func(p *peer) {
			for p.send(chunk) {
			}
		}, sandbox.ErrInternal},
		"abort flood": {func(p *peer) {
			for p.send(&wire.Abort{ID: 1}) {
			}
		}, sandbox.ErrTimeout},
		"skipped id":       {sends(listCall(2)), sandbox.ErrInternal},
		"replayed id":      {sends(listCall(1), listCall(1)), sandbox.ErrInternal},
		"skipped import":   {sends(moduleCall(2, "a")), sandbox.ErrInternal},
		"replayed import":  {sends(moduleCall(1, "a"), moduleCall(1, "b")), sandbox.ErrInternal},
		"unknown service":  {sends(&wire.Call{ID: 1, Service: 99}), sandbox.ErrInternal},
		"ungranted module": {sends(moduleCall(1, "secret")), sandbox.ErrInternal},
		"module twice":     {sends(moduleCall(1, "a"), moduleCall(2, "a")), sandbox.ErrInternal},
		"bad file call":    {sends(&wire.Call{ID: 1, Service: wire.Files, Args: []byte{0xff}}), sandbox.ErrInternal},
		"bad network call": {sends(&wire.Call{ID: 1, Service: wire.Network, Args: []byte{0xff}}), sandbox.ErrInternal},
		"bad tool call":    {sends(&wire.Call{ID: 1, Service: wire.Tools, Args: []byte{0xff}}), sandbox.ErrInternal},
		"calls and never reads": {func(p *peer) {
			for i, name := range p.job.Modules {
				p.send(moduleCall(i+1, name))
			}
		}, sandbox.ErrInternal},
		"value is not JSON":  {sends(&wire.Done{Value: []byte(`{"a":`)}), sandbox.ErrInternal},
		"value is not UTF-8": {sends(&wire.Done{Value: []byte("\"\xff\"")}), sandbox.ErrInternal},
		"value is too deep":  {sends(&wire.Done{Value: []byte(strings.Repeat("[", 1001) + strings.Repeat("]", 1001))}), sandbox.ErrInternal},
		"value is too large": {sends(&wire.Done{Value: []byte(strings.Repeat("1", 1<<20+1))}), sandbox.ErrLimit},
		"forged timeout":     {sends(&wire.Done{Outcome: wire.Interrupted}), sandbox.ErrInternal},
		"unknown outcome":    {sends(&wire.Done{Outcome: 99}), sandbox.ErrInternal},
		"forged denial":      {sends(&wire.Done{Outcome: wire.Exception, Failure: wire.Failure{Call: 1}}), sandbox.ErrException},
		"another call's denial": {func(p *peer) {
			p.send(&wire.Call{ID: 1, Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.CallTool, Text: "none"})})
			p.receive()
			p.send(&wire.Done{Outcome: wire.Exception, Failure: wire.Failure{Call: 2}})
		}, sandbox.ErrException},
		"forged error text": {sends(&wire.Done{Outcome: wire.Exception, Failure: wire.Failure{
			Message: strings.Repeat("\xff.", 100_000), Line: 1 << 30, Column: 1,
		}}), sandbox.ErrException},
		"success after the deadline": {func(p *peer) {
			p.receive() // the interrupt
			p.send(&wire.Done{Value: []byte("1")})
		}, sandbox.ErrTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cfg := sandbox.Restrictive()
			cfg.Isolation, cfg.Modules, cfg.Limits.Timeout = hostile{act: c.act}, modules, time.Minute
			if c.kind == sandbox.ErrTimeout {
				cfg.Limits.Timeout = 50 * time.Millisecond
			}
			res, err := sandbox.New(cfg).Run(t.Context(), `1`)
			e, ok := errors.AsType[*sandbox.Error](err)
			if !ok || e.Kind != c.kind {
				t.Fatalf("got %.300v; want %s", err, c.kind)
			}
			if string(res.Value) != "null" || len(res.Stdout) > 64<<10 || len(e.Message) > 8<<10 || e.Line != 0 {
				t.Errorf("the host passed on %.50s, %d bytes of output, %d of message, and line %d", res.Value, len(res.Stdout), len(e.Message), e.Line)
			}
		})
	}
}

func TestHostileWorkerCannotSkipTheValidator(t *testing.T) {
	refuse := sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { return errors.New("no") })
	for _, reviewed := range []bool{false, true} {
		for _, m := range []wire.Message{moduleCall(1, "a"), &wire.Output{Text: []byte("x")}, &wire.Attachment{Name: "a", MimeType: "a/b"}, &wire.Done{Value: []byte("1")}} {
			var served atomic.Bool
			res, err := sandbox.New(sandbox.Config{Validator: refuse, Modules: map[string]string{"a": "1"}, Isolation: hostile{act: func(p *peer) {
				if reviewed {
					p.send(&wire.Analysis{})
					p.receive()
				}
				served.Store(p.send(m) && p.receive() != nil)
			}}}).Run(t.Context(), `1`)
			if err == nil || errors.Is(err, sandbox.ErrTimeout) || served.Load() || res.Stdout != "" || res.Attachments != nil || !json.Valid(res.Value) || string(res.Value) != "null" {
				t.Errorf("%T: got %+v, %v; served: %t", m, res, err, served.Load())
			}
		}
	}
}

func TestAWorkerThatIsNotConfinedGetsNoJob(t *testing.T) {
	for want, hello := range map[string]wire.Hello{"seccomp: refused": {Problems: []string{"seccomp: refused"}}, "one release": {Version: -1}} {
		_, err := sandbox.New(sandbox.Config{Isolation: hostile{hello, func(*peer) { t.Error("it got the job") }}}).Run(t.Context(), `1`)
		if !errors.Is(err, sandbox.ErrIsolation) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

// A worker asks directly, with none of the checks that the built-ins make first.
func TestHostileWorkerGetsNothingThatWasNotGranted(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		s.stubNetwork()
		s.tripwire("narrowed")
		s.tripwire("granted")
		dir := s.TempDir()
		s.must(os.Mkdir(dir+"/data", 0o700))
		s.must(os.WriteFile(dir+"/secret", []byte(canary), 0o600))
		s.Limits.FileOps, s.FS.Mounts = 10, []sandbox.Mount{{Path: "/data", Dir: dir + "/data"}}
		calls := []wire.Call{
			{Service: wire.Files, Args: wire.Marshal(&wire.FileRequest{Op: "readFile", Path: "/data/../secret"})},
			{Service: wire.Files, Args: wire.Marshal(&wire.FileRequest{Op: "readFile", Path: dir + "/secret"})},
			{Service: wire.Files, Args: wire.Marshal(&wire.FileRequest{Op: "writeFile", Path: "/data/new"})},
			{Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.CallTool, Text: "narrowed"}), Body: []byte("{}")},
			{Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.CallTool, Text: "granted"}), Body: []byte("{}" + strings.Repeat(" ", int(s.Limits.DataSize)))},
			{Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.CallToolRaw, Text: "narrowed"}), Body: []byte("{}")},
			{Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.CallToolRaw, Text: "granted"}), Body: []byte("{}" + strings.Repeat(" ", int(s.Limits.DataSize)))},
			{Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.DescribeTool, Text: "narrowed"})},
			{Service: wire.Network, Args: wire.Marshal(&wire.FetchRequest{Method: "CONNECT", URL: "https://a.example.com"})},
			{Service: wire.Network, Args: wire.Marshal(&wire.FetchRequest{Method: "GET", URL: "https://a.example.com", Headers: []wire.HTTPHeader{{Name: "a", Value: "b\r\nHost: evil.test"}}})},
		}
		for _, url := range forbiddenURLs {
			calls = append(calls, wire.Call{Service: wire.Network, Args: wire.Marshal(&wire.FetchRequest{Method: "GET", URL: url})})
		}
		s.Isolation = hostile{act: func(p *peer) {
			p.send(&wire.Analysis{})
			p.receive()
			for i, call := range calls {
				call.ID = i + 1
				p.send(&call)
				if reply, _ := p.receive().(*wire.Reply); reply == nil || reply.Fault.Code == "" || len(reply.Body) > 0 {
					s.Errorf("call %d was answered with %+v", call.ID, reply)
				}
			}
			p.send(&wire.Done{Value: []byte(`{"usage": {"fileOps": 0}}`)})
		}}
		res, err := sandbox.New(s.Config).Run(s.Context(), `1`, sandbox.WithTools("granted"))
		// No message has a field for usage or denials: the host keeps both.
		if left, _ := os.ReadDir(dir + "/data"); err != nil || len(left) > 0 || res.Usage.FileOps != 3 || len(res.Denials) < len(calls)-1 {
			s.Errorf("got %v, %d files, %+v and %d denials", err, len(left), res.Usage, len(res.Denials))
		}
	})
}

// A frame that is announced and never sent, and replies that are never read, hold no more than their bounds.
func TestHostileWorkerCannotGrowTheHost(t *testing.T) {
	const dataSize = 1 << 20
	reply := json.RawMessage(`"` + strings.Repeat("x", dataSize-2) + `"`)
	tool := sandbox.Tool{Name: "big", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) { return reply, nil }}
	for name, act := range map[string]func(*peer){
		"announces 4 GiB": writes("\xff\xff\xff\xff\x0b"),
		"never reads": func(p *peer) {
			args := wire.Marshal(&wire.ToolRequest{Op: wire.CallTool, Text: "big"})
			for id := 1; p.send(&wire.Call{ID: id, Service: wire.Tools, Args: args, Body: []byte("{}")}); id++ {
			}
		},
		"lists a billion findings": writes("\x00\x00\x00\x06\x04\x00\x80\x80\x80\x80\x08"),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		cfg := sandbox.Config{Isolation: hostile{act: act}, Tools: []sandbox.Tool{tool}, Limits: sandbox.Limits{DataSize: dataSize, Timeout: time.Minute}}
		_, err := sandbox.New(cfg).Run(t.Context(), `1`)
		runtime.ReadMemStats(&after)
		if grown := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, sandbox.ErrInternal) || grown > 4*wire.MaxCalls*dataSize {
			t.Errorf("%s: %v, after allocating %d MiB", name, err, grown>>20)
		}
	}
}

func TestHostileWorkerIsNotServedAfterTheDeadline(t *testing.T) {
	s := &setting{T: t}
	s.tripwire("late")
	s.Isolation = hostile{act: func(p *peer) {
		p.receive() // the interrupt
		p.send(&wire.Call{ID: 1, Service: wire.Tools, Args: wire.Marshal(&wire.ToolRequest{Op: wire.CallTool, Text: "late"})}, &wire.Done{})
	}}
	if res, err := sandbox.New(s.Config).Run(t.Context(), `1`, briefly); !errors.Is(err, sandbox.ErrTimeout) || res.Usage.ToolCalls != 0 {
		t.Errorf("got %v after %d calls", err, res.Usage.ToolCalls)
	}
}
