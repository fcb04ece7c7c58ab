package main

import (
	"context"
	"fmt"

	_ "example.com/consumer/noisy"

	"github.com/sandbox/sandbox"
)

func answer() string {
	res, err := sandbox.New(sandbox.Default()).Run(context.Background(), `6 * 7`)
	return fmt.Sprint(string(res.Value), " ", err)
}

func main() { fmt.Println(answer()) }
