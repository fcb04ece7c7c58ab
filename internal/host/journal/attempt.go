package journal

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	seedSize = 32
	// maxShown bounds each text of a Call.
	maxShown = 512
	// maxSleep is the longest timer that a script can set.
	maxSleep = math.MaxInt32 * time.Millisecond
	// maxExcess bounds what a worker may add to a full journal while calls are in flight.
	maxExcess = 1 << 20
)

// Why an Attempt ends a run.
type (
	// Diverged is a run that is not the journal's.
	Diverged string
	// Suspended waits for a call, or for a timer.
	Suspended struct {
		Tool  string
		Sleep time.Duration
	}
	// Unwritten is a failure of Store.Append.
	Unwritten struct{ Cause error }
)

func (d Diverged) Error() string  { return string(d) }
func (Suspended) Error() string   { return "the run is suspended" }
func (u Unwritten) Error() string { return u.Cause.Error() }

// Config describes one attempt at a run.
type Config struct {
	Store Store
	// Sealed runs against the record alone.
	Sealed bool
	Limit  int64 // of the journal's size
	Vault  *redact.Vault
	// Redact is for the texts of a Call.
	Redact func(text string, limit int) string
	// Stop ends the run, with one of the errors above or ErrTooLarge. It must not block.
	Stop func(error)
	// Left is the time until the run's deadline.
	Left func() time.Duration
}

// An Attempt stands between a worker and the services. Its methods, other than Deliver and
// Close, are called as those of a broker.Handler are.
type Attempt struct {
	Config
	*Record
	// Key is the latest call's. It has the call's sum in it, since one with no effect may be
	// made before its ID is durable.
	Key string

	writer    *writer
	abandon   context.CancelFunc
	seen      int           // the ID of the latest call
	caughtUp  chan struct{} // closed when the worker has made every call in the record
	ordered   chan struct{} // closed when the latest ordered call is in the record
	imported  map[string]bool
	over      chan struct{}
	impatient func() <-chan struct{}

	mu        sync.Mutex
	running   int // calls that are being done
	suspended *Suspended
	stopped   bool // the worker has said that it will send nothing more
	full      bool // the journal is over its limit, so no call starts
	excess    int  // bytes that the worker has added since
	delivered Delivered
}

// Begin goes on from record. If that is empty, start is what the run begins from.
func Begin(ctx context.Context, c Config, record *Record, start Start) *Attempt {
	a := &Attempt{Config: c, Record: record, caughtUp: make(chan struct{}), imported: map[string]bool{}, delivered: record.Delivered}
	a.writer = &writer{store: c.Store, vault: c.Vault, index: record.entries, tokens: len(record.Tokens), failed: func(err error) { c.Stop(Unwritten{err}) }}
	a.writer.ctx, a.abandon = context.WithCancel(context.WithoutCancel(ctx))
	a.writer.size.Store(record.size)
	a.writer.begun.Store(record.entries > 0)
	a.over, a.impatient = make(chan struct{}), sync.OnceValue(func() <-chan struct{} {
		late := make(chan struct{})
		time.AfterFunc(time.Second, func() { close(late) })
		return late
	})
	if record.Start == nil {
		start.Version, start.ID, start.Seed, start.Origin = Version, rand.Text(), make([]byte, seedSize), time.Now().UnixMicro()
		_, _ = rand.Read(start.Seed) // which cannot fail
		record.Start, a.writer.pending.Start = &start, &start
	}
	for _, i := range record.Imports {
		a.imported[string(i.Args)] = true
	}
	if c.Sealed {
		a.delivered = Delivered{}
	}
	if len(record.Calls) == 0 {
		close(a.caughtUp)
	}
	return a
}

// Durable is the worker's part of the record.
func (a *Attempt) Durable() wire.Durable {
	d := wire.Durable{Seed: a.Start.Seed, Origin: a.Start.Origin, Events: a.Record.Tape, Calls: len(a.Calls), Sealed: a.Sealed}
	for _, c := range a.Calls {
		if c.Reply == nil {
			d.Unanswered = append(d.Unanswered, c.ID)
		}
	}
	return d
}

