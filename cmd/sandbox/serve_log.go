package main

import (
	"bytes"
	"log/slog"
	"os"
	"sync"
)

// An upstreamLog turns each line that upstream servers print into a record, so
// that standard error stays JSON, and no line can pass for an audit record.
type upstreamLog struct {
	log *slog.Logger

	mu   sync.Mutex
	line []byte
}

func (u *upstreamLog) Write(text []byte) (int, error) {
	const maxLine = 4 << 10
	u.mu.Lock()
	defer u.mu.Unlock()
	for part := range bytes.Lines(text) {
		u.line = append(u.line, part[:min(len(part), maxLine-len(u.line))]...)
		if part[len(part)-1] == '\n' {
			u.endLine()
		}
	}
	return len(text), nil
}

func (u *upstreamLog) endLine() {
	if line := bytes.TrimSpace(u.line); len(line) > 0 {
		u.log.Info("upstream_stderr", "text", string(line))
	}
	u.line = u.line[:0]
}

func (u *upstreamLog) flush() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.endLine()
}

// An auditFile says when records start to be lost, which slog does not. Its
// handler makes one call at a time.
type auditFile struct {
	file    *os.File
	log     *slog.Logger
	failing bool
}

func (a *auditFile) Write(record []byte) (int, error) {
	n, err := a.file.Write(record)
	if err != nil && !a.failing {
		a.log.Error("audit_log_failed", "error", err.Error())
	}
	a.failing = err != nil
	return n, err
}
