package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox"
)

// A script has statements, and then an expression whose value is the integer want.
type script struct {
	statements, expression string
	want                   int64
	typeScript             bool
}

func (s script) source() string { return s.statements + "\n" + s.expression }

func (s script) verify(who, got string) {
	if strings.TrimSpace(got) != fmt.Sprint(s.want) {
		log.Fatalf("%s gave %.200q, not %d, for\n%.400s", who, got, s.want, s.source())
	}
}

// serial makes every script differ, so that no cache answers.
var serial atomic.Int64

func small() script {
	n := serial.Add(1)
	return script{
		statements: fmt.Sprintf("const items = [{price: %d, count: 2}, {price: 5, count: 3}];", n),
		expression: "items.map(item => item.price * item.count).reduce((a, b) => a + b, 0)",
		want:       2*n + 15,
	}
}

func smallTypeScript() script {
	n := serial.Add(1)
	return script{
		statements: fmt.Sprintf("interface Item { price: number; count: number }\nconst items: Item[] = [{price: %d, count: 2}, {price: 5, count: 3}];", n),
		expression: "items.map((item: Item): number => item.price * item.count).reduce((a, b) => a + b, 0)",
		want:       2*n + 15, typeScript: true,
	}
}

func withLodash(from string) script {
	n := serial.Add(1)
	return script{
		statements: fmt.Sprintf("import _ from %q;", from),
		expression: fmt.Sprintf(`_.sumBy(_.groupBy([{k: "a", n: %d}, {k: "b", n: 1}, {k: "a", n: 2}], "k").a, "n")`, n),
		want:       n + 2,
	}
}

// timed runs s in sb, as a caller would.
func timed(sb *sandbox.Sandbox, s script, opts ...sandbox.RunOption) (time.Duration, sandbox.Usage) {
	source := s.source()
	began := time.Now()
	res, err := sb.Run(context.Background(), source, opts...)
	took := time.Since(began)
	check(err)
	s.verify("the sandbox", string(res.Value))
	return took, res.Usage
}

func started(cfg sandbox.Config) *sandbox.Sandbox {
	sb := sandbox.New(cfg)
	check(sb.Start(context.Background()))
	return sb
}

// unthrottled has room for the larger jobs, and every other protection.
func unthrottled() sandbox.Config {
	return sandbox.Config{Limits: sandbox.Limits{Timeout: time.Minute, CPUPercent: 100, ToolCalls: 1e6}}
}