// Tape takes a worker's message.
func (a *Attempt) Tape(m *wire.Tape) {
	if len(m.Events) > 0 && !a.Sealed && a.fits(len(m.Events)) {
		a.writer.note(func(e *Entry) { e.Tape = append(e.Tape, m.Events...) })
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case m.Diverged:
		a.Stop(Diverged("the script does not do what the journal says that it did, after call " + strconv.Itoa(a.seen)))
	case m.Stopped:
		a.stopped = true
	case m.Sleep > 0 && m.Sleep > a.Left() && a.suspended == nil:
		a.suspended, a.stopped = &Suspended{Sleep: min(m.Sleep, maxSleep)}, true
	}
	a.stopIfStill()
}

// stopIfStill ends a run that is suspended, or whose journal is full, once nothing is in flight. a.mu is held.
func (a *Attempt) stopIfStill() {
	switch {
	case a.running > 0:
	case a.full:
		a.Stop(ErrTooLarge)
	case a.suspended != nil && a.stopped:
		a.Stop(*a.suspended)
	}
}

// fits counts more bytes, or stops the run. A full journal goes on recording until the calls in
// flight are answered, since to cut one off would leave its effect in doubt.
func (a *Attempt) fits(more int) bool {
	if a.writer.size.Add(int64(more)) > a.Limit {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.full, a.excess = true, a.excess+more; a.running == 0 || a.excess > maxExcess {
			a.Stop(ErrTooLarge)
			return false
		}
	}
	return true
}

// Sum identifies a call, or an answer.
func Sum(service wire.Service, head, body []byte) []byte {
	h := sha256.New()
	h.Write(binary.AppendUvarint([]byte{byte(service)}, uint64(len(head))))
	h.Write(head)
	h.Write(body)
	return h.Sum(nil)
}

// Import returns task, which also records the sum of the source that it serves.
func (a *Attempt) Import(c *wire.Call, task broker.Task) broker.Task {
	if a.Sealed || a.imported[string(c.Args)] || !a.fits(len(c.Args)) {
		return task
	}
	if c.Service == wire.Modules && a.seen < len(a.Calls) {
		a.Stop(Diverged(fmt.Sprintf("the code is not the journal's: %.200q is now one of Config.Modules", c.Args)))
	}
	a.imported[string(c.Args)] = true
	return func(ctx context.Context) broker.Answer {
		answer := task(ctx)
		if ctx.Err() == nil {
			a.writer.note(func(e *Entry) {
				e.Imports = append(e.Imports, Import{c.Service, c.Args, Sum(c.Service, answer.Result, answer.Body)})
			})
		}
		return answer
	}
}

// Call is s.Call, unless the record has the answer. run ends with the run.
func (a *Attempt) Call(run context.Context, s broker.Durable, c *wire.Call) (broker.Task, error) {
	unanswered := func(context.Context) broker.Answer { <-run.Done(); return broker.Answer{} }
	a.seen = c.ID // the broker has seen that it is the next
	about, sum, old := s.Describe(c), Sum(c.Service, c.Args, c.Body), a.call(c.ID)
	switch {
	case old != nil && !bytes.Equal(old.Sum, sum), old == nil && a.Sealed:
		a.Stop(a.divergence(old, c, about))
		return unanswered, nil
	case c.ID == len(a.Calls):
		close(a.caughtUp)
	}
	a.Key = a.Start.ID + "-" + strconv.Itoa(c.ID) + "-" + base32.StdEncoding.EncodeToString(sum[:10])
	ticket := broker.Ticket{Key: a.Key}
	switch {
	case old != nil && old.Reply != nil:
		return a.answer(s, c, ticket, old.Reply.answer(), a.isOpen(old)), nil
	case a.Sealed:
		return func(context.Context) broker.Answer { return a.suspend(about) }, nil
	case old != nil && old.Begun && about.Effect == broker.Once:
		return a.do(run, c.ID, ticket, broker.Description{Ordered: about.Ordered}, a.answer(s, c, ticket, cutOff(about), false)), nil
	case !a.fits(0):
		return unanswered, nil
	}
	var task broker.Task
	if !a.full { // which only a method of the Handler sets
		var err error
		if task, err = s.Call(c); err != nil {
			return nil, err
		}
	}
	if old == nil {
		call := Call{ID: c.ID, Service: c.Service, Sum: sum, Op: a.shown(about.Op), Target: a.shown(about.Target), Handle: about.Handle, Closes: about.Closes}
		if c.Service == wire.Tools {
			call.Input = a.shown(string(c.Body[:min(len(c.Body), redact.MaxSecret+maxShown)]))
		}
		a.writer.note(func(e *Entry) { e.Calls = append(e.Calls, call) })
	}
	if a.full {
		return unanswered, nil
	}
	return a.do(run, c.ID, ticket, about, task), nil
}

