package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/plaintext"
)

// What a run's records keep. Past maxErrorBytes an error is cut to shortError.
const (
	maxRecords    = 10_000
	maxInputBytes = 4 << 20
	maxErrorBytes = 1 << 20
	shortError    = 256
)

// A Record is one call of a tool.
type Record struct {
	Name     string
	Input    json.RawMessage
	Err      error
	Duration time.Duration
	Key      string
}

// A log keeps the records, and sees that each call is reported once: when it
// ends, or when the run does.
type log struct {
	mu                     sync.Mutex
	records                []Record
	pending                []*entry
	inputBytes, errorBytes int
}

type entry struct {
	name  string
	index int // in records, unless it is maxRecords
	start time.Time
}

func (l *log) begin(name, key string, input []byte) *entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &entry{name, len(l.records), time.Now()}
	l.pending = append(l.pending, e)
	if e.index < maxRecords {
		record := Record{Name: name, Key: key}
		if l.inputBytes+len(input) <= maxInputBytes {
			l.inputBytes += len(input)
			record.Input = bytes.Clone(input) // the tool may change its own
		}
		l.records = append(l.records, record)
	}
	return e
}

func (l *log) end(e *entry, o outcome, report func(broker.Event)) {
	text := ""
	if o.err != nil {
		text = fmt.Sprint(o.err) // the user's code: outside the lock, and fmt survives its panic
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.pending, e); i >= 0 {
		l.pending = slices.Delete(l.pending, i, i+1)
		if len(text) > shortError && l.errorBytes+len(text) > maxErrorBytes {
			o.err = errors.New(strings.Clone(strings.ToValidUTF8(plaintext.Clip(text, shortError), "")))
		} else {
			l.errorBytes += len(text)
		}
		l.settle(e, o, report)
	}
}

func (l *log) settle(e *entry, o outcome, report func(broker.Event)) {
	event := o.event("call", e.name)
	event.Duration = time.Since(e.start)
	if e.index < maxRecords {
		l.records[e.index].Err, l.records[e.index].Duration = o.err, event.Duration
	}
	report(event)
}

// close ends the calls that are still going. Nothing changes afterwards.
func (l *log) close(report func(broker.Event)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.pending {
		l.settle(e, cutOff(), report)
	}
	l.pending = nil
}
