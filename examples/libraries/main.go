// Libraries lets scripts import packages from npm. In this folder:
//
//	npm install && npm run bundle
//	go run . jobs/lodash.mjs
package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"

	"github.com/sandbox/sandbox"
)

// loadModules names each bundle by its path, less ".js". A service would embed them.
func loadModules(bundles fs.FS) (map[string]string, error) {
	modules := map[string]string{}
	return modules, fs.WalkDir(bundles, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := fs.ReadFile(bundles, path)
		modules[strings.TrimSuffix(path, ".js")] = string(source)
		return err
	})
}

func run(ctx context.Context, path string) (string, error) {
	modules, err := loadModules(os.DirFS("dist"))
	if err != nil {
		return "", fmt.Errorf("%w; run `npm install && npm run bundle` first", err)
	}
	code, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	res, err := sandbox.New(sandbox.Config{Modules: modules}).Run(ctx, string(code))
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
