package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sandbox/sandbox"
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
	sandbox.ErrCanceled:  130,
}

// An exitStatus is a failure that the command has already reported.
type exitStatus int

func (s exitStatus) Error() string { return "exit status " + strconv.Itoa(int(s)) }

// usageErrorf reports a mistake in the flags, or in a file that they name.
func usageErrorf(format string, args ...any) error {
	return &sandbox.Error{Kind: sandbox.ErrConfig, Message: fmt.Errorf(format, args...).Error()}
}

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
		return exitCodes[e.Kind]
	}
	return exitFailure
}

// scriptExit recognises process.exit(n), which the library reports only in words.
// A script that throws the same words gains nothing that process.exit would not give.
func scriptExit(e *sandbox.Error) (code int, ok bool) {
	text, ok := strings.CutPrefix(e.Message, "the script exited with code ")
	code, err := strconv.Atoi(text)
	if !ok || err != nil || e.Kind != sandbox.ErrException {
		return 0, false
	}
	return max(code&0xff, exitFailure), true // 256 must not read as success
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
