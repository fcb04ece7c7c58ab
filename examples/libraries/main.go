// Libraries lets scripts import packages as npm installs them. In this folder:
//
//	npm install
//	go run . jobs/lodash.mjs
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/sandbox/sandbox"
)

func run(ctx context.Context, path string) (string, error) {
	packages, err := os.OpenRoot("node_modules")
	if err != nil {
		return "", fmt.Errorf("%w; run `npm install` first", err)
	}
	defer packages.Close()
	code, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	sb := sandbox.New(sandbox.Config{Packages: packages.FS()})
	defer sb.Close()
	res, err := sb.Run(ctx, string(code))
	return res.Stdout, err
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: go run . jobs/lodash.mjs")
	}
	output, err := run(context.Background(), os.Args[1])
	fmt.Print(output)
	if err != nil {
		log.Fatal(err)
	}
}
