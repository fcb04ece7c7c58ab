// Prometheus runs a few scripts, and serves the Sandbox's Stats as metrics.
//
//	go run -C examples ./prometheus
//	curl localhost:2112/metrics
package main

import (
	"context"
	"flag"
	"log"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/sandbox/sandbox"
)

func main() {
	addr := flag.String("addr", "127.0.0.1:2112", "the address to listen on")
	flag.Parse()

	sb := sandbox.New(sandbox.Default())
	for _, code := range []string{`6 * 7`, `null.length`, `eval("1")`} {
		res, err := sb.Run(context.Background(), code)
		log.Printf("%s gave %s, %v", code, res.Value, err)
	}
	log.Printf("serving http://%s/metrics", *addr)
	server := &http.Server{Addr: *addr, Handler: newHandler(sb), ReadTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}

func newHandler(sb *sandbox.Sandbox) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collector{sb})
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	return mux
}
