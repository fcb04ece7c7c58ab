package broker

import (
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
)

// A peer is the worker's end of one conversation. It lives in a synctest bubble, so
// after each of its steps the broker has done all that it can.
type peer struct {
	*testing.T
	conn   net.Conn
	cancel context.CancelFunc // ends the context of Run

	accept  bool            // what Review answers
	tasks   map[string]Task // by a call's Args
	release chan struct{}   // lets "stuck" tasks return

	served atomic.Int32   // calls and output that reached the Handler
	heard  []wire.Message // from the broker, after the job
	over   bool           // Run has returned
	ending Ending
	err    error
}

const outputSize = 10

func converse(t *testing.T, name string, review wire.Review, act func(*peer)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			host, guest := net.Pipe()
			ctx, cancel := context.WithCancel(t.Context())
			p := &peer{T: t, conn: guest, cancel: cancel, accept: true, release: make(chan struct{})}
			defer guest.Close()
			defer close(p.release)
			p.tasks = map[string]Task{
				"quick":  func(context.Context) Answer { return Answer{} },
				"waits":  func(ctx context.Context) Answer { <-ctx.Done(); return Answer{} },
				"stuck":  func(context.Context) Answer { <-p.release; return Answer{} },
				"panics": func(context.Context) Answer { panic("private") },
				"exits":  func(context.Context) Answer { runtime.Goexit(); return Answer{} },
				"denied": func(context.Context) Answer {
					return Answer{Reply: wire.Reply{Fault: wire.Fault{Denied: true}}, Limit: "FileOps"}
				},
			}
			go func() {
				job := &wire.Job{Review: review, OutputSize: outputSize}
				p.ending, p.err = Run(ctx, wire.NewReader(host), wire.NewWriter(host), job, p.handler())
				p.over = true
			}()
			go p.listen()
			synctest.Wait()
			act(p)
		})
	})
}

func (p *peer) handler() Handler {
	return Handler{
		Review: func(*wire.Analysis) bool { return p.accept },
		Output: func(*wire.Output) { p.served.Add(1) },
		Call: func(c *wire.Call) (Task, error) {
			if task := p.tasks[string(c.Args)]; task != nil {
				p.served.Add(1)
				return task, nil
			}
			return nil, errors.New("no such task")
		},
	}
}

func (p *peer) listen() {
	in := wire.NewReader(p.conn)
	_, err := in.Read(1 << 10) // the job
	for err == nil {
		var m wire.Message
		if m, err = in.Read(1 << 10); err == nil {
			p.heard = append(p.heard, m)
		}
	}
}

func (p *peer) send(messages ...wire.Message) {
	for _, m := range messages {
		go func() { _ = wire.NewWriter(p.conn).Write(m) }() // blocks if the broker has stopped reading
		synctest.Wait()
	}
}

func (p *peer) wantReplies(n int) {
	p.Helper()
	if synctest.Wait(); len(p.heard) != n {
		p.Fatalf("the broker sent %d messages, want %d", len(p.heard), n)
	}
}

func (p *peer) wantEnd() {
	p.Helper()
	if synctest.Wait(); !p.over || p.err != nil {
		p.Fatalf("over: %t, with %v", p.over, p.err)
	}
}

func call(id int, task string) *wire.Call { return &wire.Call{ID: id, Args: []byte(task)} }

func calls(n int, task string) (list []wire.Message) {
	for id := range n {
		list = append(list, call(id+1, task))
	}
	return list
}

func printing(n int) *wire.Output { return &wire.Output{Text: make([]byte, n)} }

