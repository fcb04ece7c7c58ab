package journal

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
)

var errFull = errors.New("full")

// A smallStore takes one entry, and no more.
type smallStore struct{ File }

func (s *smallStore) Append(ctx context.Context, index int, entry []byte) error {
	if index > 0 {
		return errFull
	}
	return s.File.Append(ctx, index, entry)
}

// Deliver raises its count and then commits. Between the two, another goroutine may take the
// count into an entry of its own, and then break the journal or close it.
func TestOutputIsDeliveredIfAnotherEntryCountedIt(t *testing.T) {
	for _, c := range []struct {
		name    string
		counted int // console records, in the other goroutine's entry
		closes  bool
		want    error
	}{
		{"counted", 1, false, nil},
		{"not counted", 0, false, errFull},
		{"closed", 1, true, errClosed},
	} {
		store := &smallStore{File{Path: filepath.Join(t.TempDir(), "journal")}}
		a := Begin(t.Context(), Config{Store: store, Stop: func(error) {}}, new(Record), Start{})
		// Deliver calls this once it knows what is fresh, so it can play the other goroutine.
		a.impatient = func() <-chan struct{} {
			a.delivered[Console] = c.counted
			if c.closes {
				if err := a.Close(t.Context(), "timeout", 0, 0, nil); err != nil {
					t.Fatal(err)
				}
			} else if _, err := a.Deliver(Stdout, 1); err != nil {
				t.Fatal(err)
			}
			return nil
		}
		if fresh, err := a.Deliver(Console, 1); fresh != 1 || !errors.Is(err, c.want) {
			t.Errorf("%s: got %d, %v; want 1, %v", c.name, fresh, err, c.want)
		}
		if record, err := Read(t.Context(), store, 1<<20); err != nil || record.Delivered[Console] != c.counted {
			t.Errorf("%s: the journal is %+v, %v", c.name, record, err)
		}
	}
}

// A late reply that waits for the store may take the end of the attempt into its own entry.
func TestCloseSucceedsIfAnotherEntryTookTheEnd(t *testing.T) {
	store := &File{Path: filepath.Join(t.TempDir(), "journal")}
	a := Begin(t.Context(), Config{Store: store, Stop: func(error) {}}, new(Record), Start{})
	await := func(noted func(*Entry) bool) {
		for done := false; !done; runtime.Gosched() {
			a.writer.mu.Lock()
			done = noted(&a.writer.pending)
			a.writer.mu.Unlock()
		}
	}
	late, closed := make(chan error, 1), make(chan error)
	a.writer.appending.Lock()
	go func() { late <- a.writer.commit(func(e *Entry) { e.Tape = []byte{1} }) }()
	await(func(e *Entry) bool { return e.Tape != nil })
	go func() { closed <- a.Close(t.Context(), "timeout", 0, 0, nil) }()
	await(func(e *Entry) bool { return e.Stop != "" })
	a.writer.appending.Unlock()
	if err := <-closed; err != nil {
		t.Error(err)
	}
	<-late
	if record, err := Read(t.Context(), store, 1<<20); err != nil || len(record.Stops) != 1 {
		t.Errorf("the journal is %+v, %v", record, err)
	}
}

func TestAFullJournalTakesLittleMore(t *testing.T) {
	var cause error
	a := Begin(t.Context(), Config{Limit: 1, Stop: func(err error) { cause = err }}, new(Record), Start{})
	a.count(1)
	if a.Tape(&wire.Tape{Events: make([]byte, maxExcess)}); cause != nil {
		t.Errorf("a call in flight was cut off: %v", cause)
	}
	if a.Tape(&wire.Tape{Events: []byte{1}}); !errors.Is(cause, ErrTooLarge) || len(a.writer.pending.Tape) != maxExcess {
		t.Errorf("%v, with %d bytes of tape", cause, len(a.writer.pending.Tape))
	}
}
