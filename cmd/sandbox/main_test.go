package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/sandbox/sandbox"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"sandbox": main, "shop": shop, "wordy": wordy})
}

// shop is an upstream MCP server.
func shop() {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	for _, name := range []string{"price", "refund", "wipe"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, map[string]string) (*mcp.CallToolResult, []string, error) {
			return nil, []string{name, os.Getenv("SHOP_KEY"), os.Getenv("PORT")}, nil
		})
	}
	server.AddResource(&mcp.Resource{Name: "list", URI: "shop://list"}, nil)
	_, _ = os.Stderr.WriteString(os.Getenv("SHOP_SAYS"))
	if slices.Contains(os.Args, "--complain") {
		fmt.Fprintln(os.Stderr, "bad arguments:", os.Args[2:])
		os.Exit(3)
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script", RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "resave": resave},
		Setup: func(env *testscript.Env) error {
			site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				var call struct{ ID int }
				if key, ok := strings.CutPrefix(r.URL.Path, "/mcp/"); ok && json.NewDecoder(r.Body).Decode(&call) == nil {
					w.Header().Set("Content-Type", "application/json")
					_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%d,"error":{"code":1,"message":"bad key %s"}}`, call.ID, key)
					return
				}
				_, _ = io.WriteString(w, "served")
			}))
			env.Defer(site.Close)
			env.Setenv("SITE", site.Listener.Addr().String())
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

// exits is "exits CODE PROGRAM ARG...": exec, with the exit code that it must give.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, code := ts.Exec(args[1], args[2:]...), 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("the exit code is %d, want %s", code, args[0])
	}
}

// resave is "resave ENCODING FILE...": it writes FILE.saved with CRLF, as a Windows editor would.
func resave(ts *testscript.TestScript, _ bool, args []string) {
	as := map[string]encoding.Encoding{
		"bom": unicode.UTF8BOM, "le": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"be": unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "unmarked": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	}[args[0]]
	for _, name := range args[1:] {
		text, err := as.NewEncoder().String(strings.ReplaceAll(ts.ReadFile(name), "\n", "\r\n"))
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(name+".saved"), []byte(text), 0o600))
	}
}

// TestFlagsAreFrozen compares the commands' flags with those that have been released.
func TestFlagsAreFrozen(t *testing.T) {
	var now strings.Builder
	for _, c := range commands {
		var help strings.Builder
		dispatch(stdio{out: &help}, []string{"help", c.name})
		now.WriteString(c.name + "\n")
		for line := range strings.Lines(help.String()) {
			if strings.HasPrefix(line, "  -") {
				now.WriteString(c.name + " " + strings.Fields(line)[0] + "\n")
			}
		}
	}
	if released, _ := os.ReadFile("testdata/flags.txt"); string(released) != now.String() {
		t.Errorf("testdata/flags.txt may only gain lines. The flags are now:\n%s", &now)
	}
}

func TestOnlyTheKindDecidesTheExitCode(t *testing.T) {
	for want, err := range map[int]error{
		1: &sandbox.Error{Kind: "unheard of"},
		5: fmt.Errorf("timeout: %w", &sandbox.Error{Kind: sandbox.ErrDenied, Message: "process.exit(7)"}),
	} {
		if got := exitCode(err); got != want {
			t.Errorf("%v: got %d, want %d", err, got, want)
		}
	}
}

func TestATimeoutOnStandardInputSaysSo(t *testing.T) {
	silent, w := io.Pipe()
	defer w.Close()
	var out strings.Builder
	dispatch(stdio{in: silent, out: &out, err: io.Discard}, []string{"run", "--json", "--timeout", "1s", "-e", `require("fs").readFileSync(0)`})
	if !strings.Contains(out.String(), "waiting for standard input") {
		t.Error(&out)
	}
}
