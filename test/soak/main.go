//go:build linux

// Soak drives one Sandbox from many callers through the public API, with one run
// in ten hostile, cancelled or killed from outside. One more caller floods the host,
// and another is quiet. It exits with 1 if a result was wrong,
// a harmless run failed, or anything was left behind. It needs Linux.
//
//	go run ./test/soak [-runs 10000] [-callers 32] [-reuse 1] [-time 5m] [-seed 1]
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"time"
)

type options struct {
	runs, callers, reuse int
	limit                time.Duration
	seed                 uint64
}

func main() {
	var o options
	flag.IntVar(&o.runs, "runs", 10_000, "how many runs, at least 100; a Session's runs count as one")
	flag.IntVar(&o.callers, "callers", 32, "how many callers run at once, 1 to 1000")
	flag.IntVar(&o.reuse, "reuse", 1, "how many runs a worker may serve")
	flag.DurationVar(&o.limit, "time", 5*time.Minute, "fail if the runs take longer than this")
	flag.Uint64Var(&o.seed, "seed", 1, "chooses the order of the runs")
	flag.Parse()
	if flag.NArg() > 0 || o.runs < 100 || o.callers < 1 || o.callers > 1000 || o.reuse < 1 || o.limit <= 0 {
		flag.Usage()
		os.Exit(2)
	}
	r, err := drive(context.Background(), o)
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
	fmt.Print(r)
	if !r.passed() {
		os.Exit(1)
	}
}
