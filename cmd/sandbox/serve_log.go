package main

import (
	"log/slog"
	"os"
)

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
