// Command sandbox runs a JavaScript or TypeScript file in a confined process.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"

	"github.com/sandbox/sandbox"
)

func main() {
	if len(os.Args) != 3 || os.Args[1] != "run" {
		fmt.Fprintln(os.Stderr, "usage: sandbox run FILE")
		os.Exit(2)
	}
	if err := run(os.Args[2]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(path string) error {
	code, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	res, err := sandbox.New(sandbox.Default()).Run(ctx, string(code))
	fmt.Print(res.Stdout)
	fmt.Fprint(os.Stderr, res.Stderr)
	if string(res.Value) != "null" {
		fmt.Println(string(res.Value))
	}
	return err
}
