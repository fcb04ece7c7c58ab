package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/sandbox/sandbox"
)

type memoryJournal struct{ entries [][]byte }

func (j *memoryJournal) Read(context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		for i := 0; i < len(j.entries) && yield(j.entries[i], nil); i++ {
		}
	}
}

func (j *memoryJournal) Append(_ context.Context, index int, entry []byte) error {
	if index != len(j.entries) {
		return errors.New("an entry out of turn")
	}
	j.entries = append(j.entries, entry)
	return nil
}

func (b *bench) journalRows() []row {
	return []row{
		{"A tool call with a journal in memory", b.journalledCall},
		{"Resuming after 1,000 calls", b.resuming},
	}
}

const journalledCalls = 1000

func callsOf(tool string) script {
	n := serial.Add(1)
	return script{
		statements: fmt.Sprintf("let n = %d; for (let i = 0; i < %d; i++) n = (await tools.%s({n: n + 1})).n; await tools.last({});", n, journalledCalls, tool),
		expression: "n", want: n + journalledCalls,
	}
}

// echoing has a tool that only reads, one that has an effect, and one that fails with last.
func echoing(last *error) *sandbox.Sandbox {
	cfg := unthrottled()
	echo := func(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil }
	cfg.Tools = []sandbox.Tool{
		{Name: "read", ReadOnly: true, Call: echo}, {Name: "write", Call: echo},
		{Name: "last", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) { return nil, *last }},
	}
	return started(cfg)
}

func (b *bench) journalledCall() []string {
	sb := echoing(new(error))
	defer sb.Close()
	each := func(tool string, durable bool) trial {
		return trial{3, func() time.Duration {
			var option sandbox.RunOption
			if durable {
				option = sandbox.WithJournal(new(memoryJournal))
			}
			time.Sleep(sparePause)
			took, _ := timed(sb, callsOf(tool), option)
			return took / journalledCalls
		}}
	}
	s := b.compare(each("read", true), each("read", false), each("write", true))
	return []string{s[0].String(), "no journal " + s[1].String(), faster(s[1].over(s[0])), "with an effect, " + faster(s[1].over(s[2]))}
}

func (b *bench) resuming() []string {
	last := error(sandbox.ErrSuspended)
	sb, job, recorded := echoing(&last), callsOf("write"), new(memoryJournal)
	defer sb.Close()
	if _, err := sb.Run(context.Background(), job.source(), sandbox.WithJournal(recorded)); !errors.Is(err, sandbox.ErrSuspended) {
		check(fmt.Errorf("the run was not suspended: %w", err))
	}
	last = nil
	run := func(option func() sandbox.RunOption) trial {
		return trial{3, func() time.Duration {
			time.Sleep(sparePause)
			took, _ := timed(sb, job, option())
			return took
		}}
	}
	s := b.compare(
		run(func() sandbox.RunOption { return sandbox.WithJournal(&memoryJournal{slices.Clone(recorded.entries)}) }),
		run(func() sandbox.RunOption { return nil }))
	return []string{s[0].String(), "making them " + s[1].String(), faster(s[1].over(s[0])), ""}
}
