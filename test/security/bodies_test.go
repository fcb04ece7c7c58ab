package security

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/wire"
)

// A fetcher is a hostile worker that speaks to the network service, which allows one
// server. That sends zeros without end, and its Close waits for every body to be closed.
type fetcher struct {
	*peer
	url    string
	lastID int
}

func (f *fetcher) call(args wire.FetchRequest, body []byte) *wire.Call {
	f.lastID++
	args.Method, args.URL = "POST", f.url
	return &wire.Call{ID: f.lastID, Service: wire.Network, Args: wire.Marshal(&args), Body: body}
}

// ask gives an empty reply if the host has hung up.
func (f *fetcher) ask(args wire.FetchRequest, body []byte) *wire.Reply {
	f.send(f.call(args, body))
	if reply, ok := f.receive().(*wire.Reply); ok {
		return reply
	}
	return new(wire.Reply)
}

func runFetcher(t *testing.T, check func(context.Context, *http.Request) error, act func(*fetcher)) (sent int64, _ error) {
	var written atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for zeros := make([]byte, 32<<10); r.Context().Err() == nil; written.Add(int64(len(zeros))) {
			if _, err := w.Write(zeros); err != nil {
				return
			}
		}
	}))
	defer server.Close()
	_, err := sandbox.New(sandbox.Config{
		Validator: noValidator, Limits: sandbox.Limits{NetRequests: 100, DataSize: 1 << 20, StreamSize: 2 << 20, Timeout: time.Minute},
		Net: sandbox.NetPolicy{Allow: []string{server.Listener.Addr().String()}, AllowHTTP: true, AllowLoopback: true, Check: check},
		Isolation: hostile{act: func(p *peer) {
			p.send(&wire.Analysis{})
			p.receive()
			act(&fetcher{peer: p, url: server.URL})
			p.send(&wire.Done{})
		}},
	}).Run(t.Context(), `1`)
	return written.Load(), err
}

func TestHostileWorkerMisusesBodies(t *testing.T) {
	type request = wire.FetchRequest
	for name, c := range map[string]struct {
		first, next wire.FetchOp
		body        int
	}{
		"unknown operation":       {wire.FetchSend, 99, 0},
		"negative operation":      {wire.FetchSend, -1, 0},
		"write to a download":     {wire.FetchSend, wire.FetchWrite, 1},
		"the response twice":      {wire.FetchSend, wire.FetchAwait, 0},
		"a read with a body":      {wire.FetchSend, wire.FetchRead, 1},
		"read before the headers": {wire.FetchUpload, wire.FetchRead, 0},
		"huge chunk":              {wire.FetchUpload, wire.FetchWrite, wire.MaxUploadChunk + 1},
	} {
		if _, err := runFetcher(t, nil, func(f *fetcher) {
			f.ask(request{Op: c.first}, nil)
			f.send(f.call(request{Op: c.next, Handle: 1}, make([]byte, c.body)))
		}); !errors.Is(err, sandbox.ErrInternal) {
			t.Errorf("%s gave %v", name, err)
		}
	}
	if _, err := runFetcher(t, nil, func(f *fetcher) {
		f.ask(request{Op: wire.FetchUpload}, nil)
		// The server says nothing until the body ends, so the first call waits.
		f.send(f.call(request{Op: wire.FetchAwait, Handle: 1}, nil), f.call(request{Op: wire.FetchAwait, Handle: 1}, nil))
	}); !errors.Is(err, sandbox.ErrInternal) {
		t.Errorf("two calls at once gave %v", err)
	}
}

func TestHostileWorkerReadsNoMoreThanTheLimits(t *testing.T) {
	for whole, limit := range map[bool]int{true: 1 << 20, false: 2 << 20} {
		if _, err := runFetcher(t, nil, func(f *fetcher) {
			reply, size := f.ask(wire.FetchRequest{Kept: true}, nil), 0
			for ; reply.Fault.Code == "" && size <= limit; reply = f.ask(wire.FetchRequest{Op: wire.FetchRead, Handle: 1, Whole: whole}, nil) {
				size += len(reply.Body)
			}
			if size > limit || reply.Fault.Code != "ERR_NET_SIZE" {
				t.Errorf("read %d bytes, and then %+v", size, reply.Fault)
			}
			for _, handle := range []int{1, 2, 0, -1} {
				if reply := f.ask(wire.FetchRequest{Op: wire.FetchRead, Handle: handle}, nil); reply.Fault.Code != "ERR_NET_CLOSED" {
					t.Errorf("handle %d gave %+v", handle, reply.Fault)
				}
			}
		}); err != nil {
			t.Error(err)
		}
	}
}

func TestHostileWorkerOpensNoMoreThanTheCap(t *testing.T) {
	if _, err := runFetcher(t, nil, func(f *fetcher) {
		for i := range 66 {
			if reply := f.ask(wire.FetchRequest{Op: wire.FetchUpload}, nil); (reply.Fault.Code == "ERR_NET_BODIES") != (i >= 64) {
				t.Errorf("upload %d gave %+v", i, reply.Fault)
			}
		}
	}); err != nil {
		t.Error(err)
	}
}

func TestHostileWorkerCannotStreamPastCheck(t *testing.T) {
	sent, err := runFetcher(t, func(context.Context, *http.Request) error { return nil }, func(f *fetcher) {
		f.ask(wire.FetchRequest{Op: wire.FetchUpload}, nil)
		if reply := f.ask(wire.FetchRequest{Op: wire.FetchWrite, Handle: 1}, []byte("unseen")); reply.Fault.Code != "ERR_NET_CLOSED" {
			t.Errorf("the write gave %+v", reply)
		}
	})
	if err != nil || sent != 0 {
		t.Errorf("got %v, and the server sent %d bytes", err, sent)
	}
}