func TestViolationsEndTheConversation(t *testing.T) {
	type messages = []wire.Message
	analysis := &wire.Analysis{}
	var allOutput messages
	for range wire.Overhead / wire.MaxOutputChunk {
		allOutput = append(allOutput, printing(wire.MaxOutputChunk))
	}
	// Each is within the rules until its last message.
	for name, c := range map[string]struct {
		review wire.Review
		sent   messages
		want   string
	}{
		"output before review":   {wire.ReviewAlways, messages{printing(1)}, "not been accepted"},
		"a call before review":   {wire.ReviewAlways, calls(1, "quick"), "not been accepted"},
		"a value before review":  {wire.ReviewAlways, messages{&wire.Done{}}, "never reviewed"},
		"a second analysis":      {wire.ReviewAlways, messages{analysis, analysis}, "unexpected"},
		"a late analysis":        {wire.ReviewFindings, messages{printing(1), analysis}, "unexpected"},
		"an unwanted analysis":   {wire.ReviewNever, messages{analysis}, "unexpected"},
		"a message of the host":  {wire.ReviewNever, messages{&wire.Reply{}}, "unexpected"},
		"empty output":           {wire.ReviewNever, messages{printing(0)}, "bounds"},
		"a long chunk":           {wire.ReviewNever, messages{printing(wire.MaxOutputChunk + 1)}, "bounds"},
		"too much output":        {wire.ReviewNever, append(allOutput, printing(outputSize), printing(1)), "bounds"},
		"a large frame":          {wire.ReviewNever, messages{&wire.Done{Value: make([]byte, wire.Overhead)}}, "over the limit"},
		"a skipped id":           {wire.ReviewNever, messages{call(2, "quick")}, "sequence"},
		"a repeated id":          {wire.ReviewNever, messages{call(1, "quick"), call(1, "quick")}, "sequence"},
		"too many calls":         {wire.ReviewNever, calls(wire.MaxCalls+1, "waits"), "too many"},
		"a call that is refused": {wire.ReviewNever, calls(1, "unknown"), "no such task"},
	} {
		converse(t, name, c.review, func(p *peer) {
			last := len(c.sent) - 1
			if p.send(c.sent[:last]...); p.over {
				p.Fatalf("it ended early, with %v", p.err)
			}
			served := p.served.Load()
			if p.send(c.sent[last]); !errors.Is(p.err, wire.ErrProtocol) || !strings.Contains(p.err.Error(), c.want) || p.served.Load() != served {
				p.Errorf("got %v, want %q; %d more served", p.err, c.want, p.served.Load()-served)
			}
		})
	}
}

func TestReview(t *testing.T) {
	for name, review := range map[string]wire.Review{"always": wire.ReviewAlways, "findings": wire.ReviewFindings} {
		converse(t, name+", accepted", review, func(p *peer) {
			p.send(&wire.Analysis{}, printing(1), &wire.Done{Value: []byte("1")})
			if p.wantEnd(); !p.heard[0].(*wire.Proceed).Run || p.served.Load() != 1 || string(p.ending.Value) != "1" {
				p.Errorf("got %+v, %+v", p.heard[0], p.ending.Done)
			}
		})
		converse(t, name+", refused", review, func(p *peer) {
			p.accept = false
			if p.send(&wire.Analysis{}, call(1, "quick")); p.heard[0].(*wire.Proceed).Run || p.served.Load() != 0 || !errors.Is(p.err, wire.ErrProtocol) {
				p.Errorf("got %+v, %v; %d served", p.heard[0], p.err, p.served.Load())
			}
		})
	}
	converse(t, "a syntax error needs none", wire.ReviewAlways, func(p *peer) {
		p.send(&wire.Done{Outcome: wire.SyntaxError})
		p.wantEnd()
	})
}

func TestCalls(t *testing.T) {
	converse(t, "abort ends one call, which is still answered", wire.ReviewNever, func(p *peer) {
		p.send(call(1, "waits"), call(2, "waits"), &wire.Abort{ID: 7}, &wire.Abort{ID: 2}, &wire.Abort{ID: 2})
		if p.wantReplies(1); p.heard[0].(*wire.Reply).ID != 2 || p.over {
			p.Errorf("got %+v, %v", p.heard[0], p.err)
		}
	})
	converse(t, "an answer frees its slot", wire.ReviewNever, func(p *peer) {
		p.send(calls(2*wire.MaxCalls, "quick")...)
		p.wantReplies(2 * wire.MaxCalls)
		p.send(&wire.Done{})
		if p.wantEnd(); p.ending.Unanswered {
			p.Error("a call is unanswered")
		}
	})
	converse(t, "no reply follows Done", wire.ReviewNever, func(p *peer) {
		ended := false
		p.tasks["waits"] = func(ctx context.Context) Answer { <-ctx.Done(); ended = true; return Answer{} }
		p.send(call(1, "waits"), call(2, "stuck"), &wire.Done{})
		p.wantEnd()
		p.release <- struct{}{}
		if p.wantReplies(0); !p.ending.Unanswered || !ended {
			p.Errorf("unanswered: %t; the task's context ended: %t", p.ending.Unanswered, ended)
		}
	})
	converse(t, "nothing is served or answered after the context", wire.ReviewNever, func(p *peer) {
		p.send(call(1, "waits"))
		p.cancel()
		p.send(call(2, "quick"))
		if p.wantReplies(0); p.served.Load() != 1 || p.over {
			p.Errorf("%d served; over: %t", p.served.Load(), p.over)
		}
	})
	for _, task := range []string{"panics", "exits"} {
		converse(t, "a task that "+task, wire.ReviewNever, func(p *peer) {
			p.send(call(1, task))
			if p.wantReplies(1); p.heard[0].(*wire.Reply).Fault != (wire.Fault{Code: "ERR_HOST", Message: "the request failed"}) {
				p.Errorf("got %+v", p.heard[0])
			}
		})
	}
}

