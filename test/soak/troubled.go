//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sandbox/sandbox"
)

const (
	brief = 60 * time.Millisecond
	// spin tells the host that it has started, and never ends.
	spin = leavesOpen + `; console.log("$TOKEN"); await tools.started("$TOKEN"); for (;;) {}`
)

// troubled are the runs that must fail, each with one Kind.
var troubled = []kind{
	{"loop", fails(`for (;;) {}`, sandbox.ErrTimeout, sandbox.Limits{Timeout: brief})},
	{"promise loop", fails(`for (;;) await null`, sandbox.ErrTimeout, sandbox.Limits{Timeout: brief})},
	{"memory bomb", fails(`const kept = []; for (;;) kept.push("x".repeat(1 << 18) + kept.length)`, sandbox.ErrMemory, sandbox.Limits{Memory: 8 * mib})},
	{"doubling", fails(`let text = "x"; for (;;) text = [text, text].join("")`, sandbox.ErrMemory, sandbox.Limits{Memory: 8 * mib})},
	{"stack", fails(`const dive = n => 1 + dive(n + 1); dive(0)`, sandbox.ErrLimit, sandbox.Limits{})},
	{"output flood", fails(`for (;;) console.log("$TOKEN")`, sandbox.ErrTimeout, sandbox.Limits{Timeout: brief, OutputSize: 4 * kib})},
	{"tool flood", fails(`for (;;) await tools.sign("$TOKEN")`, sandbox.ErrDenied, sandbox.Limits{ToolCalls: 20})},
	{"throws with handles open", fails(leavesOpen+`; require("node:fs").openSync("/data/$N", "w"); throw 1`, sandbox.ErrException, sandbox.Limits{})},
	{"cancelled early", cancelledEarly},
	{"cancelled running", cancelledRunning},
	{"killed", killed},
}

// expectFailure runs a script that must fail with want, and that can print only its token.
func (t *trial) expectFailure(ctx context.Context, script string, want sandbox.Kind, opts ...sandbox.RunOption) error {
	res, err := t.run(ctx, t.sandbox, script, opts...)
	line := t.token + "\n"
	if rest := strings.ReplaceAll(res.Stdout, line, ""); string(res.Value) != "null" || !strings.HasPrefix(line, rest) || res.Stderr != "" {
		return fmt.Errorf("%w: gave %.200s and printed %.200q, %.200q", errWrong, res.Value, rest, res.Stderr)
	}
	switch {
	case err == nil:
		return fmt.Errorf("want %w, and it succeeded", want)
	case !errors.Is(err, want):
		return fmt.Errorf("want %w: %w", want, err)
	}
	return nil
}

func fails(script string, want sandbox.Kind, limits sandbox.Limits) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		return t.expectFailure(ctx, script, want, sandbox.WithLimits(limits))
	}
}

// cancelledEarly gives up at any point: in the queue, while a worker starts, or later.
func cancelledEarly(ctx context.Context, t *trial) error {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(t.random.Int64N(int64(200*time.Millisecond))))
	defer cancel()
	return t.expectFailure(ctx, `await new Promise(done => setTimeout(done, 1e6))`, sandbox.ErrCanceled)
}

func cancelledRunning(ctx context.Context, t *trial) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return t.interrupt(ctx, cancel, sandbox.ErrCanceled)
}

func killed(ctx context.Context, t *trial) error {
	return t.interrupt(ctx, func() { t.workers.kill(t.token) }, sandbox.ErrInternal)
}

// interrupt calls action within a few milliseconds of the script's start.
func (t *trial) interrupt(ctx context.Context, action func(), want sandbox.Kind) error {
	delay := time.Duration(t.random.Int64N(int64(5 * time.Millisecond)))
	t.onStart.Store(t.token, func() { time.AfterFunc(delay, action) })
	defer t.onStart.Delete(t.token)
	return t.expectFailure(ctx, spin, want)
}