func (a *Attempt) shown(text string) string { return a.Redact(text, maxShown) }

func (a *Attempt) divergence(old *Recorded, c *wire.Call, about broker.Description) Diverged {
	made := fmt.Sprintf("call %d is %s %s %s", c.ID, c.Service, plaintext.Clip(about.Op, maxShown), about.Target)
	switch {
	case old == nil:
		return Diverged(made + ", and the journal ends before it")
	case old.Op == a.shown(about.Op) && old.Target == a.shown(about.Target):
		return Diverged(made + ", with other arguments than in the journal")
	}
	return Diverged(fmt.Sprintf("%s, and the journal has %s %s %s", made, old.Service, old.Op, old.Target))
}

func cutOff(about broker.Description) broker.Answer {
	return broker.Answer{Reply: wire.Reply{Fault: wire.Fault{
		Code:    broker.CodeCutOff,
		Message: about.Op + " " + about.Target + " was cut off in an earlier attempt, and may have had its effect",
		Hint:    "Catch this, and find out whether it did. A tool that can safely be called again under the same CallKey can be marked Idempotent.",
	}}}
}

// answer gives a recorded answer, once the service has caught up with it.
func (a *Attempt) answer(s broker.Durable, c *wire.Call, ticket broker.Ticket, recorded broker.Answer, open bool) broker.Task {
	restore := s.Resume(c, recorded, broker.Resumption{Open: open, Restore: !a.Sealed})
	return func(ctx context.Context) broker.Answer {
		if restore != nil {
			if fault := restore(ticket.With(ctx)).Fault; fault.Code != "" {
				a.Stop(Diverged("what call " + strconv.Itoa(c.ID) + " left cannot be made again: " + fault.Message))
			}
		}
		return recorded
	}
}

// do returns task, with its effect and its answer each made durable first.
func (a *Attempt) do(run context.Context, id int, ticket broker.Ticket, about broker.Description, task broker.Task) broker.Task {
	ticket.Commit = func(begun bool) error {
		return a.writer.commit(func(e *Entry) {
			if begun {
				e.Begun = append(e.Begun, id)
			}
		})
	}
	// A run that turns out to diverge must have done nothing. And calls that depend on each
	// other's effects must reach the record in their order.
	ready, done := a.caughtUp, make(chan struct{})
	if about.Ordered {
		ready, a.ordered = cmp.Or(a.ordered, ready), done
	}
	a.count(1)
	return func(ctx context.Context) (answer broker.Answer) {
		defer a.count(-1)
		defer close(done)
		select {
		case <-ready:
		case <-run.Done():
		}
		over := func() bool { return run.Err() != nil || errors.Is(context.Cause(ctx), broker.ErrAbandoned) }
		if over() {
			return answer
		}
		// The first entry has what each Key is made from.
		if effect := about.Effect != broker.NoEffect && !about.Gated; (effect || !a.writer.begun.Load()) && ticket.Commit(effect) != nil {
			return answer // the run has been stopped, so it is not sent
		}
		answer = broker.Failed()
		defer func() { answer = a.finish(id, about, answer, over()) }()
		return task(ticket.With(ctx))
	}
}

func (a *Attempt) count(running int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.running += running
	a.stopIfStill()
}

