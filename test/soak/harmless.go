//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sandbox/sandbox"
)

// errWrong marks a result that is not the run's own.
var errWrong = errors.New("wrong result")

// A kind is one sort of run, with the check of its result.
type kind struct {
	name string
	run  func(context.Context, *trial) error
}

// leavesOpen leaves a file of the host's open, and a response that never ends.
const leavesOpen = `require("node:fs").openSync("/data/file"); await (await fetch(process.env.ENDLESS)).body.getReader().read()`

var harmless = []kind{
	{"javascript", gives(`
		const fresh = globalThis.mark === undefined && [].mark === undefined;
		globalThis.mark = Array.prototype.mark = "$TOKEN";
		console.log("$TOKEN");
		[fresh, "$TOKEN".split("").join("")]`, `[true,"$TOKEN"]`)},
	{"typescript", gives(`
		interface Row { id: number; token: string }
		const first = <T,>(rows: T[]): T => rows[0];
		const row = first<Row>([{id: $N, token: "$TOKEN"}]);
		console.log(row.token);
		export default row`, `{"id":$N,"token":"$TOKEN"}`)},
	{"tools", gives(`
		const replies = await Promise.all(["a", "b"].map(x => tools.sign(x + "$TOKEN")));
		console.log("$TOKEN");
		replies`, `["a$TOKEN $CALLER","b$TOKEN $CALLER"]`)},
	{"timers", gives(`
		const order = [];
		setTimeout(() => order.push("$TOKEN"), 1);
		queueMicrotask(() => order.push($N));
		await new Promise(done => setTimeout(done, 3));
		console.log("$TOKEN");
		order`, `[$N,"$TOKEN"]`)},
	{"files", gives(`
		const fs = require("node:fs");
		fs.writeFileSync("/tmp/$N", "$TOKEN");
		console.log(fs.readFileSync("/tmp/$N", "utf8"));
		fs.readdirSync("/tmp")`, `["$N"]`)},
	{"file streams", gives(`
		const fs = require("node:fs"), zlib = require("node:zlib"), {pipeline} = require("node:stream/promises");
		await pipeline(["$TOKEN"], zlib.createGzip(), fs.createWriteStream("/tmp/a"));
		console.log((await fs.createReadStream("/tmp/a").pipe(zlib.createGunzip()).toArray()).join(""));
		fs.readdirSync("/tmp")`, `["a"]`)},
	{"left open", gives(leavesOpen+`; console.log("$TOKEN"); $N`, `$N`)},
	{"garbage", gives(`
		let last;
		for (let i = 0; i < 200; i++) last = [new Uint8Array(65536), {token: "$TOKEN", i}];
		console.log(last[1].token);
		last[1]`, `{"token":"$TOKEN","i":199}`)},
	{"input", withInput},
	{"secrets", withSecret},
	{"personal data", withAddress},
	{"large reply", largeRows(32 * kib)},
	{"streamed", streamed},
	{"derive", derived},
	{"session", inSession},
}

func (t *trial) fill(text string) string {
	return strings.NewReplacer("$TOKEN", t.token, "$N", strconv.Itoa(t.n), "$CALLER", t.caller).Replace(text)
}

// expect runs a script that must print its token and give value.
func (t *trial) expect(ctx context.Context, on runner, script, value string, opts ...sandbox.RunOption) error {
	res, err := t.run(ctx, on, script, opts...)
	if err != nil {
		return err
	}
	if value = t.fill(value); string(res.Value) != value || res.Stdout != t.token+"\n" || res.Stderr != "" {
		return fmt.Errorf("%w: gave %.200s and printed %.200q, %.200q; want %s and %q", errWrong, res.Value, res.Stdout, res.Stderr, value, t.token)
	}
	return nil
}

func gives(script, value string) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error { return t.expect(ctx, t.sandbox, script, value) }
}

func withInput(ctx context.Context, t *trial) error {
	return t.expect(ctx, t.sandbox, `console.log(input[0]); input.reverse()`, `["$CALLER","$TOKEN"]`,
		sandbox.WithInput([]string{t.token, t.caller}))
}

func withSecret(ctx context.Context, t *trial) error {
	return t.expect(ctx, t.sandbox, `console.log("$TOKEN"); [input, $N]`, `["[REDACTED]",$N]`, sandbox.WithInput(secret(t.n%secrets)))
}

// withAddress gets its token back, since the tool was given the very address.
func withAddress(ctx context.Context, t *trial) error {
	return t.expect(ctx, t.sandbox, `console.log("$TOKEN"); tools.sign(input)`, `"[EMAIL_1] $CALLER"`, sandbox.WithInput(fmt.Sprintf("user%d@example.com", t.n)))
}

func streamed(ctx context.Context, t *trial) error {
	var stdout strings.Builder
	if err := t.expect(ctx, t.sandbox, `console.log("$TOKEN"); $N`, `$N`, sandbox.WithOutput(&stdout, nil)); err != nil {
		return err
	}
	if stdout.String() != t.token+"\n" {
		return fmt.Errorf("%w: streamed %.200q", errWrong, stdout.String())
	}
	return nil
}

// derived leaves its Sandbox open, as a service that derives on each request does.
func derived(ctx context.Context, t *trial) error {
	tenant := t.sandbox.Derive(sandbox.Config{
		Limits: sandbox.Limits{Timeout: runTimeout, Memory: runMemory},
		Env:    map[string]string{"TENANT": t.token},
	})
	return t.expect(ctx, tenant, `console.log(process.env.TENANT); ({...process.env})`, `{"TENANT":"$TOKEN"}`)
}

func inSession(ctx context.Context, t *trial) error {
	session, err := t.sandbox.NewSession(ctx, sandbox.WithCaller(t.caller))
	if err != nil {
		return err
	}
	defer session.Close()
	if err := t.expect(ctx, session, `const seen = ["$TOKEN"]; console.log(seen[0]); seen.length`, `1`); err != nil {
		return err
	}
	return t.expect(ctx, session, `seen.push($N); console.log(seen[0]); seen`, `["$TOKEN",$N]`)
}
