package main

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"time"

	"github.com/sandbox/sandbox"
)

func (b *bench) zlibRows() []row {
	return []row{{"gunzip of 100 MB, from standard input", func() []string { return b.gunzip(100e6) }}}
}

func (b *bench) gunzip(least int64) []string {
	var packed bytes.Buffer
	var size int64
	w := gzip.NewWriter(&packed)
	for i := int64(0); size < least; i++ {
		n, err := fmt.Fprintf(w, `{"id":%d,"customer":"c%d","total":%d,"status":"paid"}`+"\n", i, i*7919%100_003, i*i%99_991)
		check(err)
		size += int64(n)
	}
	check(w.Close())
	sb := started(unthrottled())
	defer sb.Close()
	job := script{
		statements: `let size = 0; for await (const chunk of process.stdin.pipe(require("zlib").createGunzip())) size += chunk.length;`,
		expression: "size", want: size,
	}
	var cpu sample
	s := b.compare(trial{1, func() time.Duration {
		took, usage := timed(sb, job, sandbox.WithStdin(bytes.NewReader(packed.Bytes())))
		cpu = append(cpu, usage.CPU)
		return took
	}}, trial{1, func() time.Duration {
		began := time.Now()
		r, err := gzip.NewReader(bytes.NewReader(packed.Bytes()))
		check(err)
		_, err = io.Copy(io.Discard, r) //nolint:gosec // made above
		check(err)
		return time.Since(began)
	}})
	return []string{span(s[0].median()), "Go " + span(s[1].median()), faster(s[1].over(s[0])), "the worker's CPU time " + span(cpu.median())}
}
