package sandboxworker_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja_nodejs/errors"
	"github.com/dop251/goja_nodejs/require"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxworker"
)

// csvModule is a native module, as it would be written for bare goja.
func csvModule(vm *goja.Runtime, module *goja.Object) {
	_ = module.Get("exports").(*goja.Object).Set("parse", func(text goja.Value) ([][]string, error) {
		if !goja.IsString(text) {
			panic(errors.NewArgumentNotStringTypeError(vm, "text"))
		}
		return csv.NewReader(strings.NewReader(text.String())).ReadAll()
	})
}

// workerMain is the whole main of the worker's executable.
func workerMain() {
	sandboxworker.Serve(map[string]require.ModuleLoader{"csv": csvModule})
}

func ExampleServe() {
	worker, _ := os.Executable() // here, this program runs workerMain when given "example"
	sb := sandbox.New(sandbox.Config{Isolation: sandbox.Process{Command: []string{worker, "example"}}})
	defer sb.Close()

	res, err := sb.Run(context.Background(), `
		import { parse } from "csv";
		parse(input).map(([name, count]) => ({ name, count: Number(count) }))`,
		sandbox.WithInput("\"nuts, salted\",3\nfigs,4"))
	fmt.Println(string(res.Value), err)
	// Output: [{"name":"nuts, salted","count":3},{"name":"figs","count":4}] <nil>
}
