package main

import (
	"bytes"
	"encoding/json"
	"sync"
)

const maxLogs = 1 << 20

// A logTail keeps the newest records of a slog.JSONHandler: about maxLogs bytes, and at least one.
type logTail struct {
	mu      sync.Mutex
	records []json.RawMessage
	size    int
}

func (t *logTail) Write(record []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.records, t.size = append(t.records, bytes.Clone(record)), t.size+len(record)
	for t.size > maxLogs && len(t.records) > 1 {
		t.size -= len(t.records[0])
		t.records[0], t.records = nil, t.records[1:]
	}
	return len(record), nil
}

func (t *logTail) json() (json.RawMessage, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return json.Marshal(append([]json.RawMessage{}, t.records...))
}
