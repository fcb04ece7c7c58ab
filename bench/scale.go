package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/sandbox/sandbox"
)

// records returns a JSON list of ordinary records, of nearly size bytes.
func records(size int64) (text json.RawMessage, count int64) {
	text = append(text, '[')
	for ; ; count++ {
		record := fmt.Sprintf(`{"id":%d,"user":"user%d","region":"eu","amount":%d.5,"paid":true,"tags":["a","b"]},`, count, count%500, count%1000)
		if int64(len(text)+len(record)) > size {
			text[len(text)-1] = ']'
			return text, count
		}
		text = append(text, record...)
	}
}

// scaleRows run each job at a usual size and at ten times that.
func (b *bench) scaleRows() []row {
	counted := func(statements string) func(int64) (script, sandbox.RunOption) {
		return func(n int64) (script, sandbox.RunOption) {
			return script{statements: fmt.Sprintf("let n = 0; const count = %d;", n) + statements, expression: "n", want: n}, nil
		}
	}
	code := func(annotation string) func(int64) (script, sandbox.RunOption) {
		return func(size int64) (script, sandbox.RunOption) {
			var text strings.Builder
			var n int64
			for ; int64(text.Len()) < size; n++ {
				fmt.Fprintf(&text, "function f%d(a%s) { const b = {a, list: [a, 1]}; return b.list.length > 1 ? b.a + 1 : 0 }\nn = f%[1]d(n);\n", n, annotation)
			}
			return script{statements: "let n = 0;" + text.String(), expression: "n", want: n}, nil
		}
	}
	timers := counted(`await new Promise(done => { for (let i = 0; i < count; i++) setTimeout(() => ++n == count && done(), i % 3) });`)
	return []row{
		b.scale("JavaScript source", 100_000, "bytes", code("")),
		b.scale("TypeScript source", 100_000, "bytes", code(": number")),
		b.scale("input", 400_000, "bytes", func(size int64) (script, sandbox.RunOption) {
			input, count := records(size)
			return script{expression: "input.filter(r => r.paid).length", want: count}, sandbox.WithInput(input)
		}),
		b.scale("output", 2_000, "lines", counted(`for (; n < count; n++) console.log("line", n, {of: count});`)),
		b.scale("timers", 5_000, "timers", timers),
		b.scale("many timers", 20_000, "timers", timers), // both sizes make the collector run
		b.scale("shift", 20_000, "items", counted(`const q = Array(count).fill(1); while (q.length) n += q.shift();`)),
		b.scale("unshift", 20_000, "items", counted(`const q = []; while (n < count) n = q.unshift(n);`)),
		b.scale("splice", 50_000, "items", counted(`const q = Array(count).fill(1); while (q.length) n += q.splice(0, 10).length;`)),
		b.scale("appending by template", 30_000, "lines", counted("let s = ''; for (; n < count; n++) s = `${s}row ${n}\\n`; s.at(-1);")),
		b.scale("slicing text", 8_000, "lines", counted(`for (let s = "Größe café 東京\n".repeat(count); s; n++) s = s.slice(s.indexOf("\n") + 1);`)),
		b.scale("numeric keys", 20_000, "keys", counted(`const o = {}; for (let i = 0; i < count; i++) o[i * 7919 % 1000003] = i; n = Object.keys(o).length;`)),
		b.scale("delete", 20_000, "keys", counted(`const o = {}; for (let i = 0; i < count; i++) o["k" + i] = i; while (n < count) delete o["k" + n++];`)),
		b.scale("waiting promises", 3_000, "promises", counted(`await Promise.all(Array.from({length: count}, async () => { await null; n++ }));`)),
		b.scale("tool calls", 1_000, "calls", counted(`await Promise.all(Array.from({length: count}, (_, i) => tools.echo({i}).then(() => n++)));`)),
	}
}

func (b *bench) scale(name string, usual int64, unit string, job func(int64) (script, sandbox.RunOption)) row {
	return row{"Scale of " + name, func() []string {
		cfg := unthrottled()
		cfg.Limits.CodeSize, cfg.Limits.Memory = 2<<20, 1<<30
		cfg.Tools = []sandbox.Tool{{Name: "echo", Call: func(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil }}}
		sb := started(cfg)
		defer sb.Close()
		var peaks [2]int64
		at := func(size int64, peak *int64) trial {
			s, opt := job(size)
			return trial{1, func() time.Duration {
				time.Sleep(20 * time.Millisecond)
				variant := s
				variant.statements += fmt.Sprintf("%d;", serial.Add(1))
				took, usage := timed(sb, variant, opt)
				*peak = max(*peak, usage.PeakMemory)
				return took
			}}
		}
		s := b.compare(at(usual, &peaks[0]), at(10*usual, &peaks[1]))
		return []string{
			fmt.Sprint(usual, " ", unit),
			fmt.Sprintf("%s to %s (%s×)", span(s[0].median()), span(s[1].median()), figure(s[1].over(s[0]))),
			megabytes(peaks[0]) + " to " + megabytes(peaks[1]),
		}
	}}
}

// presetRows have each preset accept, walk and return an input as large as its DataSize.
func (b *bench) presetRows() []row {
	preset := func(name string, cfg sandbox.Config) row {
		return row{"Preset " + name, func() []string {
			sb := started(cfg)
			defer sb.Close()
			input, _ := records(cfg.Limits.DataSize)
			var peak int64
			s := b.compare(trial{1, func() time.Duration {
				res, err := sb.Run(context.Background(), fmt.Sprintf("input.filter(r => r.amount > -%d && r.tags.length)", serial.Add(1)), sandbox.WithInput(input))
				if check(err); string(res.Value) != string(input) {
					log.Fatal("the records came back changed")
				}
				peak = max(peak, res.Usage.PeakMemory)
				return res.Usage.Wall
			}})
			return []string{megabytes(int64(len(input))), span(s[0].median()) + " of " + cfg.Limits.Timeout.String(), megabytes(peak) + " of " + megabytes(cfg.Limits.Memory)}
		}}
	}
	return []row{preset("Restrictive", sandbox.Restrictive()), preset("Default", sandbox.Default()), preset("Permissive", sandbox.Permissive())}
}
