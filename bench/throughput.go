package main

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox"
)

func (b *bench) throughputRows() []row {
	return []row{
		{"Sustained, a process a run, 2 clients", b.sustained},
		{"One `Program`, `Reuse`, 2 clients", b.program},
	}
}

// batch times two clients, who share count runs between them. It adds the time of
// each run to each, if that is not nil.
func batch(count int64, each *sample, run func(i int64)) trial {
	return trial{1, func() time.Duration {
		var next atomic.Int64
		var clients sync.WaitGroup
		runs, began := make(sample, count), time.Now()
		for range 2 {
			clients.Go(func() {
				for i := next.Add(1) - 1; i < count; i = next.Add(1) - 1 {
					start := time.Now()
					run(i)
					runs[i] = time.Since(start)
				}
			})
		}
		clients.Wait()
		took := time.Since(began)
		if each != nil {
			*each = append(*each, runs...)
		}
		return took / time.Duration(count)
	}}
}

func rate(s sample) string { return figure(1/s.median().Seconds()) + " a second" }

func (b *bench) sustained() []string {
	sb := started(sandbox.Default())
	defer sb.Close()
	var ours, denos sample
	s := b.compare(
		batch(300, &ours, func(int64) { timed(sb, small()) }),
		batch(20, &denos, func(int64) { b.deno.time(small()) }),
		batch(10, nil, func(int64) { b.node.time(small()) }))
	return []string{rate(s[0]) + ", each " + ours.String(), "Deno " + rate(s[1]) + ", each " + denos.String(), faster(s[1].over(s[0])), "Node " + rate(s[2])}
}

// program runs 10,000 inputs a round.
func (b *bench) program() []string {
	const inputs, source = 10_000, "input.price * input.count"
	sb, bare := started(sandbox.Config{Isolation: sandbox.Process{Reuse: 1e6}}), b.startPeer("program", 2)
	defer sb.Close()
	program, err := sb.Compile(context.Background(), source)
	check(err)
	var ours sample
	s := b.compare(batch(inputs, &ours, func(i int64) {
		res, err := program.Run(context.Background(), sandbox.WithInput(item{i, 2}))
		check(err)
		script{expression: source, want: 2 * i}.verify("the sandbox", string(res.Value))
	}), trial{1, func() time.Duration {
		a := bare.run(source)[0]
		script{expression: source, want: inputs * (inputs - 1)}.verify("goja", a.Value)
		return a.Took / inputs
	}})
	return []string{rate(s[0]) + ", each " + ours.String(), "bare goja " + rate(s[1]), faster(s[1].over(s[0])), ""}
}
