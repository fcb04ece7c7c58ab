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
	"time"

	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/wire"
)

// ErrNotDelivered means that the worker was gone before it had the job, so that
// nothing ran.
var ErrNotDelivered = errors.New("the worker did not take the job")

// ErrAbandoned is the cause of a Task's context when its worker has finished or gone.
var ErrAbandoned = fmt.Errorf("the script has ended: %w", context.Canceled)

// Handler is the policy that a job runs under. Its functions are called one at
// a time, in the order of the worker's messages.
type Handler struct {
	// Review decides whether a compiled script may run.
	Review func(*wire.Analysis) bool
	Output func(*wire.Output)
	// Attach is given only what is well formed, and within the job's bounds.
	Attach func(*wire.Attachment)
	// Call is Service.Call, for whichever service the call names.
	Call func(*wire.Call) (Task, error)
	// Tape is nil unless the run has a journal.
	Tape func(*wire.Tape)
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
	compiling phase = iota // an Analysis must come before anything but source is served
	unsure                 // an Analysis may come, or the script may be running
	running
	refused // only Done may come
)

// maxDenials bounds the denied calls that are remembered, newest kept.
const maxDenials = 1024

type conversation struct {
	ctx                context.Context
	in                 *wire.Reader
	out                *wire.Writer
	handler            Handler
	phase              phase
	project            bool  // each of its files may have an Analysis
	output             int64 // bytes that the worker may still print
	lastID, lastImport int
	frame              int64 // the most that a message may take
	heard              bool  // a message has come
	dataSize           int64
	attached           wire.AttachmentCount

	sending sync.Mutex // held while a reply is written
	mu      sync.Mutex
	over    bool
	calls   map[int]context.CancelCauseFunc
	denials []denial
	quick   int // how many calls in a row were quick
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
	c := &conversation{ctx: ctx, in: in, out: out, handler: handler, output: job.OutputSize + wire.Overhead, frame: job.DataSize + wire.Overhead}
	c.project, c.dataSize = job.Task != wire.RunScript, job.DataSize
	switch job.Review {
	case wire.ReviewFindings:
		c.phase = unsure
	case wire.ReviewNever:
		c.phase = running
	}
	if job.Task == wire.CallExport { // its entry has been reviewed
		c.phase = running
	}
	defer c.abandon()
	work, ending, err := c.read()
	if work != nil {
		return c.readInTurns(work)
	}
	return ending, err
}

// read serves the worker's messages until the conversation ends, or until there is
// a call that is best done in place. One goroutine reads at a time.
func (c *conversation) read() (inPlace func(), _ Ending, _ error) {
	for {
		m, err := c.in.Read(c.frame)
		if err != nil {
			return nil, Ending{Silent: !c.heard && errors.Is(err, io.EOF)}, err
		}
		c.heard = true
		if done, ok := m.(*wire.Done); ok {
			ending, err := c.finish(done)
			return nil, ending, err
		}
		switch work, err := c.handle(m); {
		case err != nil:
			return nil, Ending{}, err
		case work != nil && c.suitsInPlace():
			return work, Ending{}, nil
		case work != nil:
			go work()
		}
	}
}

func violation(what string) error { return fmt.Errorf("%w: %s", wire.ErrProtocol, what) }

// handle acts on m. For a call, it returns the work that answers it.
func (c *conversation) handle(m wire.Message) (work func(), _ error) {
	if analysis, ok := m.(*wire.Analysis); ok && (c.phase <= unsure || c.phase == running && c.project) {
		c.phase = refused
		if c.handler.Review(analysis) {
			c.phase = running
		}
		return nil, c.out.Write(&wire.Proceed{Run: c.phase == running})
	}
	// What a script imports must be found before it can be analysed.
	if call, ok := m.(*wire.Call); ok && call.Service == wire.Sources && c.phase <= unsure {
		return c.call(call)
	}
	if c.phase != unsure && c.phase != running {
		return nil, violation("a message from a script that has not been accepted")
	}
	c.phase = running
	switch m := m.(type) {
	case *wire.Output:
		if c.output -= int64(len(m.Text)); len(m.Text) == 0 || len(m.Text) > wire.MaxOutputChunk || c.output < 0 {
			return nil, violation("output beyond its bounds")
		}
		c.handler.Output(m)
	case *wire.Attachment:
		if !wire.IsAttachmentName(m.Name) || m.MimeType == "" || m.MimeType != wire.MimeType(m.MimeType) {
			return nil, violation("an attachment with a bad name or type")
		}
		if !c.attached.Add(m, c.dataSize) {
			return nil, violation("attachments beyond their bounds")
		}
		c.handler.Attach(m)
	case *wire.Call:
		return c.call(m)
	case *wire.Tape:
		if c.handler.Tape == nil {
			return nil, violation("a tape from a run with no journal")
		}
		c.handler.Tape(m)
	case *wire.Abort:
		c.mu.Lock()
		defer c.mu.Unlock()
		if cancel := c.calls[m.ID]; cancel != nil {
			cancel(nil)
		}
	default:
		return nil, violation("an unexpected message")
	}
	return nil, nil
}

func (c *conversation) call(m *wire.Call) (work func(), _ error) {
	c.mu.Lock()
	full := len(c.calls) >= wire.MaxCalls
	c.mu.Unlock()
	switch {
	case m.ID == c.lastID+1 && m.Service.Recorded():
		c.lastID++
	case m.ID == c.lastImport-1 && !m.Service.Recorded():
		c.lastImport--
	default:
		return nil, violation("a call out of sequence")
	}
	if full {
		return nil, violation("too many calls at once")
	}
	if c.ctx.Err() != nil {
		return nil, nil
	}
	task, err := c.handler.Call(m)
	if err != nil {
		return nil, violation(err.Error())
	}
	ctx, cancel := context.WithCancelCause(c.ctx)
	c.mu.Lock()
	if c.calls == nil {
		c.calls = map[int]context.CancelCauseFunc{}
	}
	c.calls[m.ID] = cancel
	c.mu.Unlock()
	return func() {
		defer cancel(nil)
		began := time.Now()
		// This stands if the user's code ends the goroutine.
		answer := Failed()
		defer func() { c.reply(m.ID, &answer, time.Since(began)) }()
		_ = hook.Guard(func() error {
			answer = task(ctx)
			return nil
		})
	}, nil
}

// reply frees the call's slot only when its turn to be written has come, so a
// worker that never reads cannot pile up replies.
func (c *conversation) reply(id int, answer *Answer, took time.Duration) {
	c.sending.Lock()
	defer c.sending.Unlock()
	c.mu.Lock()
	delete(c.calls, id)
	if c.quick++; took > quickCall {
		c.quick = 0
	}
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
		cancel(ErrAbandoned)
	}
}
