package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/sandbox/sandbox"
)

// sparePause is long enough for a spare to start and prepare.
const sparePause = 30 * time.Millisecond

func (b *bench) latencyRows() []row {
	return []row{
		{"Small script, spare ready", func() []string { return b.withSpare(sandbox.Default(), small, small, sparePause) }},
		{"TypeScript, spare ready", func() []string {
			return b.withSpare(sandbox.Default(), smallTypeScript, smallTypeScript, sparePause)
		}},
		{"Imports lodash, spare ready", b.lodash},
		{"From cold", b.cold},
		{"Small script with `Reuse`", b.reuse},
		{"A tool call", b.toolCall},
		{"An idle worker", b.idleWorker},
	}
}

func (b *bench) besideDeno(ours trial, theirs func() script) []string {
	s := b.compare(ours,
		trial{5, func() time.Duration { return b.deno.time(theirs()) }},
		trial{2, func() time.Duration { return b.node.time(theirs()) }})
	return []string{s[0].String(), "Deno " + s[1].String(), faster(s[1].over(s[0])), "Node " + s[2].String()}
}

// withSpare times runs that come a pause apart, so that each finds a spare.
func (b *bench) withSpare(cfg sandbox.Config, ours, theirs func() script, pause time.Duration) []string {
	sb := started(cfg)
	defer sb.Close()
	return b.besideDeno(trial{20, func() time.Duration {
		time.Sleep(pause)
		took, _ := timed(sb, ours())
		return took
	}}, theirs)
}

func (b *bench) lodash() []string {
	source, err := os.ReadFile("../examples/libraries/node_modules/lodash/lodash.js")
	if err != nil {
		log.Fatalf("%v; run `npm install` in examples/libraries", err)
	}
	check(os.WriteFile(b.lodashFile, source, 0o600))
	return b.withSpare(sandbox.Config{Modules: map[string]string{"lodash": string(source)}},
		func() script { return withLodash("lodash") },
		func() script { return withLodash("file://" + b.lodashFile) }, 200*time.Millisecond)
}

func (b *bench) cold() []string {
	return b.besideDeno(trial{20, func() time.Duration {
		s, began := small(), time.Now()
		timed(sandbox.New(sandbox.Default()), s)
		return time.Since(began)
	}}, small)
}

func (b *bench) reuse() []string {
	sb := started(sandbox.Config{Isolation: sandbox.Process{Reuse: 1e6}})
	defer sb.Close()
	// The machine's speed changes within a second, so these take shorter turns.
	brisk := *b
	brisk.rounds *= 10
	s := brisk.compare(
		trial{200, func() time.Duration {
			took, _ := timed(sb, small())
			return took
		}},
		b.quick.trial(50, small), b.goja.trial(50, small),
		trial{1, func() time.Duration { return b.deno.time(small()) }})
	return []string{
		s[0].String(), "new QuickJS VM " + s[1].String(), faster(s[1].over(s[0])),
		fmt.Sprintf("%s than Deno; bare goja %s", faster(s[3].over(s[0])), s[2]),
	}
}

// toolCall times the gaps between calls, as the tool sees them.
func (b *bench) toolCall() []string {
	var gaps sample
	var last time.Time
	cfg := unthrottled()
	cfg.Tools = []sandbox.Tool{{Name: "echo", ReadOnly: true, Call: func(_ context.Context, in json.RawMessage) (json.RawMessage, error) {
		now := time.Now()
		if !last.IsZero() {
			gaps = append(gaps, now.Sub(last))
		}
		last = now
		return in, nil
	}}}
	sb, echo := started(cfg), b.startPeer("echo", 1)
	defer sb.Close()
	s := b.compare(trial{2000, echo.echo}, trial{1, func() time.Duration {
		n := serial.Add(1)
		last = time.Time{}
		took, _ := timed(sb, script{
			statements: fmt.Sprintf("let n = %d; for (let i = 0; i < 2000; i++) n = (await tools.echo({n: n + 1})).n;", n),
			expression: "n", want: n + 2000,
		})
		return took
	}})
	return []string{gaps.String(), "bare echo " + s[0].String(), figure(gaps.over(s[0])) + "× as long", ""}
}
