package api

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
)

func ExampleNewTool() {
	type query struct {
		Email string `json:"email" jsonschema:"The address to look for."`
	}
	find := sandbox.NewTool("crm.find-user", "Finds a user's name.", func(_ context.Context, q query) (string, error) {
		if q.Email != "ada@example.com" {
			return "", sandbox.ToolError{Code: "NOT_FOUND", Message: "no such user"}
		}
		return "Ada", nil
	})
	sb := sandbox.New(sandbox.Config{Tools: []sandbox.Tool{find}})
	defer sb.Close()

	res, err := sb.Run(context.Background(), `await tools.crm.find_user({email: "ada@example.com"})`)
	fmt.Println(string(res.Value), res.Calls[0].Name, err)
	fmt.Print(sb.Declarations())
	// Output:
	// "Ada" crm.find-user <nil>
	// declare const tools: {
	//   crm: {
	//     /** Finds a user's name. */
	//     find_user(input: {
	//       /** The address to look for. */
	//       email: string;
	//     }): Promise<string>;
	//     "find-user": typeof tools.crm.find_user;
	//   };
	// };
}

func ExampleWithTools() {
	sb := sandbox.New(sandbox.Config{Tools: []sandbox.Tool{toolEcho("read"), toolEcho("write")}})
	defer sb.Close()
	res, _ := sb.Run(context.Background(), `Object.keys(tools)`, sandbox.WithTools("read"))
	fmt.Println(string(res.Value))
	// Output: ["read"]
}

func toolEcho(name string) sandbox.Tool {
	return sandbox.Tool{Name: name, Call: func(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil }}
}

func toolFunc(name string, fn func(context.Context) (string, error)) sandbox.Tool {
	return sandbox.Tool{Name: name, Call: func(ctx context.Context, _ json.RawMessage) (json.RawMessage, error) {
		reply, err := fn(ctx)
		return []byte(reply), err
	}}
}

func toolIdentity[T any](name string) sandbox.Tool {
	return sandbox.NewTool(name, "", func(_ context.Context, v T) (T, error) { return v, nil })
}

func toolConfig(tools ...sandbox.Tool) sandbox.Config {
	cfg := roomy()
	cfg.Tools = tools
	return cfg
}

func TestToolsObject(t *testing.T) {
	find := toolEcho("crm.find-user")
	find.Description, find.InputSchema = "Looks up customers.", []byte(`{"type":"object"}`)
	sb := open(t, toolConfig(find, toolEcho("Echo"), toolEcho("secret")))
	grant := sandbox.WithTools("crm.find_user", "Echo")
	for code, want := range map[string]string{
		`[await tools.crm["find-user"]({a: 1}), await tools.crm.find_user(), await tools.Echo(2n ** 70n)]`: `[{"a":1},{},1180591620717411303424]`,
		`[await tools === tools, Object.keys(tools), "x" in tools, "secret" in tools, "Echo" in tools]`:    `[true,["crm","Echo"],false,false,true]`,
		`[JSON.stringify(tools), String(tools)]`:                                                           `["{\"crm\":{}}","[object Object]"]`,
		`await tools.crm.findUsr().catch(e => e.message)`:                                                  `"there is no tool named \"crm.findUsr\"; did you mean crm.find-user?"`,
		`await tools.cmr.find_user().catch(e => e.message.split("; ")[1])`:                                 `"did you mean crm.find-user?"`,
		`await tools.secret().catch(e => e.code + e.message)`:                                              `"ERR_TOOL_NOT_FOUNDthere is no tool named \"secret\""`,
		`[searchTools("customer"), await searchTools("secret")]`:                                           `[[{"name":"crm.find-user","description":"Looks up customers."}],[]]`,
		`getToolSchema("crm.find_user").inputSchema`:                                                       `{"type":"object"}`,
		`try { getToolSchema("secret") } catch (e) { return e.code }`:                                      `"ERR_TOOL_NOT_FOUND"`,
		`try { for (;;) searchTools("x") } catch (e) { return [e.code, await tools.Echo(1)] }`:             `["ERR_TOOL_LIMIT",1]`,
		`const a = {}; a.a = a; await tools.Echo(a).catch(e => e.name)`:                                    `"TypeError"`,
		`const v = await tools.Echo(JSON.parse('{"__proto__":{"x":1}}')); [v.x, {}.x, Object.keys(v)]`:     `[null,null,["__proto__"]]`,
	} {
		wantValue(t, sb, code, want, grant)
	}
	res := wantValue(t, sb, `console.log(tools); searchTools("x").length`, `0`, grant)
	if got := strings.Join(strings.Fields(res.Stdout), " "); got != "{ crm: { 'find-user': [Function: crm.find-user] }, Echo: [Function: Echo] }" || res.Usage.ToolCalls != 0 {
		t.Errorf("printed %s, and counted %d calls", got, res.Usage.ToolCalls)
	}
	wantValue(t, sb, `Object.keys(tools)`, `["Echo"]`, grant, sandbox.WithTools("Echo", "secret"))
	wantValue(t, sb, `Object.keys(tools)`, `[]`, sandbox.WithTools())
	wantError(t, sb, `1`, sandbox.ErrConfig, sandbox.WithTools("nope"))
	if d := sb.Declarations("Echo"); !strings.Contains(d, "Echo") || strings.Contains(d, "secret") {
		t.Errorf("declared %s", d)
	}
}