// finish records an answer. If that fails the run is stopped, and the answer is not sent.
func (a *Attempt) finish(id int, about broker.Description, answer broker.Answer, over bool) broker.Answer {
	// Nothing that this attempt does can show that an earlier one had no effect.
	old := a.call(id)
	doubt := old != nil && old.Begun
	if doubt && answer.Fault.Denied {
		answer = cutOff(about)
	}
	switch {
	case answer.Suspended:
		if !doubt {
			_ = a.writer.commit(func(e *Entry) { e.Suspended = append(e.Suspended, id) })
		}
		a.suspend(about)
	case !over || answer.Fault.Code == "" && (answer.Body != nil || answer.Result != nil): // a failure may be only the end of the run
		_ = a.writer.commit(func(e *Entry) { e.Replies = append(e.Replies, replyOf(id, answer)) })
	}
	return answer
}

func (a *Attempt) suspend(about broker.Description) broker.Answer {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.suspended == nil {
		a.suspended = &Suspended{Tool: about.Target}
	}
	return broker.Answer{Reply: wire.Reply{Suspended: true}}
}

// Verdict is what overrules the worker's word that the script has ended, if anything does.
func (a *Attempt) Verdict(ended bool) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case a.suspended != nil && (!a.Sealed || !ended): // a script that throws leaves calls unanswered
		return *a.suspended
	case a.full && !ended:
		return ErrTooLarge
	case ended && a.seen < len(a.Calls):
		return Diverged(fmt.Sprintf("the script ended after %d of the journal's %d calls", a.seen, len(a.Calls)))
	}
	return nil
}

// Deliver is told that one kind of output has reached a count, and says how much of
// that is new. It is recorded first, so that no later attempt delivers it again.
func (a *Attempt) Deliver(kind, count int) (fresh int, err error) {
	a.mu.Lock()
	fresh = count - a.delivered[kind]
	a.mu.Unlock()
	if fresh > 0 && !a.Sealed && !a.awaitCatchingUp(kind) {
		return 0, errClosed
	}
	a.mu.Lock()
	a.delivered[kind] = max(a.delivered[kind], count)
	a.mu.Unlock()
	if fresh <= 0 || a.Sealed {
		return max(fresh, 0), nil
	}
	// Another goroutine's entry may have counted this before an append failed. No later attempt would deliver it.
	if err := a.writer.commit(a.noteDelivered); errors.Is(err, errClosed) || !a.writer.counted(kind, count) {
		return fresh, err
	}
	return fresh, nil
}

// awaitCatchingUp keeps the output of a run that may yet diverge out of the journal. Console
// records that wait hold the script up in the end, so they do not wait for long.
func (a *Attempt) awaitCatchingUp(kind int) bool {
	var impatient <-chan struct{}
	if kind == Console {
		impatient = a.impatient()
	}
	select {
	case <-a.caughtUp:
	case <-impatient:
	case <-a.over:
		select {
		case <-a.caughtUp:
		default:
			return false
		}
	}
	return true
}

// Over says that the worker will send nothing more.
func (a *Attempt) Over() { close(a.over) }

func (a *Attempt) noteDelivered(e *Entry) {
	a.mu.Lock()
	defer a.mu.Unlock()
	e.Delivered = new(a.delivered)
}

// Close ends the attempt. Unless outcome is "", it records that, the output that the Result
// holds, and end if the run has finished. It gives up when ctx ends.
func (a *Attempt) Close(ctx context.Context, outcome string, stdout, stderr int, end *End) error {
	defer a.abandon()
	return hook.Call(ctx, func() error {
		if outcome == "" {
			a.writer.appending.Lock()
			defer a.writer.appending.Unlock()
			a.writer.err = errClosed
			return nil
		}
		err := a.writer.commit(func(e *Entry) {
			a.noteDelivered(e)
			e.Delivered[Stdout], e.Delivered[Stderr] = max(e.Delivered[Stdout], stdout), max(e.Delivered[Stderr], stderr)
			e.Stop, e.End = outcome, end
		})
		if errors.Is(err, errClosed) { // another goroutine's entry has taken it
			return nil
		}
		return err
	})
}
