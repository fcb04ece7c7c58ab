package sandboxmcp

import (
	"bytes"
	"encoding/json"
	"sync"

	"github.com/sandbox/sandbox/internal/wire"
)

// taskTools finds the tools that can be called only as tasks, which we do not do. The
// SDK drops that field of a tool, so this is the Writer of an [mcp.LoggingTransport]:
// a wrapper of our own would hide the connection's unexported methods from the SDK.
type taskTools struct {
	mu    sync.Mutex
	names map[string]bool // nil unless a page is awaited
}

// watch begins to collect names, and stop returns them.
func (t *taskTools) watch() (stop func() map[string]bool) {
	names := map[string]bool{}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.names = names
	return func() map[string]bool {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.names = nil
		return names
	}
}

func (t *taskTools) Write(line []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	message, read := bytes.CutPrefix(line, []byte("read: "))
	if t.names == nil || !read || !bytes.Contains(message, []byte(`"taskSupport"`)) {
		return len(line), nil
	}
	var page struct {
		Result struct {
			Tools []struct {
				Name      string
				Execution struct{ TaskSupport string }
			}
		}
	}
	_ = json.Unmarshal(message, &page) // a field of the wrong type is left empty
	for _, tool := range page.Result.Tools {
		if tool.Execution.TaskSupport == "required" && len(tool.Name) <= wire.MaxToolName && len(t.names) < maxListTools {
			t.names[tool.Name] = true
		}
	}
	return len(line), nil
}