func TestToolConfigErrors(t *testing.T) {
	schema := func(text string) []sandbox.Tool {
		tool := toolEcho("a")
		tool.InputSchema = []byte(text)
		return []sandbox.Tool{tool}
	}
	for want, tools := range map[string][]sandbox.Tool{
		`"__proto__" has a meaning`: {toolEcho("a.__proto__")},
		`"then" has a meaning`:      {toolEcho("then")},
		`collides with "a"`:         {toolEcho("a"), toolEcho("a.b")},
		`collides with "a.b"`:       {toolEcho("a.b"), toolEcho("a")},
		`collides with "b"`:         {toolEcho("b"), toolEcho("b")},
		`collides with "a-b.c"`:     {toolEcho("a-b.c"), toolEcho("a_b.d")},
		`joined by dots`:            {toolEcho("a..b")},
		`Call: it is nil`:           {sandbox.NewTool[int, int]("a", "", nil)},
		`chan int has no JSON form`: {toolIdentity[struct{ C chan int }]("a")},
		`remote`:                    schema(`{"$ref":"https://example.invalid/s.json"}`),
		`leads back to itself`:      schema(`{"anyOf":[{"$ref":"#"}]}`),
		`"text" is not a type`:      schema(`{"type":"text"}`),
		`not valid JSON`:            schema(`{`),
	} {
		if err := toolConfig(tools...).Validate(); !errors.Is(err, sandbox.ErrConfig) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %s", err, want)
		}
	}
}

type toolBase struct{ ID int64 }

type toolRecord struct {
	toolBase
	Data  []byte          `json:"data,omitempty"`
	When  time.Time       `json:"when,omitzero"`
	Raw   json.RawMessage `json:"raw,omitempty"`
	Big   *big.Int        `json:"big,omitempty"`
	Any   any             `json:"any,omitempty"`
	Count int             `json:"count,string,omitempty"`
	Kids  []toolRecord    `json:"kids,omitempty"`
}

func TestNewTool(t *testing.T) {
	kinds := sandbox.NewTool("kinds", "", func(_ context.Context, m map[string]any) (string, error) {
		return fmt.Sprintf("%T %T", m["a"], m["b"]), nil
	})
	sb := open(t, toolConfig(toolIdentity[toolRecord]("record"), toolIdentity[[]string]("list"), toolIdentity[struct{}]("none"), kinds))
	wantValue(t, sb, `tools.record({ID: 9007199254740993n, data: new Uint8Array([1, 2]), when: new Date(0), raw: [1], big: 10n ** 30n, any: [2n ** 64n + 1n], count: "3", kids: [{ID: 1}]})`,
		`{"ID":9007199254740993,"data":"AQI=","when":"1970-01-01T00:00:00Z","raw":[1],"big":1000000000000000000000000000000,"any":[18446744073709551617],"count":"3","kids":[{"ID":1}]}`)
	wantValue(t, sb, `Promise.all([tools.list(["a"]), tools.list(), tools.none(), tools.kinds({a: 1, b: 2n ** 64n + 1n})])`, `[["a"],null,{},"float64 json.Number"]`)
	for argument, want := range map[string]string{
		``:                           `must have the property "ID" (integer)`,
		`{ID: 1, kids: [{ID: "1"}]}`: `argument.kids[0].ID must be of type integer, not string`,
		`{ID: 1, id: 2}`:             `argument.id must be spelt "ID"`,
		`{ID: 1, x: 2}`:              `argument.x is not a known property; the properties are: "ID", "data"`,
		`{ID: 1, when: "today"}`:     `argument.when must be a Date`,
		`{ID: 1, data: "!"}`:         `argument.data must be a Uint8Array`,
		`{ID: 2n ** 63n}`:            `ID must fit the type int64`,
	} {
		if _, err := wantError(t, sb, `await tools.record(`+argument+`)`, sandbox.ErrException); !strings.Contains(err.Message, want) || err.Line != 1 {
			t.Errorf("%s gave %s on line %d; want %s", argument, err.Message, err.Line, want)
		}
	}
}

