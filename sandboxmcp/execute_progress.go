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
// printed or that an upstream reported.
type progress struct {
	stopped chan struct{}
	done    chan struct{}
}

func startProgress(ctx context.Context, session *mcp.ServerSession, token any, latest latestLine) *progress {
	p := &progress{stopped: make(chan struct{}), done: make(chan struct{})}
	go func() {
		defer close(p.done)
		for count := 1.0; ; count++ {
			params := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: count}
			select {
			case params.Message = <-latest:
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

// A latestLine holds one line, the newest. What it is given has been redacted.
type latestLine chan string

// Write never blocks. Of two lines that come at once, either is kept.
func (l latestLine) Write(text []byte) (int, error) {
	line := bytes.TrimSpace(text)
	if line = line[bytes.LastIndexByte(line, '\n')+1:]; len(line) > 0 {
		select {
		case <-l:
		default:
		}
		select {
		case l <- printable(string(line[:min(len(line), maxProgressText)])):
		default:
		}
	}
	return len(text), nil
}

// stop returns once no notification can follow the result.
func (p *progress) stop() {
	close(p.stopped)
	<-p.done
}
