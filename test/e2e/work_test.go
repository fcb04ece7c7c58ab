//go:build unix

package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var csvSize = flag.Int("csv-size", 200_000, "the least bytes of TestWork's gzipped CSV")

// TestWork streams a file, keeps its summary in a session, draws it, and is asked before a deletion.
func TestWork(t *testing.T) {
	memory, err := filepath.Abs("node_modules/@modelcontextprotocol/server-memory/dist/index.js")
	must(t, err)
	if _, err := os.Stat(memory); err != nil {
		t.Skip("run npm install in test/e2e")
	}
	for _, major := range []string{"v1", "v2"} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(major+"/"+transport, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				must(t, os.Mkdir(dir+"/data", 0o700))
				must(t, os.WriteFile(dir+"/mcp.json", fmt.Appendf(nil,
					`{"mcpServers": {"memory": {"command": "node", "args": [%q], "env": {"MEMORY_FILE_PATH": %q}}}}`, memory, dir+"/memory.jsonl"), 0o600))
				flags := []string{
					"--mcp-config", dir + "/mcp.json", "--allow-tool", "memory.*", "--ask", "memory.delete_*", "--allow-read", dir + "/data", "--timeout", "10m",
				}
				target := append([]string{command(t), "serve"}, flags...)
				if transport == "http" {
					target = []string{token}
					for range 2 {
						target = append(target, "http://"+startReplica(t, append(flags, "--state-dir", dir+"/state")...).address+"/mcp")
					}
				}
				args := append([]string{"work.mjs", major, dir, fmt.Sprint(*csvSize), transport}, target...)
				out, err := exec.CommandContext(t.Context(), "node", args...).CombinedOutput()
				t.Logf("%s", out)
				must(t, err)
			})
		}
	}
}