func TestToolFailures(t *testing.T) {
	cause := errors.New("password")
	for want, fns := range map[string][]func(context.Context) (string, error){
		"E shown": {
			func(context.Context) (string, error) { return "", sandbox.ToolError{Code: "E", Message: "shown"} },
			func(context.Context) (string, error) {
				return "", fmt.Errorf("hidden: %w", &sandbox.ToolError{Code: "E", Message: "shown"})
			},
		},
		"ERR_HOST the request failed": {
			func(context.Context) (string, error) { runtime.Goexit(); return "", nil },
		},
		"ERR_TOOL_FAILED tool failed": {
			func(context.Context) (string, error) { return "", cause },
			func(context.Context) (string, error) { return "", (*sandbox.ToolError)(nil) },
			func(context.Context) (string, error) { panic(cause) },
			func(context.Context) (string, error) { return "{", nil },
			func(context.Context) (string, error) {
				return strings.Repeat("[", 1001) + strings.Repeat("]", 1001), nil
			},
		},
	} {
		for _, fn := range fns {
			res := wantValue(t, open(t, toolConfig(toolFunc("f", fn))), `tools.f().catch(e => e.code + " " + e.message)`, `"`+want+`"`)
			if len(res.Calls) != 1 || res.Calls[0].Err == nil || len(res.Denials) != 0 {
				t.Errorf("calls %v, denials %v", res.Calls, res.Denials)
			}
		}
	}
}

func TestToolRefusals(t *testing.T) {
	var ran atomic.Int32
	read := toolEcho("read")
	read.ReadOnly = true
	cfg := toolConfig(read, toolEcho("write"),
		toolFunc("never", func(context.Context) (string, error) { ran.Add(1); return "", nil }),
		toolFunc("huge", func(context.Context) (string, error) { return strings.Repeat("1", 2000), nil }))
	cfg.Limits.DataSize, cfg.Limits.ToolCalls = 1000, 2
	cfg.Approve = func(ctx context.Context, call sandbox.ToolCall) error {
		info, _ := sandbox.RunInfoFrom(ctx)
		switch {
		case string(call.Input) == "0":
			panic("broken")
		case call.Name == "never" || call.Name == "read" || info.Caller != "ada":
			return errors.New("no")
		}
		clear(call.Input)
		return nil
	}
	sb, ada := open(t, cfg), sandbox.WithCaller("ada")
	wantValue(t, sb, `[await tools.read(1), await tools.write(2)]`, `[1,2]`, ada)
	for code, want := range map[string]string{
		`await tools.nope()`:                 "ERR_TOOL_NOT_FOUND/",
		`await tools.never(1)`:               "ERR_TOOL_NOT_APPROVED/",
		`await tools.never(0)`:               "ERR_TOOL_NOT_APPROVED/",
		`await tools.never("x".repeat(1e6))`: "ERR_TOOL_DATA_SIZE/DataSize",
		`await tools.huge()`:                 "ERR_TOOL_DATA_SIZE/DataSize",
		`for (;;) await tools.read()`:        "ERR_TOOL_LIMIT/ToolCalls",
	} {
		res, err := wantError(t, sb, code, sandbox.ErrDenied, ada)
		if d := res.Denials; len(d) != 1 || d[0].Code+"/"+d[0].Limit != want || err.Limit != d[0].Limit || err.Hint == "" {
			t.Errorf("%s gave %+v and %+v; want %s", code, d, err, want)
		}
	}
	wantError(t, sb, `await tools.read()`, sandbox.ErrDenied, sandbox.WithLimits(sandbox.Limits{ToolCalls: sandbox.None}))
	if ran.Load() != 0 {
		t.Error("a refused tool ran")
	}
}

