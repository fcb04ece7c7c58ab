package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/sandbox/sandbox"
)

// The two ways to take lines, each of which totals a field.
const (
	linesAwaited = `for await (const line of lines) total += JSON.parse(line).cents;`
	linesHeard   = `await once(lines.on("line", (line) => { total += JSON.parse(line).cents; }), "close");`
)

func (b *bench) linesRows() []row {
	return []row{
		{"100 MB of gzipped NDJSON, `for await`, in 64 MiB", func() []string { return b.lines(linesAwaited) }},
		{"100 MB of gzipped NDJSON, `on(\"line\")`, in 64 MiB", func() []string { return b.lines(linesHeard) }},
	}
}

// lines times 100 MB beside Node, and then runs 1 GB once, for its peak memory.
func (b *bench) lines(loop string) []string {
	dir, err := os.MkdirTemp(b.dir, "lines")
	check(err)
	cfg := unthrottled()
	cfg.Limits.Memory, cfg.Limits.Timeout, cfg.Limits.StreamSize = 64<<20, 10*time.Minute, 2<<30
	cfg.FS.Mounts, cfg.Limits.FileOps = []sandbox.Mount{{Path: "/data", Dir: dir}}, 1
	sb := started(cfg)
	defer sb.Close()
	job := func(folder string, want int64) script {
		return script{statements: fmt.Sprintf(`import { createReadStream } from "node:fs";
import { createGunzip } from "node:zlib";
import { createInterface } from "node:readline";
import { once } from "node:events";
const lines = createInterface({ input: createReadStream(%q).pipe(createGunzip()), crlfDelay: Infinity });
let total = 0;
%s`, folder+"/orders.ndjson.gz", loop), expression: "total", want: want}
	}

	want := writeOrders(dir, 100e6)
	var peak int64
	s := b.compare(trial{1, func() time.Duration {
		took, usage := timed(sb, job("/data", want))
		peak = max(peak, usage.PeakMemory)
		return took
	}}, trial{1, func() time.Duration { return b.node.time(job(dir, want)) }})
	_, large := timed(sb, job("/data", writeOrders(dir, 1e9)))
	return []string{s[0].String(), "Node " + s[1].String(), faster(s[1].over(s[0])),
		"peak " + megabytes(peak) + ", and " + megabytes(large.PeakMemory) + " for 1 GB"}
}

// writeOrders writes size bytes of lines, counted before compression, and returns the total of their cents.
func writeOrders(dir string, size int) (total int64) {
	var packed bytes.Buffer
	w, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	check(err)
	for id := int64(0); size > 0; id++ {
		cents := id * 7919 % 100_000
		n, err := fmt.Fprintf(w, `{"id":%d,"customer":"customer-%d","status":%q,"cents":%d,"at":"2026-03-%02dT%02d:15:00Z","tags":["web","eu"]}`+"\n",
			id, id*31%5000, []string{"paid", "open", "refunded"}[id%3], cents, 1+id%28, id%24)
		check(err)
		size, total = size-n, total+cents
	}
	check(w.Close())
	check(os.WriteFile(filepath.Join(dir, "orders.ndjson.gz"), packed.Bytes(), 0o600))
	return total
}
