package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/sandbox/sandbox"
)

// rowsJob builds, groups, sorts and writes out as many records as its input says.
const rowsJob = `const rows = [];
for (let i = 0; i < input; i++) rows.push({id: i, customer: "cust" + i % 5000, sku: "SKU-" + i % 997, qty: i % 7 + 1, price: i % 1000 / 10, status: i % 3 ? "paid" : "open"});
const by = new Map();
for (const r of rows) by.set(r.customer, (by.get(r.customer) ?? 0) + r.qty * r.price);
rows.sort((a, b) => b.price - a.price);
console.log(rows.length, by.size, JSON.stringify(rows).length);`

func (b *bench) capacityRows() []row { return []row{{"Records that fit in 128 MiB", b.capacity}} }

// capacity adds records until one of three runs is out of memory.
func (b *bench) capacity() []string {
	const step = 10_000
	sb := started(unthrottled())
	defer sb.Close()
	var took time.Duration
	for count := 160_000; ; count += step {
		want, _ := b.node.output(b.node.javaScript, fmt.Sprintf("const input = %d; %s", count, rowsJob))
		var times sample
		for range 3 {
			res, err := sb.Run(context.Background(), rowsJob, sandbox.WithInput(count))
			if errors.Is(err, sandbox.ErrMemory) && took > 0 {
				return []string{fmt.Sprint(count - step), "", "", "in " + span(took)}
			} else if check(err); strings.TrimSpace(res.Stdout) != want {
				log.Fatalf("got %q, where Node gave %q", res.Stdout, want)
			}
			times = append(times, res.Usage.Wall)
		}
		took = times.median()
	}
}
