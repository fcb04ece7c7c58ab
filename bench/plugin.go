package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing/fstest"
	"time"

	"github.com/sandbox/sandbox"
)

// packages is a node_modules folder as npm leaves it.
const packages = "../examples/libraries/node_modules"

const handler = "(item) => item.price * item.count"

type item struct {
	Price int64 `json:"price"`
	Count int64 `json:"count"`
}

func (b *bench) pluginRows() []row {
	return []row{
		{"A warm `Call`", b.warmCall},
		{"Warm calls, 2 clients", b.warmCalls},
		{"Imports zod from `Packages`, spare ready", b.zod},
	}
}

func loaded(sb *sandbox.Sandbox, source string) *sandbox.Plugin {
	p, err := sb.Load(context.Background(), sandbox.Project{FS: fstest.MapFS{"index.js": {Data: []byte(source)}}})
	check(err)
	return p
}

func callTotal(p *sandbox.Plugin, n int64) {
	total, err := sandbox.Call[int64](context.Background(), p, "total", item{n, 2})
	if check(err); total != 2*n {
		check(fmt.Errorf("the plugin gave %d for %d", total, n))
	}
}

// nodeOnPipe starts an unconfined Node that answers JSON lines, and ends with this process.
func nodeOnPipe() func(n int64) {
	cmd := exec.Command("node", "-e", "const total = "+handler+
		`; require("readline").createInterface(process.stdin).on("line", line => process.stdout.write(JSON.stringify(total(JSON.parse(line))) + "\n"))`)
	in, err := cmd.StdinPipe()
	check(err)
	out, err := cmd.StdoutPipe()
	check(err)
	check(cmd.Start())
	lines := bufio.NewReader(out)
	return func(n int64) {
		check(json.NewEncoder(in).Encode(item{n, 2}))
		line, err := lines.ReadBytes('\n')
		check(err)
		var total int64
		if check(json.Unmarshal(line, &total)); total != 2*n {
			check(fmt.Errorf("node gave %d for %d", total, n))
		}
	}
}

func timeEach(times int, call func(n int64)) trial {
	return trial{times, func() time.Duration {
		n, began := serial.Add(1), time.Now()
		call(n)
		return time.Since(began)
	}}
}

func (b *bench) warmCall() []string {
	sb := started(sandbox.Default())
	defer sb.Close()
	p := loaded(sb, "export const total = "+handler)
	s := b.compare(timeEach(5000, func(n int64) { callTotal(p, n) }), timeEach(5000, nodeOnPipe()))
	return []string{s[0].String(), "Node on a pipe " + s[1].String(), faster(s[1].over(s[0])), ""}
}

func (b *bench) warmCalls() []string {
	sb := started(sandbox.Default())
	defer sb.Close()
	p := loaded(sb, "export const total = "+handler)
	nodes := make(chan func(int64), 2)
	for range cap(nodes) {
		nodes <- nodeOnPipe()
	}
	var ours sample
	s := b.compare(batch(10_000, &ours, func(n int64) { callTotal(p, n) }), batch(10_000, nil, func(n int64) {
		call := <-nodes
		call(n)
		nodes <- call
	}))
	return []string{rate(s[0]) + ", each " + ours.String(), "two Nodes " + rate(s[1]), faster(s[1].over(s[0])), ""}
}

func (b *bench) zod() []string {
	next := func() script {
		n := serial.Add(1)
		return script{want: n + 2, statements: fmt.Sprintf(`import {z} from "zod";
const S = z.object({id: z.uuid(), email: z.email(), n: z.coerce.number().int().min(1), url: z.url(), e: z.emoji().optional(), tags: z.array(z.enum(["a", "b"])).default([])});
const good = S.parse({id: "9b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d", email: "a@example.com", n: "%d", url: "https://example.com", e: "😀"});
const report = z.prettifyError(S.safeParse({id: 1, email: "x", n: 0, url: "no", e: "a"}).error), schema = z.toJSONSchema(z.object({a: z.string()}));`, n),
			expression: `good.n + report.includes("Invalid email") + schema.required.length`}
	}
	sb, node := started(sandbox.Config{Packages: os.DirFS(packages)}), b.node
	defer sb.Close()
	node.dir = packages
	s := b.compare(trial{5, func() time.Duration {
		time.Sleep(time.Second) // for a spare to compile the package
		took, _ := timed(sb, next())
		return took
	}}, trial{3, func() time.Duration { return node.time(next()) }})
	return []string{s[0].String(), "Node " + s[1].String(), faster(s[1].over(s[0])), ""}
}
