package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func TestSecretsAreRemovedEverywhere(t *testing.T) {
	const secret, header = `zq"secret/zq`, "zq-header-zq"
	cfg := roomy()
	cfg.Validator, cfg.Env = nil, map[string]string{"S": secret, "H": header}
	cfg.Redaction.Secrets = []string{secret}
	cfg.Net.Headers = map[string]http.Header{"api.example.com": {"Authorization": {"Bearer " + header}}}
	cfg.Tools = []sandbox.Tool{sandbox.NewTool("fail", "", func(_ context.Context, s string) (int, error) { return 0, errors.New(s) })}
	sb := open(t, cfg)
	for _, code := range []string{
		`({[S]: S, H})`,
		`for (const c of S) process.stdout.write(c); console.error({S, H}, JSON.stringify(S))`,
		`const e = new Error(S); e.name = H; throw e`,
		`throw new Error("x".repeat(8192 - 6) + S)`,
		`console.log("x".repeat(1000 - 6) + S)`,
		`await tools.fail(S).catch(() => {})`,
		`require("fs").readFileSync("/" + H)`,
		`require("` + header + `")`,
	} {
		var streamed strings.Builder
		res, err := sb.Run(t.Context(), "const {S, H} = process.env;\n"+code,
			sandbox.WithOutput(&streamed, &streamed), sandbox.WithLimits(sandbox.Limits{OutputSize: 1000}))
		all := fmt.Sprintf("%s %s %s %s %+v %v", res.Value, res.Stdout, res.Stderr, &streamed, res.Denials, err)
		for _, call := range res.Calls {
			all += fmt.Sprintf("%s %v", call.Input, call.Err)
		}
		if e, ok := errors.AsType[*sandbox.Error](err); ok {
			all += fmt.Sprint(e.Stack, e.Findings)
		}
		if strings.Contains(all, "zq") || res.Redactions == 0 {
			t.Errorf("%s\nmade %d redactions, and gave %s", code, res.Redactions, strings.ReplaceAll(all, "xx", ""))
		}
	}
}

// A script that guesses at a secret it was never given must learn nothing from a
// right beginning: not at a cut, not at a kill, and not from the order of the stream.
func TestRedactionConfirmsNoGuess(t *testing.T) {
	cfg := roomy()
	cfg.Limits.OutputSize, cfg.Redaction.Secrets = 100, []string{"right-and-more"}
	sb := open(t, cfg)
	for _, code := range []string{
		`console.log("x".repeat(95) + input + "!".repeat(99))`,
		`process.stdout.write(input); console.error("|")`,
		`process.stdout.write(input); new ArrayBuffer(2 ** 33)`,
		`throw "x".repeat(8192 - 5) + input + "!"`,
	} {
		seen := func(guess string) string {
			var streamed strings.Builder
			res, err := sb.Run(t.Context(), code, sandbox.WithInput(guess), sandbox.WithOutput(&streamed, &streamed))
			return strings.ReplaceAll(fmt.Sprint(&streamed, res.Stdout, res.Redactions, err), guess, "GUESS")
		}
		if right, wrong := seen("right"), seen("wrong"); right != wrong {
			t.Errorf("%s\ngave %.200q for a right guess, and %.200q for a wrong one", code, right, wrong)
		}
	}
}

func TestCredentialShapes(t *testing.T) {
	const code, key = `console.log(input, "ID-12"); input`, "AKIA" + "Q7RT2WXN4ZP6LM3B"
	cfg := roomy()
	if res := wantValue(t, open(t, cfg), code, `"`+key+`"`, sandbox.WithInput(key)); res.Stdout != "[REDACTED] ID-12\n" {
		t.Errorf("printed %q", res.Stdout)
	}
	cfg.Redaction = sandbox.Redaction{KeepCredentials: true, Patterns: []*regexp.Regexp{regexp.MustCompile(`ID-\d+`)}}
	if res := wantValue(t, open(t, cfg), code, `"`+key+`"`, sandbox.WithInput(key)); res.Stdout != key+" [REDACTED]\n" {
		t.Errorf("printed %q", res.Stdout)
	}
	for _, r := range []sandbox.Redaction{{Secrets: []string{""}}, {Patterns: []*regexp.Regexp{nil}}} {
		if err := (sandbox.Config{Redaction: r}).Validate(); !errors.Is(err, sandbox.ErrConfig) {
			t.Errorf("%+v: got %v", r, err)
		}
	}
}

func TestPIIIsRestoredOnlyForTools(t *testing.T) {
	var got string
	dir := t.TempDir()
	cfg := roomy()
	cfg.Redaction.PII, cfg.Limits.FileOps, cfg.FS.Mounts = true, 1, []sandbox.Mount{{Path: "/out", Dir: dir, Writable: true}}
	cfg.Tools = []sandbox.Tool{sandbox.NewTool("cc", "", func(_ context.Context, to string) ([]string, error) {
		got = to
		return []string{"bo@example.com", to}, nil
	})}
	s := openSession(t, open(t, cfg))
	wantValue(t, s, `const to = input; require("fs").writeFileSync("to", to); to`, `"[EMAIL_1]"`, sandbox.WithInput("ada@example.com"))
	res := wantValue(t, s, `await tools.cc(to)`, `["[EMAIL_2]","[EMAIL_1]"]`)
	if restored := string(res.Restored().Value); got != "ada@example.com" || restored != `["bo@example.com","ada@example.com"]` || readFile(t, dir+"/to") != "[EMAIL_1]" {
		t.Errorf("the tool got %q, and the caller %s", got, restored)
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestOutputIsStreamed(t *testing.T) {
	cfg := roomy()
	gate := newTurnstile(&cfg)
	sb := open(t, cfg)
	// The script goes on only after its first line has been delivered.
	var got strings.Builder
	w := writerFunc(func(p []byte) (int, error) { gate.pass <- struct{}{}; return got.Write(p) })
	wantValue(t, sb, `console.log(1); await tools.wait(); console.error(2); console.log(3)`, `null`, sandbox.WithOutput(w, w))
	if got.String() != "1\n2\n3\n" {
		t.Errorf("got %q", got.String())
	}
	for _, w := range []writerFunc{
		func([]byte) (int, error) { return 0, io.ErrClosedPipe },
		func([]byte) (int, error) { panic("a broken writer") },
		func([]byte) (int, error) { <-t.Context().Done(); return 0, nil },
	} {
		res := wantValue(t, sb, `console.log(1); console.log(2)`, `null`, sandbox.WithOutput(w, nil), sandbox.WithLimits(sandbox.Limits{Timeout: 2 * time.Second}))
		if res.Stdout != "1\n2\n" {
			t.Errorf("kept %q", res.Stdout)
		}
	}
}

func ExampleRedaction() {
	sb := sandbox.New(sandbox.Config{Redaction: sandbox.Redaction{PII: true}})
	res, err := sb.Run(context.Background(), "`Write to ${input}`", sandbox.WithInput("ada@example.com"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value), string(res.Restored().Value))
	// Output: "Write to [EMAIL_1]" "Write to ada@example.com"
}
