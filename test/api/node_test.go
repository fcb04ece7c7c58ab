package api

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/google/go-cmp/cmp"

	"github.com/sandbox/sandbox"
)

var node = flag.String("node", "", "renew the recorded outputs in testdata/node with this Node executable")

// TestNode runs each program in testdata/node, and expects what Node printed.
func TestNode(t *testing.T) {
	programs, err := filepath.Glob("testdata/node/*/*.[jt]s")
	if err != nil || len(programs) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	cfg := roomy()
	cfg.Redaction.KeepCredentials = true // two programs print some
	sb := open(t, cfg)
	// The corpus must fit Default, apart from time, which depends on the machine.
	untimed := sandbox.Default()
	untimed.Limits.Timeout, untimed.Limits.CPUPercent = cfg.Limits.Timeout, cfg.Limits.CPUPercent
	for i, path := range programs {
		if testing.Short() && i%8 != 0 { // a script has one goroutine, so a sample does for the race detector
			continue
		}
		name := strings.TrimSuffix(path, filepath.Ext(path))
		t.Run(strings.TrimPrefix(filepath.ToSlash(name), "testdata/node/"), func(t *testing.T) {
			t.Parallel()
			if *node != "" {
				record(t, path, name+".out")
			}
			sb := sb
			if strings.Contains(path, "corpus") && !raceEnabled {
				sb = open(t, untimed)
			}
			res, err := sb.Run(t.Context(), readFile(t, path))
			check := func(form string, res *sandbox.Result, err error) {
				if err != nil {
					t.Errorf("as a %s: %v", form, err)
				}
				if diff := cmp.Diff(strings.Split(readFile(t, name+".out"), "\n"), strings.Split(res.Stdout, "\n")); diff != "" {
					t.Errorf("as a %s, the output differs (-Node +sandbox):\n%.4000s", form, diff)
				}
			}
			check("script", res, err)
			if strings.Contains(path, "corpus") || strings.Contains(path, "language") {
				host := cfg
				host.Modules = map[string]string{"program": readFile(t, path)}
				res, err = sb.Derive(host).Run(t.Context(), `import "program"`)
				check("module", res, err)
			}
		})
	}
}

func record(t *testing.T, program, recording string) {
	var args []string
	if filepath.Ext(program) == ".ts" {
		// Node only strips types, so enums and parameter properties are lowered for it.
		args = []string{"--input-type=module", "--eval", lowerTypeScript(t, readFile(t, program))}
	} else {
		args = []string{program}
	}
	cmd := exec.Command(*node, args...)
	cmd.Env = []string{"TZ=UTC", "LANG=en_US.UTF-8"}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("Node: %v", err)
	}
	if err := os.WriteFile(recording, out, 0o644); err != nil {
		t.Fatal(err)
	}
}

func lowerTypeScript(t *testing.T, source string) string {
	result := api.Transform(source, api.TransformOptions{Loader: api.LoaderTS, KeepNames: true})
	if len(result.Errors) > 0 {
		t.Fatal(result.Errors[0].Text)
	}
	return string(result.Code)
}