func TestToolHangs(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	sb := open(t, toolConfig(toolEcho("echo"), toolFunc("hang", func(context.Context) (string, error) {
		cancel()
		<-t.Context().Done()
		return "", nil
	})))
	res, err := sb.Run(ctx, `await tools.echo(1); await tools.hang(2)`)
	if c := res.Calls; !errors.Is(err, sandbox.ErrCanceled) || len(c) != 2 || c[0].Err != nil || string(c[1].Input) != "2" || !errors.Is(c[1].Err, context.Canceled) {
		t.Errorf("got %v, %+v", err, c)
	}
	wantValue(t, sb, `tools.echo(1)`, `1`)
}

// After some quick calls, the goroutine that reads a call also does it. A tool that
// then blocks or ends that goroutine must hold up nothing.
func TestToolTurnsSlow(t *testing.T) {
	const quickCalls = `for (let i = 0; i < 50; i++) await tools.echo(i);`
	ctx, cancel := context.WithCancel(t.Context())
	meet := make(chan string)
	sb := open(t, toolConfig(toolEcho("echo"),
		toolFunc("take", func(context.Context) (string, error) { return <-meet, nil }),
		toolFunc("give", func(context.Context) (string, error) { meet <- "7"; return "8", nil }),
		toolFunc("quit", func(context.Context) (string, error) { runtime.Goexit(); return "", nil }),
		toolFunc("hang", func(context.Context) (string, error) {
			cancel()
			<-t.Context().Done()
			return "", nil
		})))
	wantValue(t, sb, `let sum = 0; for (let k = 0; k < 10; k++) {`+quickCalls+`
		for (const n of await Promise.all([tools.take(), tools.give()])) sum += n } sum`, `150`)
	wantValue(t, sb, `let failed = 0; for (let k = 0; k < 10; k++) {`+quickCalls+`await tools.quit().catch(() => failed++) } failed`, `10`)
	if res, err := sb.Run(ctx, quickCalls+`await tools.hang()`); !errors.Is(err, sandbox.ErrCanceled) || len(res.Calls) != 51 {
		t.Errorf("got %v after %d calls", err, len(res.Calls))
	}
}

func TestToolApprovalStopsTheClock(t *testing.T) {
	cfg := toolConfig(toolEcho("echo"))
	cfg.Limits.Timeout = time.Second
	cfg.Approve = func(context.Context, sandbox.ToolCall) error {
		time.Sleep(cfg.Limits.Timeout + 100*time.Millisecond) // the passing of the deadline is the event
		return nil
	}
	wantValue(t, open(t, cfg), `tools.echo(1)`, `1`)
}

func TestToolFlood(t *testing.T) {
	const parallel = 16
	var started, running atomic.Int32
	var heap atomic.Uint64
	liveHeap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	full := make(chan struct{})
	cfg := toolConfig(toolFunc("f", func(ctx context.Context) (string, error) {
		defer running.Add(-1)
		if n := running.Add(1); n > parallel {
			t.Errorf("%d calls at once", n)
		}
		switch started.Add(1) {
		case parallel:
			close(full)
		case 9000:
			heap.Store(liveHeap())
		}
		select {
		case <-full:
		case <-ctx.Done():
		}
		return "", nil
	}))
	cfg.Limits.ToolCalls = 20_000
	before := liveHeap()
	res := wantValue(t, open(t, cfg), `const pad = "x".repeat(4000); for (let i = 0; i < 10050; i++) tools.f([i, pad]); 1`, `1`)
	kept := 0
	for i, call := range res.Calls {
		if kept += len(call.Input); call.Input != nil && !strings.HasPrefix(string(call.Input), fmt.Sprintf("[%d,", i)) {
			t.Fatalf("call %d is %.20s", i, call.Input)
		}
	}
	if res.Usage.ToolCalls != 10_050 || len(res.Calls) != 10_000 || kept == 0 || kept > 4<<20 || heap.Load() > before+16<<20 {
		t.Errorf("%d calls, %d records, %d bytes kept; the heap went from %d to %d", res.Usage.ToolCalls, len(res.Calls), kept, before, heap.Load())
	}
}

func TestARunInsideAToolDoesNotInheritRaw(t *testing.T) {
	var sb *sandbox.Sandbox
	sb = open(t, toolConfig(
		toolFunc("raw", func(ctx context.Context) (string, error) { return fmt.Sprint(tools.WantsRaw(ctx)), nil }),
		toolFunc("nest", func(ctx context.Context) (string, error) {
			res, err := sb.Run(ctx, `await tools.raw()`)
			return string(res.Value), err
		})))
	wantValue(t, sb, `[await tools.raw({}, {raw: true}), await tools.nest({}, {raw: true})]`, `[true,false]`)
}
