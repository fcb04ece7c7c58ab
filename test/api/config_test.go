package api

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func TestValidateNamesEveryProblem(t *testing.T) {
	for _, cfg := range []sandbox.Config{{}, sandbox.Restrictive(), sandbox.Default(), sandbox.Permissive(), {Limits: sandbox.Limits{ToolCalls: sandbox.None}}} {
		if err := cfg.Validate(); err != nil {
			t.Error(err)
		}
	}
	cfg := sandbox.Config{
		Limits:    sandbox.Limits{Timeout: 5, Memory: sandbox.None, CPUPercent: 101, FileOps: -2},
		Isolation: &sandbox.Process{Reuse: -1, UID: -1, Spares: -2, Command: []string{}},
		Validator: sandbox.Rules{Threshold: 9, Ignore: []string{"evil"}, Patterns: []sandbox.Pattern{{}}},
		Env:       map[string]string{"a=b": ""},
	}
	_, runErr := sandbox.New(cfg).Run(t.Context(), `1`)
	for _, err := range []error{cfg.Validate(), sandbox.New(cfg).Start(t.Context()), runErr} {
		for _, field := range strings.Fields(`Limits.Timeout Limits.Memory Limits.CPUPercent Limits.FileOps Process.Reuse Process.UID
			Process.Spares Process.Command Rules.Threshold Rules.Ignore Rules.Patterns[0] Env`) {
			if !errors.Is(err, sandbox.ErrConfig) || !strings.Contains(err.Error(), field) {
				t.Errorf("%v\ndoes not name %s", err, field)
			}
		}
	}
}

func TestWithLimitsCannotLoosen(t *testing.T) {
	sb := open(t, sandbox.Config{Limits: sandbox.Limits{ToolCalls: sandbox.None}})
	for _, l := range []sandbox.Limits{
		{Timeout: time.Minute}, {CPUTime: time.Minute}, {CPUPercent: 51}, {Memory: 1 << 30}, {FileOps: 1}, {NetRequests: 1}, {ToolCalls: 1},
		{CodeSize: 1 << 20}, {DataSize: 1 << 30}, {OutputSize: 1 << 30}, {DiskWrite: 1 << 30}, {ClockStep: time.Microsecond}, {Timeout: -1},
	} {
		wantError(t, sb, `1`, sandbox.ErrConfig, sandbox.WithLimits(l))
	}
	wantValue(t, sb, `1`, `1`, sandbox.WithLimits(sandbox.Limits{CPUTime: 4 * time.Second, FileOps: sandbox.None, ClockStep: time.Second}))
}

func TestNewCopiesTheConfig(t *testing.T) {
	cfg := roomy()
	cfg.Env = map[string]string{"A": "before"}
	sb := open(t, cfg)
	cfg.Env["A"] = "after"
	wantValue(t, sb, `process.env.A`, `"before"`)
}

func TestValidator(t *testing.T) {
	const code = "console.log('ran')\nif (input) eval('1')"
	with := func(v sandbox.Validator) *sandbox.Sandbox {
		cfg := roomy()
		cfg.Validator = v
		return open(t, cfg)
	}
	res, e := wantError(t, with(nil), code, sandbox.ErrRejected)
	if res.Stdout != "" || len(e.Findings) != 1 || e.Findings[0].Rule != "eval" || e.Line != 2 || e.Column != 12 {
		t.Errorf("got %+v, printed %q", e.Findings, res.Stdout)
	}
	wantValue(t, with(sandbox.Rules{Ignore: []string{"eval"}}), code, `null`)

	const suspicious = `try { require("fs-extra") } catch {}`
	wantValue(t, with(nil), suspicious, `null`)
	wantError(t, with(sandbox.Rules{Threshold: sandbox.SeverityWarning}), suspicious, sandbox.ErrRejected)

	todo := sandbox.Rules{Patterns: []sandbox.Pattern{{Rule: "todo", Regexp: regexp.MustCompile(`TODO`)}}}
	if _, e := wantError(t, with(todo), "1\n// é TODO", sandbox.ErrRejected); e.Line != 2 || e.Column != 6 {
		t.Errorf("got %v", e)
	}

	errNoImports := errors.New("no imports")
	own := with(sandbox.ValidatorFunc(func(_ context.Context, s sandbox.Script) error {
		if slices.Contains(s.Imports, "node:process") {
			return errNoImports
		}
		panic("a validator that fails refuses the script")
	}))
	if _, e := wantError(t, own, `import "node:process"`, sandbox.ErrRejected); !errors.Is(e, errNoImports) {
		t.Errorf("%v does not wrap the cause", e)
	}
	wantError(t, own, `1`, sandbox.ErrRejected)

	deaf := with(sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { <-t.Context().Done(); return nil }))
	wantError(t, deaf, `1`, sandbox.ErrTimeout, sandbox.WithLimits(sandbox.Limits{Timeout: 100 * time.Millisecond}))
}

func TestCompile(t *testing.T) {
	validations := 0
	cfg := roomy()
	cfg.Isolation = sandbox.Process{Reuse: 10}
	cfg.Validator = sandbox.ValidatorFunc(func(ctx context.Context, s sandbox.Script) error {
		validations++
		return sandbox.Rules{}.Validate(ctx, s)
	})
	sb := open(t, cfg)
	// Without input this never ends, so Compile cannot have run it.
	p, err := sb.Compile(t.Context(), `while (!input) await 0; (input as number) * 2`)
	if err != nil {
		t.Fatal(err)
	}
	for n := 1; n < 4; n++ {
		var got int
		if res, err := p.Run(t.Context(), sandbox.WithInput(n)); err != nil || res.Decode(&got) != nil || got != n*2 {
			t.Errorf("gave %d, %v", got, err)
		}
	}
	if validations != 1 {
		t.Errorf("validated %d times", validations)
	}
	for code, kind := range map[string]sandbox.Kind{`let let`: sandbox.ErrSyntax, `eval("1")`: sandbox.ErrRejected} {
		if _, err := sb.Compile(t.Context(), code); !errors.Is(err, kind) {
			t.Errorf("%s: got %v", code, err)
		}
	}
}
