// Package broker is the host's side of one job. It assumes that the worker is
// hostile: a message that is not allowed in the present phase, or that is over
// a bound, ends the conversation.
package broker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/wire"
)

// ErrNotDelivered means that the worker was gone before it had the job, so that
// nothing ran.
var ErrNotDelivered = errors.New("the worker did not take the job")

// Handler is the policy that a job runs under. Its functions are called one at
// a time, in the order of the worker's messages.
type Handler struct {
	// Review decides whether a compiled script may run.
	Review func(*wire.Analysis) bool
	Output func(*wire.Output)
	// Call is Service.Call, for whichever service the call names.
	Call func(*wire.Call) (Task, error)
}

// An Ending is the worker's last word.
type Ending struct {
	*wire.Done
	// Denied reports that the host did refuse the call that the failure names,
	// and Limit for which limit, if any.
	Denied bool
	Limit  string
	// Unanswered reports that calls were still in progress.
	Unanswered bool
	// Silent reports that the stream ended before any message.
	Silent bool
}

type phase int

const (
	compiling phase = iota // an Analysis must come before anything is served
	unsure                 // an Analysis may come, or the script may be running
	running
	refused // only Done may come
)

// maxDenials bounds the denied calls that are remembered, newest kept.
const maxDenials = 1024

type conversation struct {
	ctx     context.Context
	out     *wire.Writer
	handler Handler
	phase   phase
	output  int64 // bytes that the worker may still print
	lastID  int

	sending sync.Mutex // held while a reply is written
	mu      sync.Mutex
	over    bool
	calls   map[int]context.CancelFunc
	denials []denial
}

type denial struct {
	id    int
	limit string
}

// Run gives job to a worker and serves it until it is done. Once ctx has ended
// no call is served, but Run returns only when the worker answers or its stream
// ends: the caller sees to that.
func Run(ctx context.Context, in *wire.Reader, out *wire.Writer, job *wire.Job, handler Handler) (Ending, error) {
	if err := out.Write(job); err != nil {
		return Ending{}, fmt.Errorf("%w: %w", ErrNotDelivered, err)
	}
	c := &conversation{ctx: ctx, out: out, handler: handler, output: job.OutputSize + wire.Overhead}
	switch job.Review {
	case wire.ReviewFindings:
		c.phase = unsure
	case wire.ReviewNever:
		c.phase = running
	}
	defer c.abandon()
	for first := true; ; first = false {
		m, err := in.Read(job.DataSize + wire.Overhead)
		if err != nil {
			return Ending{Silent: first && errors.Is(err, io.EOF)}, err
		}
		if done, ok := m.(*wire.Done); ok {
			return c.finish(done)
		}
		if err := c.handle(m); err != nil {
			return Ending{}, err
		}
	}
}

func violation(what string) error { return fmt.Errorf("%w: %s", wire.ErrProtocol, what) }

func (c *conversation) handle(m wire.Message) error {
	if analysis, ok := m.(*wire.Analysis); ok && c.phase <= unsure {
		c.phase = refused
		if c.handler.Review(analysis) {
			c.phase = running
		}
		return c.out.Write(&wire.Proceed{Run: c.phase == running})
	}
	if c.phase != unsure && c.phase != running {
		return violation("a message from a script that has not been accepted")
	}
	c.phase = running
	switch m := m.(type) {
	case *wire.Output:
		if c.output -= int64(len(m.Text)); len(m.Text) == 0 || len(m.Text) > wire.MaxOutputChunk || c.output < 0 {
			return violation("output beyond its bounds")
		}
		c.handler.Output(m)
	case *wire.Call:
		return c.call(m)
	case *wire.Abort:
		c.mu.Lock()
		defer c.mu.Unlock()
		if cancel := c.calls[m.ID]; cancel != nil {
			cancel()
		}
	default:
		return violation("an unexpected message")
	}
	return nil
}

func (c *conversation) call(m *wire.Call) error {
	c.mu.Lock()
	full := len(c.calls) >= wire.MaxCalls
	c.mu.Unlock()
	if c.lastID++; m.ID != c.lastID {
		return violation("a call out of sequence")
	}
	if full {
		return violation("too many calls at once")
	}
	if c.ctx.Err() != nil {
		return nil
	}
	task, err := c.handler.Call(m)
	if err != nil {
		return violation(err.Error())
	}
	ctx, cancel := context.WithCancel(c.ctx)
	c.mu.Lock()
	if c.calls == nil {
		c.calls = map[int]context.CancelFunc{}
	}
	c.calls[m.ID] = cancel
	c.mu.Unlock()
	go func() {
		defer cancel()
		// This stands if the user's code ends the goroutine.
		answer := Answer{Reply: wire.Reply{Fault: wire.Fault{Code: "ERR_HOST", Message: "the request failed"}}}
		defer func() { c.reply(m.ID, &answer) }()
		_ = hook.Guard(func() error {
			answer = task(ctx)
			return nil
		})
	}()
	return nil
}

// reply frees the call's slot only when its turn to be written has come, so a
// worker that never reads cannot pile up replies.
func (c *conversation) reply(id int, answer *Answer) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.mu.Lock()
	delete(c.calls, id)
	if answer.Fault.Denied {
		c.denials = append(c.denials[max(0, len(c.denials)+1-maxDenials):], denial{id, answer.Limit})
	}
	over := c.over
	c.mu.Unlock()
	// A task that was cut off by the deadline has no answer that the script should act on.
	if !over && c.ctx.Err() == nil {
		answer.ID = id
		_ = c.out.Write(&answer.Reply) // a broken stream ends Run
	}
}

func (c *conversation) finish(done *wire.Done) (Ending, error) {
	if c.phase == compiling && done.Outcome == wire.Succeeded {
		return Ending{}, violation("a result from a script that was never reviewed")
	}
	// No reply may follow, or it would reach the worker's next job.
	c.sending.Lock()
	defer c.sending.Unlock()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.over = true
	ending := Ending{Done: done, Unanswered: len(c.calls) > 0}
	for _, d := range c.denials {
		if d.id == done.Failure.Call {
			ending.Denied, ending.Limit = true, d.limit
		}
	}
	return ending, nil
}

func (c *conversation) abandon() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.over = true
	for _, cancel := range c.calls {
		cancel()
	}
}
