package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/share"
)

var errClosed = errors.New("the attempt is over")

// A writer gathers what has happened, and appends it when something depends on that. What
// several goroutines have gathered goes in one entry. After one failure it appends nothing more.
type writer struct {
	ctx    context.Context // for the store; it outlasts the run
	store  Store
	vault  *redact.Vault
	failed func(error)
	size   atomic.Int64 // of the journal
	begun  atomic.Bool  // it has an entry

	mu      sync.Mutex
	pending Entry
	dirty   bool

	appending sync.Mutex // guards the rest
	index     int
	tokens    int       // how many are in the journal
	delivered Delivered // as the journal has it
	err       error
}

// note changes the next entry, and never blocks.
func (w *writer) note(change func(*Entry)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.pending)
	w.dirty = true
}

// commit is note, and returns once that and all before it is durable.
func (w *writer) commit(change func(*Entry)) error {
	w.note(change)
	w.appending.Lock()
	defer w.appending.Unlock()
	w.mu.Lock()
	e, dirty := w.pending, w.dirty
	w.pending, w.dirty = Entry{}, false
	w.mu.Unlock()
	if w.err != nil || !dirty {
		return w.err
	}
	e.Index, e.Time, e.Tokens = w.index, time.Now().UnixMicro(), w.vault.Since(w.tokens)
	var data []byte
	_ = share.DoAtOnce(w.ctx, time.Time{}, func(shift *share.Shift) {
		var b bytes.Buffer
		encoder := json.NewEncoder(&b)
		encoder.SetEscapeHTML(false) // or a recorded value would not be the same bytes
		w.err = encoder.Encode(&e)
		data = b.Bytes()
		shift.Spend(len(data))
	})
	if w.err == nil {
		w.err = errors.New("the journal ended its goroutine")
		defer func() {
			if w.err != nil && !errors.Is(w.err, errClosed) {
				w.failed(w.err)
			}
		}()
		w.err = hook.Guard(func() error { return w.store.Append(w.ctx, w.index, data) })
	}
	w.begun.Store(w.err == nil)
	if w.err == nil && e.Delivered != nil {
		w.delivered = *e.Delivered
	}
	w.index, w.tokens = w.index+1, w.tokens+len(e.Tokens)
	w.size.Add(int64(len(data) - len(e.Tape))) // which was counted when it came
	if w.err == nil && e.Stop != "" {
		w.err = errClosed
		return nil
	}
	return w.err
}

// counted reports whether the journal has count as delivered.
func (w *writer) counted(kind, count int) bool {
	w.appending.Lock()
	defer w.appending.Unlock()
	return w.delivered[kind] >= count
}
