package main

import (
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/sandbox/sandbox"
)

// A script is source, and what errors call it.
type script struct{ name, code string }

// readScript reads the file at path, or standard input for "-".
func readScript(ctx context.Context, std stdio, path string, limit int64) (script, error) {
	code, err := readArgument(ctx, std, path, limit, "CodeSize")
	return script{displayName(path), code}, err
}

func displayName(path string) string {
	if path == "-" {
		return "<stdin>"
	}
	return path
}

// readArgument reads a file or standard input, under the named field of Limits.
func readArgument(ctx context.Context, std stdio, path string, limit int64, field string) (string, error) {
	text, err := interruptible(ctx, func() (string, error) {
		if path == "-" {
			return decodeText(displayName(path), std.in, limit)
		}
		return readText(path, limit)
	})
	switch {
	case err == nil || errors.Is(err, sandbox.ErrCanceled):
		return text, err
	case errors.Is(err, errTooLarge):
		return "", &sandbox.Error{Kind: sandbox.ErrLimit, Limit: field, Message: err.Error(), Hint: "Raise Limits." + field + "."}
	}
	return "", usageErrorf("%w", err)
}

// interruptible waits for a read that nothing can cancel, such as a terminal's,
// unless ctx ends first. The process is then about to exit, which ends the read.
func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var (
		text string
		err  error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		text, err = read()
	}()
	select {
	case <-done:
		return text, err
	case <-ctx.Done():
		return "", canceledError()
	}
}

// readInput gives the JSON that --input names or holds.
func readInput(ctx context.Context, std stdio, arg string, limit int64) (json.RawMessage, error) {
	name, text := "--input", arg
	trimmed := strings.TrimSpace(arg)
	looksLikeJSON := trimmed == "" || strings.ContainsAny(trimmed[:1], `{["`) || json.Valid([]byte(arg))
	if exists(arg) || !looksLikeJSON {
		var err error
		if text, err = readArgument(ctx, std, arg, limit, "DataSize"); err != nil {
			if e, ok := errors.AsType[*sandbox.Error](err); ok && arg != "-" && !exists(arg) {
				e.Hint = `--input takes a file, - or JSON text; a JSON string needs its double quotes.`
			}
			return nil, err
		}
		name = displayName(arg)
	}
	if strings.TrimSpace(text) == "" {
		return nil, usageErrorf("%s is empty; the input must be JSON", name)
	}
	var input json.RawMessage
	err := json.Unmarshal([]byte(text), &input)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line, column := position(text, int(syntax.Offset)-1)
		return nil, usageErrorf("%s:%d:%d: the input is not JSON: %w", name, line, column, err)
	}
	return input, err
}

// position gives the line and column, from 1, of a byte of text.
func position(text string, offset int) (line, column int) {
	before := text[:min(max(offset, 0), len(text))]
	return 1 + strings.Count(before, "\n"), 1 + len([]rune(before[strings.LastIndexByte(before, '\n')+1:]))
}
