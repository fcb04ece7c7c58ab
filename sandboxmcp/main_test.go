package sandboxmcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"github.com/sandbox/sandbox"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "upstream" {
		serveAsCommand(os.Args[2])
		return
	}
	goleak.VerifyTestMain(m)
}

// A request is what a fake server is asked.
type request struct {
	ID     json.RawMessage
	Method string
	Params struct {
		Name, Cursor string
		Arguments    json.RawMessage
	}
}

// A fake is a server that is written by hand, so that it can misbehave. It returns
// the JSON of a result, or one of the words below.
type fake func(request) string

const silence, hangUp = "silence", "hang up"

func (f fake) serve(in io.Reader, out io.Writer) {
	lines := bufio.NewScanner(in)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		var r request
		if json.Unmarshal(lines.Bytes(), &r) != nil || r.ID == nil {
			continue
		}
		answer := `"error":{"code":-32601,"message":"no such method"}`
		if r.Method == "initialize" {
			answer = `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"fake","version":"1"}}`
		} else if strings.HasPrefix(r.Method, "tools/") {
			switch answer = f(r); answer {
			case silence:
				continue
			case hangUp:
				return
			}
			answer = `"result":` + strings.ReplaceAll(answer, "\n", "")
		}
		fmt.Fprintf(out, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", r.ID, answer)
	}
}

func (f fake) upstream(name string) Upstream {
	return Upstream{Name: name, Allow: []string{"*"}, Transport: func(context.Context) (mcp.Transport, error) {
		requests, toServer := io.Pipe()
		fromServer, answers := io.Pipe()
		go func() {
			f.serve(requests, answers)
			requests.Close()
			answers.Close()
		}()
		return &mcp.IOTransport{Reader: fromServer, Writer: toServer}, nil
	}}
}

// offering is a server with the named tools, which take any object.
func offering(call fake, names ...string) fake {
	return func(r request) string {
		if r.Method == "tools/call" {
			return call(r)
		}
		var list []string
		for _, name := range names {
			list = append(list, fmt.Sprintf(`{"name":%q,"description":"Does %s.","inputSchema":{"type":"object"}}`, name, name))
		}
		return `{"tools":[` + strings.Join(list, ",") + `]}`
	}
}

func text(s string) string {
	quoted, _ := json.Marshal(s)
	return `{"content":[{"type":"text","text":` + string(quoted) + `}]}`
}

func echo(r request) string { return text(fmt.Sprintf(`[%q,%s]`, r.Params.Name, r.Params.Arguments)) }

func serveAsCommand(mode string) {
	switch mode {
	case "broken":
		fmt.Fprintln(os.Stderr, "missing API key")
		os.Exit(3)
	case "indiscreet":
		fmt.Fprintln(os.Stderr, "bad key", os.Getenv("KEY"), "and", os.Getenv("PEM"), "for", os.Getenv("MODE"))
		os.Exit(3)
	case "child":
		time.Sleep(time.Hour)
	}
	fmt.Println("a banner that is not JSON")
	offering(func(r request) string {
		fmt.Println(`{"level":30,"id":7,"method":"tools/call","got":{"jsonrpc":"2.0","id":1}}` + "\n{'level': 'info'}\n" +
			`{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"what?"}}` + "\n" + `{"long":"` + strings.Repeat("x", 100<<10) + `"}`)
		switch r.Params.Name {
		case "die":
			return hangUp
		case "huge":
			return text(strings.Repeat("x", maxUpstreamMessage))
		case "spawn":
			child := exec.Command(os.Args[0], "upstream", "child")
			child.Stdout, _ = os.OpenFile(os.Getenv("FIFO"), os.O_WRONLY, 0)
			return text(fmt.Sprint(child.Start() == nil))
		}
		return text(fmt.Sprintf(`[%q,%q]`, os.Getenv("GIVEN"), os.Getenv("HOST_SECRET")))
	}, "env", "die", "huge", "spawn").serve(os.Stdin, os.Stdout)
}

func roomy() sandbox.Config {
	return sandbox.Config{
		Limits:    sandbox.Limits{Timeout: 2 * time.Minute, CPUPercent: 100},
		Validator: sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { return nil }),
	}
}

// connect returns a sandbox with the tools of upstreams, and what Connect reported.
func connect(t *testing.T, upstreams ...Upstream) (*sandbox.Sandbox, error) {
	client, err := Connect(t.Context(), upstreams...)
	cfg := roomy()
	cfg.Tools = client.Tools()
	sb := sandbox.New(cfg)
	t.Cleanup(func() { sb.Close(); client.Close() })
	return sb, err
}

func mustConnect(t *testing.T, upstreams ...Upstream) *sandbox.Sandbox {
	t.Helper()
	sb, err := connect(t, upstreams...)
	must(t, err)
	return sb
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantValue(t *testing.T, sb *sandbox.Sandbox, code, want string) *sandbox.Result {
	t.Helper()
	res, err := sb.Run(t.Context(), code)
	if err != nil || string(res.Value) != want {
		t.Errorf("%.200s\ngave %.500s, %v; want %s", code, res.Value, err, want)
	}
	return res
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if absent, ok := strings.CutPrefix(part, "not "); strings.Contains(got, absent) == ok {
			t.Errorf("want %q in:\n%.2000s", part, got)
		}
	}
}

func wantProblem(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil || errors.Is(err, sandbox.ErrConfig) {
		t.Fatalf("got %v; want a problem that is no config error", err)
	}
	wantText(t, err.Error(), parts...)
}
