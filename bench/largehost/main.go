// Largehost is a host that links gRPC, a database driver and the SDK of a cloud service. It
// prints the CPU time of a small run in nanoseconds, the workers' included. Its arguments,
// if any, are the command of a separate worker.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"syscall"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "go.temporal.io/sdk/client"
	_ "go.temporal.io/sdk/worker"

	"github.com/sandbox/sandbox"
)

const runs = 100

func main() {
	var process sandbox.Process
	if len(os.Args) > 1 {
		process.Command = os.Args[1:]
	}
	sb, before := sandbox.New(sandbox.Config{Isolation: process}), cpu()
	for i := range runs {
		if res, err := sb.Run(context.Background(), fmt.Sprint(i, " + 1")); err != nil || string(res.Value) != fmt.Sprint(i+1) {
			log.Fatalf("got %s, %v", res.Value, err)
		}
	}
	_ = sb.Close() // which reaps the workers, so that they are counted
	fmt.Println((cpu() - before) / runs)
}

func cpu() (total int64) {
	for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			log.Fatal(err)
		}
		total += usage.Utime.Nano() + usage.Stime.Nano()
	}
	return total
}
