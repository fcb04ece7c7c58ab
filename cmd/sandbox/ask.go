package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/approval"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/tools"
)

// screen is locked while a question is shown, so that a script's output cannot draw over it.
var screen sync.RWMutex

// resetTerminal is for output that reached the terminal through another program. It ends an open escape sequence,
// and undoes colours, character set and margins. Wrapping is then switched on, and the rest of the screen cleared.
const resetTerminal = "\x18\x1b\\\x1b[!p\x0f\x1b(B\x1b[0m\x1b[?7h\r\n\x1b[J"

// scriptOutput returns w, less the control characters if it is a terminal that may show a question.
// No reset undoes them all: a script could draw a question of its own, and make ours invisible.
func (p *policyFlags) scriptOutput(w io.Writer) io.Writer {
	if file, ok := w.(*os.File); !ok || len(p.ask) == 0 || !term.IsTerminal(int(file.Fd())) {
		return w
	}
	return transform.NewWriter(w, runes.Map(func(r rune) rune {
		if r != '\r' && isControl(r) {
			return utf8.RuneError
		}
		return r
	}))
}

// askGlobs returns --ask in the names that scripts use. Each must be of a server that is started.
func (p *policyFlags) askGlobs() (globs approval.Globs, _ error) {
	for _, g := range p.ask {
		count := len(globs)
		for _, u := range p.plan.upstreams {
			if pattern, ok := strings.CutPrefix(string(g), u.Name+"."); ok {
				globs = append(globs, tools.NamePart(u.Name)+"."+pattern)
			} else if _, ok := g.forServer(u.Name); ok {
				globs = append(globs, string(g))
			}
		}
		if len(globs) == count {
			return nil, usageErrorf("--ask %s names no server with a granted tool; it grants nothing, so give --allow-tool too", shellWord(string(g)))
		}
	}
	return slices.Compact(globs), nil
}

// gate has the calls that --ask matches put to the terminal.
func (p *policyFlags) gate(cfg sandbox.Config) (sandbox.Config, error) {
	if err := p.asked.Check(cfg.Tools, true); err != nil {
		return cfg, usageErrorf("--ask %v", err)
	}
	secrets := redact.New(redact.Config{Secrets: cfg.Redaction.Secrets})
	return p.asked.Gate(cfg, func(ctx context.Context, call sandbox.ToolCall) error { return askOnTerminal(ctx, call, secrets) }), nil
}

// askOnTerminal opens the terminal itself: standard input is the script's, and may be anyone's data.
func askOnTerminal(ctx context.Context, call sandbox.ToolCall, secrets *redact.Redactor) error {
	question, err := approval.Question(call, secrets)
	if err != nil {
		return err
	}
	screen.Lock()
	defer screen.Unlock()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	inName, outName := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		inName, outName = "CONIN$", "CONOUT$"
	}
	in, inErr := os.OpenFile(inName, os.O_RDWR, 0)
	out, outErr := os.OpenFile(outName, os.O_RDWR, 0)
	defer func() { _, _ = in.Close(), out.Close() }() // either may be nil
	if errors.Join(inErr, outErr) != nil {
		return approval.Denial("it needs the user's approval (--ask), and there is no terminal to ask on")
	}
	// What was typed before the question is no answer to it.
	if in.SetReadDeadline(time.Now().Add(20*time.Millisecond)) == nil {
		_, _ = io.Copy(io.Discard, in)
		_ = in.SetReadDeadline(time.Time{})
	}
	if _, err := io.WriteString(out, resetTerminal+question+"\n\nAllow this call of "+call.Name+"? [y/N] "); err != nil {
		return err
	}
	answer, err := interruptible(ctx, func() (string, error) { return bufio.NewReader(in).ReadString('\n') })
	if err != nil {
		printf(out, "\n")
		return approval.Denial("the user gave no answer")
	} else if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return approval.Denial("the user declined")
	}
	return nil
}
