// Webhooks is a multi-tenant HTTP service that runs each customer's own transform
// on the events that are posted to it. The audit trail goes to standard output.
//
//	go run -C examples ./webhooks
//	curl -H 'Authorization: Bearer acme-demo-key' -d '{"id":7,"items":[{"price":250,"count":2}]}' localhost:8080/hooks/acme
package main

import (
	"context"
	"flag"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/sandbox/sandbox"
)

// A real service would load its tenants from a database.
func demoTenants() map[string]tenant {
	return map[string]tenant{
		"acme": {
			key: "acme-demo-key",
			script: `(order: {id: number, items: {price: number, count: number}[]}) =>
				({order: order.id, total: order.items.reduce((sum, i) => sum + i.price * i.count, 0)})`,
			limits: sandbox.Limits{Timeout: time.Second, Memory: 32 << 20},
		},
		"globex": {
			key: "globex-demo-key",
			script: `import {createHmac} from "node:crypto";
				export default event => ({event, signature: createHmac("sha256", process.env.SIGNING_KEY).update(JSON.stringify(event)).digest("hex")})`,
			secrets: map[string]string{"SIGNING_KEY": "globex-demo-secret"},
			limits:  sandbox.Limits{Timeout: 3 * time.Second, Memory: 64 << 20},
		},
	}
}

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "the address to listen on")
	worker := flag.String("worker", "", "a build of examples/worker, which keeps this program's packages out of the workers")
	flag.Parse()
	if err := run(*addr, *worker); err != nil {
		log.Fatal(err)
	}
}

func run(addr, worker string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	var process sandbox.Process
	if worker != "" {
		process.Command = []string{worker}
	}
	sb := sandbox.New(sandbox.Config{
		Isolation: process,
		Admission: sandbox.Admission{MaxConcurrent: 8, MaxPerCaller: 2, Rate: 20, MaxWait: 2 * time.Second},
		Logger:    slog.New(slog.NewJSONHandler(os.Stdout, nil)),
	})
	defer sb.Close()
	if err := sb.Start(ctx); err != nil {
		return err
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	log.Print("listening on ", listener.Addr())
	return serve(ctx, listener, newHandler(sb, demoTenants()))
}

// serve answers requests until ctx ends, and then lets those in progress finish.
func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{Handler: handler, ReadTimeout: 10 * time.Second, WriteTimeout: 20 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), server.WriteTimeout)
	defer cancel()
	return server.Shutdown(grace)
}
