package main

import (
	"context"
	"embed"
	"fmt"
	"log"
	"math"
	"strings"
	"time"
)

//go:embed workloads
var workloads embed.FS

// computeRows times whole runs of larger scripts. Deno's value is the reference.
func (b *bench) computeRows() (rows []row) {
	files, err := workloads.ReadDir("workloads")
	check(err)
	var logs [3]float64 // of each peer's time over ours
	measured := 0.0
	for _, file := range files {
		source, err := workloads.ReadFile("workloads/" + file.Name())
		check(err)
		rows = append(rows, row{"Workload " + strings.TrimSuffix(file.Name(), ".js"), func() []string {
			s := b.workload(string(source))
			for i := range logs {
				logs[i] += math.Log(s[i+1].over(s[0]))
			}
			measured++
			return []string{s[0].String(), s[1].String(), s[2].String(), s[3].String()}
		}})
	}
	return append(rows, row{"Workload geometric mean: we are", func() []string {
		mean := func(i int) string { return faster(math.Exp(logs[i] / measured)) }
		return []string{"", mean(0), mean(1), mean(2)}
	}}, row{"Break-even with Deno", b.breakEven})
}

func (b *bench) workload(source string) []sample {
	sb := started(unthrottled())
	defer sb.Close()
	variant := func() string { return fmt.Sprintf("%d,\n%s", serial.Add(1), strings.TrimRight(source, ";\r\n")) }
	inDeno := func() (string, time.Duration) {
		return b.deno.output(b.deno.javaScript, "console.log(("+variant()+"))")
	}
	want, _ := inDeno()
	checked := func(run func() (string, time.Duration)) trial {
		return trial{1, func() time.Duration {
			time.Sleep(20 * time.Millisecond) // for what the last one left running
			got, took := run()
			if got != want {
				log.Fatalf("got %q, where Deno gave %q", got, want)
			}
			return took
		}}
	}
	in := func(p *peer) trial {
		return checked(func() (string, time.Duration) {
			a := p.run(variant())[0]
			return a.Value, a.Took
		})
	}
	return b.compare(checked(func() (string, time.Duration) {
		began := time.Now()
		res, err := sb.Run(context.Background(), variant())
		took, text := time.Since(began), string(res.Value)
		check(err)
		_ = res.Decode(&text) // a number stays as it is
		return text, took
	}), in(b.goja), in(b.quick), checked(inDeno))
}

// breakEven finds how many records a job must build, filter and total for a new
// Deno to finish first.
func (b *bench) breakEven() []string {
	sb := started(unthrottled())
	defer sb.Close()
	for records := int64(2000); ; records += records / 4 {
		job := func() script {
			n := serial.Add(1)
			return script{
				statements: fmt.Sprintf(`const rows = []; for (let i = 0; i < %d; i++) rows.push({id: i, user: "u" + i %% 500, amount: 3});`, records),
				expression: fmt.Sprintf(`rows.filter(r => r.user !== "").reduce((sum, r) => sum + r.amount, %d)`, n),
				want:       n + 3*records,
			}
		}
		s := b.compare(trial{1, func() time.Duration {
			took, _ := timed(sb, job())
			return took
		}}, trial{1, func() time.Duration { return b.deno.time(job()) }})
		if s[0].over(s[1]) >= 1 {
			return []string{fmt.Sprintf("%s for %d records", span(s[0].median()), records), "", "", span(s[1].median())}
		}
	}
}
