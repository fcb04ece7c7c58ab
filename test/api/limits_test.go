package api

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
)

func TestHostile(t *testing.T) {
	sb := open(t, sandbox.Config{Validator: noValidator, Limits: sandbox.Limits{Timeout: time.Minute, CPUPercent: 100}})
	for line := range strings.Lines(readFile(t, "testdata/hostile.tsv")) {
		kinds, code, ok := strings.Cut(strings.TrimSpace(line), "\t")
		if !ok {
			continue
		}
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			// Only a script that may end by its deadline gets a short one.
			var limits sandbox.Limits
			if strings.Contains(kinds, "timeout") {
				limits.Timeout = 400 * time.Millisecond
			}
			_, err := sb.Run(t.Context(), code, sandbox.WithLimits(limits))
			var e *sandbox.Error
			if !errors.As(err, &e) || !slices.Contains(strings.Split(kinds, ","), string(e.Kind)) {
				t.Errorf("got %v; want one of %s", err, kinds)
			}
			wantValue(t, sb, `1 + 1`, `2`)
		})
	}
}

func TestLimitsHold(t *testing.T) {
	sb := open(t, roomy())
	for _, c := range []struct {
		limits sandbox.Limits
		code   string
		kind   sandbox.Kind
		limit  string
	}{
		{sandbox.Limits{Timeout: 50 * time.Millisecond}, `await new Promise(r => setTimeout(r, 1e6))`, sandbox.ErrTimeout, "Timeout"},
		{sandbox.Limits{CPUTime: 200 * time.Millisecond}, `console.log("kept"); Array(2 ** 32 - 1).indexOf(1)`, sandbox.ErrTimeout, "CPUTime"},
		{sandbox.Limits{Memory: 32 << 20}, `console.log("kept"); const a = []; for (;;) a.push("x".repeat(1e5) + a.length)`, sandbox.ErrMemory, "Memory"},
		// Under the rlimit, and gone again before the script ends.
		{sandbox.Limits{Memory: 32 << 20}, `new Uint8Array(48 << 20).fill(1).length`, sandbox.ErrMemory, "Memory"},
		{sandbox.Limits{CodeSize: 4}, `1 + 1`, sandbox.ErrLimit, "CodeSize"},
		{sandbox.Limits{DataSize: 10}, `"123456789"`, sandbox.ErrLimit, "DataSize"},
	} {
		t.Run(c.limit, func(t *testing.T) {
			res, e := wantError(t, sb, c.code, c.kind, sandbox.WithLimits(c.limits))
			if e.Limit != c.limit || e.Hint == "" || strings.Contains(c.code, "kept") && res.Stdout != "kept\n" {
				t.Errorf("%s\ngave %v, limit %q and output %q", c.code, e, e.Limit, res.Stdout)
			}
		})
	}
	wantValue(t, sb, `"12345678"`, `"12345678"`, sandbox.WithLimits(sandbox.Limits{DataSize: 10, CodeSize: 10}))
}

func TestTheCompilerIsInsideTheLimits(t *testing.T) {
	cfg := roomy()
	cfg.Limits = sandbox.Limits{CodeSize: 4 << 20, Timeout: 2 * time.Second}
	_, err := open(t, cfg).Run(t.Context(), strings.Repeat("[", 4<<20))
	if !errors.Is(err, sandbox.ErrLimit) && !errors.Is(err, sandbox.ErrMemory) && !errors.Is(err, sandbox.ErrTimeout) && !errors.Is(err, sandbox.ErrSyntax) {
		t.Errorf("got %v", err)
	}
}

func TestInputLimits(t *testing.T) {
	sb := open(t, roomy())
	nested := func(n int) sandbox.RunOption {
		return sandbox.WithInput(json.RawMessage(strings.Repeat("[", n) + `"[\"["` + strings.Repeat("]", n)))
	}
	wantValue(t, sb, `input.length`, `1`, nested(1000))
	wantError(t, sb, `1`, sandbox.ErrLimit, nested(1001))
	wantError(t, sb, `1`, sandbox.ErrLimit, sandbox.WithInput("0123456789"), sandbox.WithLimits(sandbox.Limits{DataSize: 10}))
	wantError(t, sb, `1`, sandbox.ErrConfig, sandbox.WithInput(make(chan int)))
	wantError(t, sb, `1`, sandbox.ErrConfig, sandbox.WithInput(json.RawMessage(`{`)))
}

