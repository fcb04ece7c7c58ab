package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/transform"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/plaintext"
)

// errInterrupted is Ctrl-C at the prompt.
var errInterrupted = errors.New("interrupted")

// A lineReader gives the REPL its lines, and [io.EOF] after the last.
type lineReader interface {
	read(ctx context.Context, prompt string) (string, error)
	interactive() bool
}

// newLineReader takes lines of at most limit bytes.
func newLineReader(std stdio, limit int64, complete completer) lineReader {
	in, _ := std.in.(*os.File)
	out, _ := std.out.(*os.File)
	if in == nil || out == nil || !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return &pipedLines{in: bufio.NewReader(std.in), limit: limit}
	}
	t := &terminalLines{in: in, out: out}
	t.editor = term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{t, out}, "")
	complete.bind(t.editor)
	return t
}

type pipedLines struct {
	in      *bufio.Reader
	limit   int64
	scanner *bufio.Scanner
}

func (*pipedLines) interactive() bool { return false }

func (p *pipedLines) read(ctx context.Context, _ string) (string, error) {
	return interruptible(ctx, func() (string, error) {
		if p.scanner == nil {
			var text io.Reader = p.in
			// The decoder waits for three bytes, which would hold up a first line of "1\n".
			if start, _ := p.in.Peek(2); len(start) == 2 && (start[0] >= utf8.RuneSelf || start[0] == 0 || start[1] == 0) {
				text = transform.NewReader(p.in, decoderFor(start))
			}
			p.scanner = bufio.NewScanner(text)
			p.scanner.Buffer(nil, int(p.limit))
		}
		switch {
		case p.scanner.Scan():
			return p.scanner.Text(), nil
		case errors.Is(p.scanner.Err(), bufio.ErrTooLong):
			return "", &sandbox.Error{Kind: sandbox.ErrLimit, Message: "a line is over the limit of " + plaintext.Size(p.limit), Hint: "Raise --max-code-size."}
		case p.scanner.Err() != nil:
			return "", p.scanner.Err()
		}
		return "", io.EOF
	})
}

// terminalLines edits lines, with a history. The terminal is raw only meanwhile, so
// that Ctrl-C is a signal while an entry runs.
type terminalLines struct {
	in, out     *os.File
	editor      *term.Terminal
	interrupted bool
}

func (*terminalLines) interactive() bool { return true }

func (t *terminalLines) read(ctx context.Context, prompt string) (string, error) {
	state, err := term.MakeRaw(int(t.in.Fd()))
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(int(t.in.Fd()), state) }()
	if width, height, err := term.GetSize(int(t.out.Fd())); err == nil && width > 0 {
		_ = t.editor.SetSize(width, height) // it fails only where the read will
	}
	t.editor.SetPrompt(prompt)
	return interruptible(ctx, func() (string, error) {
		t.interrupted = false
		line, err := t.editor.ReadLine()
		switch {
		case t.interrupted:
			return "", errInterrupted
		case errors.Is(err, io.EOF):
			printf(t.out, "\r\n")
		}
		return line, err
	})
}

// Read feeds the editor a key at a time. The editor would take Ctrl-C for the end
// of input, so it gets keys that clear and end the line in its place.
func (t *terminalLines) Read(p []byte) (int, error) {
	const ctrlC, endEraseEnter = 3, "\x05\x15\r"
	n, err := t.in.Read(p[:1])
	if n == 1 && p[0] == ctrlC {
		t.interrupted = true
		n = copy(p, endEraseEnter)
	}
	return n, err
}
