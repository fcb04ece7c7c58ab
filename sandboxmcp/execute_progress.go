package sandboxmcp

import (
	"bytes"
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	progressGap       = 250 * time.Millisecond // the least between two notifications
	progressHeartbeat = time.Second            // the most, after that, while the script is silent
	maxProgressText   = 200
)

// A progress tells the client that a run goes on, and the last line that it
// printed. The sandbox has redacted what it is given.
type progress struct {
	latest  chan string // holds one line, the newest
	stopped chan struct{}
	done    chan struct{}
}

func startProgress(ctx context.Context, session *mcp.ServerSession, token any) *progress {
	p := &progress{latest: make(chan string, 1), stopped: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(p.done)
		for count := 1.0; ; count++ {
			params := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count}
			select {
			case params.Message = <-p.latest:
			case <-time.After(progressHeartbeat):
			case <-p.stopped:
				return
			}
			if session.NotifyProgress(ctx, params) != nil {
				return
			}
			select {
			case <-time.After(progressGap):
			case <-p.stopped:
				return
			}
		}
	}()
	return p
}

// Write never blocks. The sandbox makes one call at a time.
func (p *progress) Write(text []byte) (int, error) {
	line := bytes.TrimSpace(text)
	if line = line[bytes.LastIndexByte(line, '\n')+1:]; len(line) > 0 {
		select {
		case <-p.latest:
		default:
		}
		p.latest <- string(bytes.ToValidUTF8(line[:min(len(line), maxProgressText)], nil))
	}
	return len(text), nil
}

// stop returns once no notification can follow the result.
func (p *progress) stop() {
	close(p.stopped)
	<-p.done
}