func TestOutputIsCut(t *testing.T) {
	sb, limit := open(t, roomy()), sandbox.WithLimits(sandbox.Limits{OutputSize: 6})
	res := wantValue(t, sb, `console.error("ab"); for (let i = 0; i < 1e4; i++) console.log("éé".repeat(99)); 1`, `1`, limit)
	if res.Stderr != "ab\n" || res.Stdout != "é" || !res.Truncated {
		t.Errorf("got %+v", res)
	}
	if res := wantValue(t, sb, `console.log("12345")`, `null`, limit); res.Truncated {
		t.Error("output that just fits is marked as cut")
	}
}

func TestGarbageIsNotKilled(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector's shadow memory counts against the limit")
	}
	cfg := roomy()
	cfg.Limits.Memory = 64 << 20
	res := wantValue(t, open(t, cfg), `
		let n = 0
		for (let i = 0; i < 300; i++) n += new Uint8Array(4 << 20).fill(1).length
		for (let i = 0; i < 5e5; i++) n += [{i}, "x" + i].length
		n`, `1259291200`)
	if u := res.Usage; u.CPU <= 0 || u.Wall <= 0 || u.PeakMemory < 4<<20 || u.PeakMemory > 64<<20 {
		t.Errorf("usage is %+v", u)
	}
}

// The engine's patterns hold on to their last text, so one that is kept must not have seen a long one.
func TestPatternsDoNotKeepLongTexts(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector's shadow memory counts against the limit")
	}
	cfg := roomy()
	cfg.Limits.Memory = 64 << 20
	wantValue(t, open(t, cfg), `const text = "a".repeat(1 << 20); `+strings.Repeat(`/a/.test(text) + `, 40)+`0`, `40`)
	wantValue(t, open(t, cfg), `const ids = []
		for (let i = 0; i < 80; i++) {
			const text = "id" + i + "," + "x".repeat(1 << 20)
			ids.push(text.match(/id\d+/)[0], text.split(",", 1)[0])
		}
		ids.length`, `160`)
}

// A slow machine can only make the share smaller, so this is no timed test.
func TestCPUShare(t *testing.T) {
	limits := sandbox.Limits{CPUPercent: 20, CPUTime: 400 * time.Millisecond}
	res, _ := wantError(t, open(t, roomy()), `for (;;);`, sandbox.ErrTimeout, sandbox.WithLimits(limits))
	if res.Usage.Wall < time.Second {
		t.Errorf("400 ms of CPU at 20%% took only %v", res.Usage.Wall)
	}
}

func TestClockStep(t *testing.T) {
	wantValue(t, open(t, roomy()), `
		const seen = new Set()
		while (seen.size < 3) seen.add(Date.now()).add(+new Date())
		return [...seen].every(ms => ms % 20 === 0)`, `true`, sandbox.WithLimits(sandbox.Limits{ClockStep: 20 * time.Millisecond}))
}

func TestCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cfg := roomy()
	cfg.Validator = sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { cancel(); return nil })
	sb := open(t, cfg)
	for range 2 { // during the run, and then before it
		if _, err := sb.Run(ctx, `for (;;);`); !errors.Is(err, sandbox.ErrCanceled) || !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

func TestCloseKillsRuns(t *testing.T) {
	started := make(chan struct{})
	cfg := roomy()
	cfg.Validator = sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { close(started); return nil })
	sb := sandbox.New(cfg)
	go func() {
		<-started
		sb.Close()
	}()
	wantError(t, sb, `for (;;);`, sandbox.ErrClosed)
	wantError(t, sb, `1`, sandbox.ErrClosed)
	sb.Close()
}
