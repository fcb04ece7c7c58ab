// Plugins is an HTTP service that loads each customer's zipped plugin, calls its
// exports, and shows the customer its logs and errors. OpenTelemetry spans go to
// standard output. In this folder:
//
//	go run . &
//	zip -r /tmp/demo.zip demo
//	curl -u acme:acme-demo-key -T /tmp/demo.zip localhost:8080/plugin
//	curl -u acme:acme-demo-key -d '{"items":[{"price":250,"count":2}]}' localhost:8080/plugin/quote
//	curl -u acme:acme-demo-key localhost:8080/logs
package main

import (
	"context"
	"flag"
	"log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"go.opentelemetry.io/otel/exporters/stdout/stdouttrace"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"

	"github.com/sandbox/sandbox"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "the address to listen on")
	hosts := flag.String("allow-net", "", "the hosts that plugins may fetch from, with spaces between")
	flag.Parse()
	if err := run(*addr, strings.Fields(*hosts)); err != nil {
		log.Fatal(err)
	}
}

func run(addr string, hosts []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()

	exporter, err := stdouttrace.New()
	if err != nil {
		return err
	}
	traces := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter))
	defer func() { _ = traces.Shutdown(context.Background()) }()

	cfg := sandbox.Config{Admission: sandbox.Admission{MaxConcurrent: 8, MaxPerCaller: 2, MaxWait: 2 * time.Second}}
	if len(hosts) > 0 {
		cfg.Net = sandbox.NetPolicy{Allow: hosts, PublicHeaders: traceHeaders}
		cfg.Limits.NetRequests = 10
	}
	sb := sandbox.New(cfg)
	defer sb.Close()
	if err := sb.Start(ctx); err != nil {
		return err
	}

	// A real service would load its customers from a database.
	keys := map[string]string{"acme": "acme-demo-key", "globex": "globex-demo-key"}
	server := &http.Server{Handler: newService(sb, traces, keys), ReadTimeout: 30 * time.Second, WriteTimeout: time.Minute}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return err
	}
	log.Print("listening on ", listener.Addr())
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		return server.Shutdown(context.Background()) // the timeouts bound it
	}
}
