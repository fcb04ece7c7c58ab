package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/wire"
)

// ErrTooLarge is a journal that is over the limit that it was read with.
var ErrTooLarge = errors.New("the journal is too large")

// A Record is what a journal's entries add up to. Start is nil if there are none.
type Record struct {
	Start     *Start
	Imports   []Import
	Tape      []byte
	Calls     []*Recorded // by ID, from 1
	Tokens    []redact.Token
	Delivered Delivered
	Stops     []Stop
	End       *End

	entries int
	size    int64
}

// Recorded is what is known of one call.
type Recorded struct {
	Call
	Reply       *Reply // nil if it was cut off, or waits
	Begun       bool   // its effect may have started
	Waits       bool
	Made, Ended int64 // as Entry.Time
	closed      bool  // a later call has closed what it opened
}

// A Stop is the end of an attempt, after so many calls.
type Stop struct {
	Outcome string
	Time    int64
	Calls   int
}

// Read reads at most limit bytes of entries. The store may block or panic.
func Read(ctx context.Context, store Store, limit int64) (*Record, error) {
	r := new(Record)
	for data, err := range store.Read(ctx) {
		if err != nil {
			return nil, err
		}
		if r.size += int64(len(data)); r.size > limit {
			return nil, ErrTooLarge
		}
		stopped := share.Do(ctx, func(shift *share.Shift) {
			if shift.Spend(len(data)) {
				err = r.add(data)
			}
		})
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", r.entries, err)
		} else if stopped != nil || ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		r.entries++
	}
	return r, nil
}

func (r *Record) add(data []byte) error {
	var e Entry
	err := json.Unmarshal(data, &e)
	switch {
	case e.Start != nil && e.Start.Version != Version: // whatever else does not fit
		return fmt.Errorf("it has format %d, and this release reads format %d", e.Start.Version, Version)
	case err != nil:
		return fmt.Errorf("it is damaged, or not a journal's: %w", err)
	case e.Index != r.entries || (e.Start != nil) != (r.entries == 0) || r.End != nil:
		return errors.New("it is out of place")
	case e.Start != nil && len(e.Start.Seed) != seedSize, e.Delivered != nil && slices.Min(e.Delivered[:]) < 0, e.End != nil && e.End.Value == nil:
		return errors.New("it is damaged")
	case e.Start != nil:
		r.Start = e.Start
	}
	r.Imports, r.Tape, r.Tokens, r.End = append(r.Imports, e.Imports...), append(r.Tape, e.Tape...), append(r.Tokens, e.Tokens...), e.End
	for _, c := range e.Calls {
		if c.ID != len(r.Calls)+1 {
			return fmt.Errorf("call %d is out of place", c.ID)
		}
		r.Calls = append(r.Calls, &Recorded{Call: c, Made: e.Time})
	}
	if e.Delivered != nil {
		r.Delivered = *e.Delivered
	}
	if e.Stop != "" {
		r.Stops = append(r.Stops, Stop{e.Stop, e.Time, len(r.Calls)})
	}
	return r.settle(&e)
}

// settle notes what e says of calls.
func (r *Record) settle(e *Entry) error {
	var err error
	pending := func(id int) *Recorded {
		if c := r.call(id); c != nil && c.Reply == nil {
			return c
		}
		err = fmt.Errorf("call %d is unknown, or has been answered", id)
		return new(Recorded)
	}
	for _, id := range e.Begun {
		c := pending(id)
		c.Begun, c.Waits = true, false
	}
	for _, id := range e.Suspended {
		c := pending(id)
		c.Begun, c.Waits = false, true
	}
	for i, reply := range e.Replies {
		c := pending(reply.ID)
		c.Reply, c.Ended, c.Waits = &e.Replies[i], e.Time, false
		if opener := r.call(c.Handle); opener != nil && c.Closes {
			opener.closed = true
		}
	}
	return err
}

func (r *Record) call(id int) *Recorded {
	if id < 1 || id > len(r.Calls) {
		return nil
	}
	return r.Calls[id-1]
}

// isOpen reports whether what c opens or uses may still be needed.
func (r *Record) isOpen(c *Recorded) bool {
	if opener := r.call(c.Handle); opener != nil {
		c = opener
	}
	return !c.closed
}

// SkipStdin reads from stdin what the record holds of it, and checks that it is the same. stdin
// may be nil if no more of it can be needed.
func (r *Record) SkipStdin(stdin io.Reader) error {
	const other = Diverged("standard input is not the journal's; give it again from its start")
	begun, ended := false, false
	for _, c := range r.Calls {
		if c.Service != wire.Stdin || c.Reply == nil || c.Reply.Code != "" {
			continue
		}
		if begun, ended = true, len(c.Reply.Body) == 0; stdin == nil {
			continue
		}
		got := make([]byte, max(1, len(c.Reply.Body)))
		if n, _ := io.ReadFull(stdin, got); !bytes.Equal(got[:n], c.Reply.Body) {
			return other
		}
	}
	if stdin == nil && begun && !ended && r.End == nil {
		return other
	}
	return nil
}

func (r *Reply) answer() broker.Answer {
	return broker.Answer{
		Reply: wire.Reply{Fault: wire.Fault{Code: r.Code, Message: r.Message, Hint: r.Hint, Denied: r.Denied}, Result: r.Result, Body: r.Body},
		Limit: r.Limit, Counts: r.Counts, Saved: r.Saved,
	}
}

func replyOf(id int, a broker.Answer) Reply {
	return Reply{id, a.Fault.Code, a.Fault.Message, a.Fault.Hint, a.Fault.Denied, a.Limit, a.Result, a.Body, a.Counts, a.Saved}
}