func TestADenialCountsOnlyIfTheHostMadeIt(t *testing.T) {
	const allowed = maxDenials + 2
	for name, c := range map[string]struct {
		call  int
		limit string
	}{"forgotten": {1, ""}, "denied": {2, "FileOps"}, "allowed": {allowed, ""}, "none": {0, ""}} {
		converse(t, name, wire.ReviewNever, func(p *peer) {
			p.send(calls(allowed-1, "denied")...)
			p.send(call(allowed, "quick"), &wire.Done{Outcome: wire.Exception, Failure: wire.Failure{Call: c.call}})
			if p.wantEnd(); p.ending.Denied != (c.limit != "") || p.ending.Limit != c.limit {
				p.Errorf("got %+v", p.ending)
			}
		})
	}
}

func TestAnotherReaderRelievesACallDoneInPlace(t *testing.T) {
	for task, replies := range map[string]int{"stuck": quickStreak + 1, "exits": quickStreak + 2} {
		converse(t, task, wire.ReviewNever, func(p *peer) {
			p.send(calls(quickStreak, "quick")...)
			if p.send(call(quickStreak+1, task), call(quickStreak+2, "quick")); p.served.Load() != quickStreak+1 {
				p.Fatalf("%d served, so the call was not done in place", p.served.Load())
			}
			time.Sleep(reliefAfter)
			p.wantReplies(replies)
			if task == "stuck" { // the first reader comes back, and must not read on
				p.release <- struct{}{}
				p.wantReplies(replies + 1)
			}
			p.send(&wire.Done{})
			p.wantEnd()
		})
	}
}

func TestASlowCallEndsTheStreak(t *testing.T) {
	converse(t, "slow", wire.ReviewNever, func(p *peer) {
		p.send(calls(quickStreak, "quick")...)
		p.send(call(quickStreak+1, "stuck"))
		time.Sleep(2 * quickCall)
		p.release <- struct{}{}
		p.wantReplies(quickStreak + 1)
		p.send(call(quickStreak+2, "stuck"), &wire.Done{})
		p.wantEnd() // without waiting for relief
	})
}

func TestAWorkerThatIsGone(t *testing.T) {
	for name, sent := range map[string][]wire.Message{"at once": nil, "after a message": {printing(1)}} {
		converse(t, name, wire.ReviewNever, func(p *peer) {
			p.send(sent...)
			p.conn.Close()
			if synctest.Wait(); !errors.Is(p.err, io.EOF) || errors.Is(p.err, ErrNotDelivered) || p.ending.Silent != (sent == nil) {
				p.Errorf("got %+v, %v", p.ending, p.err)
			}
		})
	}
	host, guest := net.Pipe()
	guest.Close()
	if _, err := Run(t.Context(), wire.NewReader(host), wire.NewWriter(host), &wire.Job{}, Handler{}); !errors.Is(err, ErrNotDelivered) {
		t.Errorf("before the job: got %v", err)
	}
}

func TestAllowance(t *testing.T) {
	a := NewAllowance(3)
	if !a.Take(2) || a.Take(2) || !a.Take(1) || a.Take(1) || a.Used() != 3 || NewAllowance(-1).Take(1) {
		t.Errorf("%d of 3 used", a.Used())
	}
}
