package main

import (
	"io"
	"strings"
	"sync"
	"unicode"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/plaintext"
)

const maxLogLine = 4 << 10

// An upstreamLog turns what upstream servers print into bounded lines with no secret.
// A server may print its own variables, and whatever a script has sent it.
type upstreamLog struct {
	show func(line string)

	mu      sync.Mutex
	secrets *redact.Stream
	line    []byte
}

func newUpstreamLog(secrets []string, show func(line string)) *upstreamLog {
	return &upstreamLog{show: show, secrets: redact.New(redact.Config{Secrets: secrets}).NewStream()}
}

func (u *upstreamLog) Write(text []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.add(u.secrets.Write(string(text)))
	return len(text), nil
}

func (u *upstreamLog) flush() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.add(u.secrets.Flush(false) + "\n")
}

func (u *upstreamLog) add(text string) {
	for part := range strings.Lines(text) {
		u.line = append(u.line, part[:min(len(part), maxLogLine+1-len(u.line))]...) // one more, for Clip to see
		if part[len(part)-1] != '\n' {
			continue
		}
		if line := strings.TrimRightFunc(plaintext.Clip(string(u.line), maxLogLine), unicode.IsSpace); line != "" {
			u.show(line)
		}
		u.line = u.line[:0]
	}
}

// printLine shows a server's line to a person, and never in the middle of a question.
func printLine(w io.Writer) func(line string) {
	return func(line string) {
		screen.RLock()
		defer screen.RUnlock()
		printf(w, "%s\n", inert(line))
	}
}
