package network

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	// maxOpen bounds the requests of a run that have a body in progress between calls.
	maxOpen = 64
	// A worker has few calls, so one that waits for a silent server is answered with
	// nothing after longWait, and after shortWait if half of them are waiting so.
	longWait  = time.Second
	shortWait = 20 * time.Millisecond
)

type service struct {
	guard    *Guard
	close    context.CancelFunc
	requests *broker.Allowance
	streamed *broker.Allowance
	ledger   *ledger
	waiting  atomic.Int32 // calls

	mu   sync.Mutex
	open map[int]*fetch // by handle; nil once the run is over
}

// NewService returns the service that answers one run's fetches. It calls report once
// for each hop or refusal: for a request's last hop, when its body has ended or is closed, and never after Close.
func NewService(p *Policy, netRequests int, dataSize int64, streamed *broker.Allowance, report func(broker.Event)) broker.Service {
	life, cancel := context.WithCancel(context.Background())
	guard := NewGuard(life, p, dataSize)
	guard.windows = new(atomic.Int64)
	guard.windows.Store(maxWindows)
	return &service{
		guard: guard, close: cancel, requests: broker.NewAllowance(int64(netRequests)), streamed: streamed,
		ledger: &ledger{report: report, pending: map[int]departure{}}, open: map[int]*fetch{},
	}
}

func (s *service) Close() int {
	s.mu.Lock()
	open := s.open
	s.open = nil
	s.mu.Unlock()
	for _, handle := range slices.Sorted(maps.Keys(open)) {
		open[handle].end(nil)
	}
	s.close()
	s.ledger.close()
	s.guard.CloseIdleConnections()
	return int(s.requests.Used())
}

func describeMethod(method string) string {
	if isToken(method) && len(method) <= wire.MaxMethod {
		return method
	}
	return "fetch"
}

func decode(c *wire.Call) (*wire.FetchRequest, error) {
	args := new(wire.FetchRequest)
	switch err := wire.Unmarshal(c.Args, args); {
	case err != nil:
		return nil, err
	case args.Redirect < wire.RedirectFollow || args.Redirect > wire.RedirectError:
		return nil, errors.New("an unknown redirect mode")
	case args.Op < wire.FetchSend || args.Op > wire.FetchClose:
		return nil, errors.New("an unknown network operation")
	case args.Op != wire.FetchSend && len(c.Body) > 0 && (args.Op != wire.FetchWrite || len(c.Body) > wire.MaxUploadChunk):
		return nil, errors.New("a body that its network operation cannot have")
	}
	return args, nil
}

func (s *service) Call(c *wire.Call) (broker.Task, error) {
	args, err := decode(c)
	if err != nil {
		return nil, err
	}
	if args.Op <= wire.FetchUpload {
		return s.start(c, args), nil
	}
	s.mu.Lock()
	f := s.open[args.Handle]
	s.mu.Unlock()
	switch {
	case f == nil: // it may have ended while the call was on its way
		return answered(fail("ERR_NET_CLOSED", "the request is closed", nil).answer()), nil
	case args.Op == wire.FetchClose:
		return answered(f.end(nil)), nil
	case args.Op == wire.FetchWrite && f.upload != nil:
		return f.alone(&f.upload.busy, func(context.Context) broker.Answer { return f.write(c.Body) })
	case args.Op == wire.FetchAwait && f.upload != nil && !f.download.announced.Load():
		return f.alone(&f.download.busy, f.await)
	case args.Op == wire.FetchRead && f.download.announced.Load():
		return f.alone(&f.download.busy, func(context.Context) broker.Answer { return f.read(args.Whole) })
	}
	return nil, errors.New("a network operation out of turn")
}

// start judges the first hop at once, so that requests are counted in the script's order.
func (s *service) start(c *wire.Call, args *wire.FetchRequest) broker.Task {
	f := &fetch{service: s, handle: c.ID, mode: args.Redirect, once: args.Once, kept: args.Kept, body: c.Body, arrived: make(chan struct{})}
	if args.Op == wire.FetchUpload {
		// Check may read the body, and nothing may be sent before it has.
		if s.guard.policy.check != nil {
			return answered(reply(&wire.FetchResponse{Open: false}, nil))
		}
		f.upload, f.once = newUpload(), true
	}
	first, failure := f.begin(args)
	return func(ctx context.Context) broker.Answer {
		f.ctx, f.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
		defer context.AfterFunc(ctx, func() { f.end(nil) })()
		if failure == nil && f.upload != nil && !s.keep(f) {
			failure = tooManyOpen()
		}
		switch {
		case failure != nil:
			f.began = time.Now()
			close(f.arrived)
			return f.end(failure)
		case f.upload != nil:
			context.AfterFunc(f.ctx, f.upload.cut)
			go f.travel(f.ctx, first)
			return reply(&wire.FetchResponse{Open: true}, nil)
		}
		f.travel(ctx, first)
		answer := f.announce()
		answer.Counts[0] = f.hops
		return answer
	}
}

// alone returns task as the only one of its kind on f. To abort it is to close f.
func (f *fetch) alone(busy *atomic.Bool, task broker.Task) (broker.Task, error) {
	if busy.Swap(true) {
		return nil, errors.New("two calls at once for one body")
	}
	return func(ctx context.Context) broker.Answer {
		defer busy.Store(false)
		defer context.AfterFunc(ctx, func() { f.end(nil) })()
		return task(ctx)
	}, nil
}

// keep lets later calls find f, and reports whether there was room.
func (s *service) keep(f *fetch) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[f.handle] == nil && (s.open == nil || len(s.open) >= maxOpen || f.ctx.Err() != nil) {
		return false
	}
	s.open[f.handle] = f
	return true
}

func (s *service) forget(f *fetch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, f.handle)
}

// patience says when a call is to stop waiting for a server. done must follow.
func (s *service) patience() (over <-chan time.Time, done func()) {
	wait := longWait
	if s.waiting.Add(1) > wire.MaxCalls/2 {
		wait = shortWait
	}
	return time.After(wait), func() { s.waiting.Add(-1) }
}

func answered(a broker.Answer) broker.Task {
	return func(context.Context) broker.Answer { return a }
}

func reply(result *wire.FetchResponse, body []byte) broker.Answer {
	return broker.Answer{Reply: wire.Reply{Result: wire.Marshal(result), Body: body}}
}

func (f *Failure) answer() broker.Answer {
	return broker.Answer{Reply: wire.Reply{Fault: f.Fault}, Limit: f.Limit}
}

func tooManyOpen() *Failure {
	return refuse(codeBodies, "Read each response's body, or call response.body.cancel().", "the limit of %d open bodies is reached", maxOpen)
}

func (s *service) largeRequest() *Failure {
	hint := `Send it as a stream, with duplex: "half", or raise Limits.DataSize.`
	if s.guard.policy.check != nil {
		hint = "Send less at a time, or raise Limits.DataSize: with Net.Check, a stream is held whole too."
	}
	return overLimit("DataSize", hint, "the request body is over the limit of %d bytes", s.guard.maxBody)
}

func (s *service) largeResponse() *Failure {
	return overLimit("DataSize", "Read it as a stream, from response.body, or raise Limits.DataSize.",
		"the response body is over the limit of %d bytes", s.guard.maxBody)
}

func streamsSpent() *Failure {
	return overLimit("StreamSize", "Transfer less, or raise Limits.StreamSize.", "the run has streamed all the bytes that it may")
}

func overLimit(limit, hint, format string, args ...any) *Failure {
	f := refuse(codeSize, hint, format, args...)
	f.Limit = limit
	return f
}
