//go:build unix

package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTypeScriptClient(t *testing.T) {
	packages, err := filepath.Abs("node_modules/@modelcontextprotocol")
	must(t, err)
	if _, err := os.Stat(packages); err != nil {
		t.Skip("run npm install in test/e2e")
	}
	for _, major := range []string{"v1", "v2"} {
		for _, transport := range []string{"stdio", "http"} {
			t.Run(major+"/"+transport, func(t *testing.T) {
				t.Parallel()
				dir, err := filepath.EvalSymlinks(t.TempDir())
				must(t, err)
				type server struct {
					Command string            `json:"command"`
					Args    []string          `json:"args"`
					Env     map[string]string `json:"env,omitempty"`
				}
				config, err := json.Marshal(map[string]map[string]server{"mcpServers": {
					"files":  {"node", []string{packages + "/server-filesystem/dist/index.js", dir}, nil},
					"memory": {"node", []string{packages + "/server-memory/dist/index.js"}, map[string]string{"MEMORY_FILE_PATH": dir + "/memory.jsonl"}},
				}})
				must(t, err)
				must(t, os.WriteFile(dir+"/mcp.json", config, 0o600))
				must(t, os.WriteFile(dir+"/people.csv", []byte("Ada,engines\nGrace,compilers\nFrances,compilers\n"), 0o600))

				flags := []string{"--mcp-config", dir + "/mcp.json", "--allow-tool", "files.*,memory.*", "--timeout", "10m", "--max-concurrent", "1"}
				target := append([]string{command(t), "serve"}, flags...)
				if transport == "http" {
					target = []string{"http://" + startReplica(t, flags...).address + "/mcp", token}
				}
				out, err := exec.CommandContext(t.Context(), "node", append([]string{"client.mjs", major, dir, transport}, target...)...).CombinedOutput()
				t.Logf("%s", out)
				must(t, err)
			})
		}
	}
}
