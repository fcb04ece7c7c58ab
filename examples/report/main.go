// Report lets a script read a CSV file, fetch from a local server, call a typed
// Go tool and write a report, and nothing else.
package main

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/sandbox/sandbox"
)

var (
	//go:embed report.js
	script string
	//go:embed data
	embedded embed.FS
)

type customerQuery struct {
	ID string `json:"id" jsonschema:"the customer's id"`
}

type customer struct {
	Name string `json:"name"`
}

func findCustomer(_ context.Context, q customerQuery) (customer, error) {
	name, ok := map[string]string{"c1": "Acme", "c2": "Globex"}[q.ID]
	if !ok {
		return customer{}, &sandbox.ToolError{Code: "NOT_FOUND", Message: "no such customer"}
	}
	return customer{Name: name}, nil
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	rates := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"USD": 1, "EUR": 1.1}`)
	}))
	defer rates.Close()
	data, err := fs.Sub(embedded, "data")
	if err != nil {
		return err
	}
	out, err := os.MkdirTemp("", "report")
	if err != nil {
		return err
	}
	defer os.RemoveAll(out)

	cfg := sandbox.Default()
	cfg.Limits.FileOps, cfg.Limits.NetRequests = 2, 1
	cfg.FS.Mounts = []sandbox.Mount{{Path: "/data", FS: data}, {Path: "/out", Dir: out, Writable: true}}
	cfg.Net = sandbox.NetPolicy{Allow: []string{rates.Listener.Addr().String()}, AllowHTTP: true, AllowLoopback: true}
	cfg.Tools = []sandbox.Tool{sandbox.NewTool("crm.customer", "Finds a customer by id.", findCustomer)}

	res, err := sandbox.New(cfg).Run(context.Background(), script, sandbox.WithInput(map[string]string{"ratesURL": rates.URL}))
	if err != nil {
		return err
	}
	report, err := os.ReadFile(filepath.Join(out, "report.txt"))
	if err != nil {
		return err
	}
	fmt.Printf("%sfiles: %d, requests: %d, tool calls: %d\n", report, res.Usage.FileOps, res.Usage.NetRequests, res.Usage.ToolCalls)
	return nil
}
