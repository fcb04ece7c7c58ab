// Basic runs a script with input, reads its value, and shows a limit holding.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/sandbox/sandbox"
)

func main() {
	ctx := context.Background()
	sb := sandbox.New(sandbox.Default())
	defer sb.Close()

	res, err := sb.Run(ctx, `input.reduce((a: number, b: number) => a + b)`, sandbox.WithInput([]int{1, 2, 3}))
	if err != nil {
		log.Fatal(err)
	}
	var sum int
	if err := res.Decode(&sum); err != nil {
		log.Fatal(err)
	}
	fmt.Println("sum:", sum)

	_, err = sb.Run(ctx, `Array(2 ** 32 - 1).indexOf(1)`, sandbox.WithLimits(sandbox.Limits{Timeout: 100 * time.Millisecond}))
	fmt.Println("timed out:", errors.Is(err, sandbox.ErrTimeout))
}
