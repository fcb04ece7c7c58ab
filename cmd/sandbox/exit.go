package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// exitCodes is part of the command's contract; docs/command.md has the table.
var exitCodes = map[sandbox.Kind]int{
	sandbox.ErrException: exitFailure,
	sandbox.ErrConfig:    exitUsage,
	sandbox.ErrSyntax:    3,
	sandbox.ErrRejected:  4,
	sandbox.ErrDenied:    5,
	sandbox.ErrTimeout:   6,
	sandbox.ErrMemory:    7,
	sandbox.ErrLimit:     8,
	sandbox.ErrBusy:      9,
	sandbox.ErrIsolation: 10,
	sandbox.ErrInternal:  11,
	sandbox.ErrClosed:    11,
	sandbox.ErrSuspended: 12,
	sandbox.ErrDiverged:  13,
	sandbox.ErrJournal:   14,
	sandbox.ErrCanceled:  130,
}

// An exitStatus ends a command that has nothing more to report. It may be 0.
type exitStatus int

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// usageErrorf reports a mistake in the flags, or in a file that they name.
func usageErrorf(format string, args ...any) error {
	return &sandbox.Error{Kind: sandbox.ErrConfig, Message: fmt.Errorf(format, args...).Error()}
}

func canceledError() error { return &sandbox.Error{Kind: sandbox.ErrCanceled, Message: "interrupted"} }

func exitCode(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if e, ok := errors.AsType[*sandbox.Error](err); ok {
		if code, ok := scriptExit(e); ok {
			return code
		}
		return cmp.Or(exitCodes[e.Kind], exitFailure) // no kind may read as success
	}
	return exitFailure
}

// scriptExit recognises process.exit(n).
func scriptExit(e *sandbox.Error) (code int, ok bool) {
	exit, ok := errors.AsType[wire.ExitCode](e)
	return max(int(exit)&0xff, exitFailure), ok && e.Kind == sandbox.ErrException // 256 must not read as success
}

// errorText words an error that has no place in a script.
func errorText(err error) string {
	e, ok := err.(*sandbox.Error) //nolint:errorlint // a wrapper's own words must be kept
	if !ok {
		return inFlags(strings.ReplaceAll(err.Error(), "sandbox: config: ", ""))
	}
	if hint := flagHint(e.Hint); hint != "" {
		return inFlags(e.Message) + ". " + hint
	}
	return inFlags(e.Message)
}
