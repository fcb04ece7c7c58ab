package sandboxmcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// stopGrace is how long a server has to exit, after its input ends and again after SIGTERM.
	stopGrace = time.Second
	// shownStderr is how much of its standard error an error repeats. More is kept, so
	// that a long secret which reaches into that part is still whole.
	shownStderr, maxStderrTail = 512, 16 << 10
)

// A serverProcess is a running Command. The SDK's CommandTransport would leave
// its children running, and the server that npx starts is one.
type serverProcess struct {
	cmd           *exec.Cmd
	group         processGroup
	stdin, stdout *os.File
	stderr        *stderrTail
	exited        chan struct{}
}

func startServerProcess(u Upstream, stderr *sync.Mutex) (*serverProcess, error) {
	// Starting would say that the program is what is missing.
	if _, err := os.Stat(u.Dir); u.Dir != "" && err != nil {
		return nil, fmt.Errorf("its working directory: %w", err)
	}
	p := &serverProcess{
		cmd:    exec.Command(findProgram(u.Command[0], u.Env["PATH"]), u.Command[1:]...),
		stderr: &stderrTail{to: u.Stderr, shared: stderr}, exited: make(chan struct{}),
	}
	p.cmd.Env = []string{} // nil would inherit everything
	for _, name := range inheritedVariables {
		if value, ok := os.LookupEnv(name); ok {
			p.cmd.Env = append(p.cmd.Env, name+"="+value)
		}
	}
	for name, value := range u.Env {
		p.cmd.Env = append(p.cmd.Env, name+"="+value)
	}
	// The pipes are our own, so that Wait does not close one with a reply still in it.
	input, stdin, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer input.Close()
	stdout, output, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, stdin.Close())
	}
	defer output.Close()
	p.stdin, p.stdout = stdin, stdout
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = input, output, p.stderr
	p.cmd.Dir, p.cmd.WaitDelay = u.Dir, attemptGap
	if p.group, err = startGroup(p.cmd); err != nil {
		return nil, errors.Join(err, stdin.Close(), stdout.Close())
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState says how it ended
		p.group.release()
		close(p.exited)
	}()
	return p, nil
}

// findProgram looks in the PATH that the server will have, as desktop clients do.
func findProgram(name, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if filepath.Base(name) == name && filepath.IsAbs(dir) {
			if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
				return found
			}
		}
	}
	return name
}

func (p *serverProcess) transport() mcp.Transport {
	return &mcp.IOTransport{
		Reader: io.NopCloser(&messageLines{from: bufio.NewReaderSize(p.stdout, 64<<10)}),
		Writer: p.stdin, MaxLineLength: maxUpstreamMessage,
	}
}

// stop asks ever less politely, as the protocol says to.
func (p *serverProcess) stop() {
	_ = p.stdin.Close() // the session may have closed it
	for _, step := range []func(){p.group.terminate, p.group.kill} {
		select {
		case <-p.exited:
		case <-time.After(stopGrace):
			step()
		}
	}
	<-p.exited
	_ = p.stdout.Close()
}

// lastWords says how a Command that failed to connect ended, and what it printed last.
func (c *connection) lastWords(ctx context.Context, u Upstream) (text string) {
	p := c.process
	if p == nil {
		return ""
	}
	select {
	case <-p.exited:
		text = "; the command ended with " + p.cmd.ProcessState.String()
	case <-ctx.Done():
	case <-time.After(stopGrace / 2):
	}
	p.stderr.mu.Lock()
	defer p.stderr.mu.Unlock()
	// Cutting or quoting a secret would hide it from conceal.
	if tail := strings.TrimSpace(u.conceal(string(p.stderr.tail))); tail != "" {
		text += fmt.Sprintf("; its stderr ends %q", tail[max(0, len(tail)-shownStderr):])
	}
	return text
}

// stderrTail passes a server's standard error on, and keeps the end of it.
type stderrTail struct {
	to     io.Writer
	shared *sync.Mutex

	mu   sync.Mutex
	tail []byte
}

func (s *stderrTail) Write(p []byte) (int, error) {
	s.mu.Lock()
	s.tail = append(s.tail, p[max(0, len(p)-maxStderrTail):]...)
	s.tail = s.tail[max(0, len(s.tail)-maxStderrTail):]
	s.mu.Unlock()
	if s.to != nil {
		s.shared.Lock()
		defer s.shared.Unlock()
		_, _ = s.to.Write(p) // a broken log must not stop the server
	}
	return len(p), nil
}

// messageLines drops the lines that are not JSON-RPC. Many servers print a banner
// or a log among their messages, and the SDK would hang up.
type messageLines struct {
	from    *bufio.Reader
	pending []byte
	long    bool // a line is over the limit, and is passed on for the SDK to refuse
}

func (m *messageLines) Read(p []byte) (int, error) {
	for len(m.pending) == 0 {
		if m.long {
			return m.from.Read(p)
		} else if err := m.nextLine(); err != nil && len(m.pending) == 0 {
			return 0, err
		}
	}
	n := copy(p, m.pending)
	m.pending = m.pending[n:]
	return n, nil
}

func (m *messageLines) nextLine() error {
	piece, err := m.from.ReadSlice('\n')
	line := bytes.Clone(bytes.TrimLeft(piece, " \t\ufeff"))
	object := bytes.HasPrefix(line, []byte("{"))
	for errors.Is(err, bufio.ErrBufferFull) && !m.long {
		if piece, err = m.from.ReadSlice('\n'); object {
			line = append(line, piece...)
			m.long = len(line) > maxUpstreamMessage
		}
	}
	if m.long || object && isMessage(line) {
		m.pending = line
	}
	return err
}

// isMessage keeps a message that is damaged, so that its call fails rather than waits.
func isMessage(line []byte) bool {
	if !bytes.Contains(line, []byte(`"jsonrpc"`)) {
		return false
	}
	var m struct{ JSONRPC, ID, Method json.RawMessage }
	return json.Unmarshal(line, &m) != nil || m.JSONRPC != nil && (m.Method != nil || m.ID != nil && string(m.ID) != "null")
}
