package api

import (
	"strings"
	"testing"
)

// Each script reads 64 MiB in 24 MiB, from a source that is always ready.
func TestReadlineHoldsLittle(t *testing.T) {
	if raceEnabled {
		t.Skip("the race detector's own memory would count")
	}
	const source = `
		import { Readable } from "node:stream";
		import { createInterface } from "node:readline";
		const chunk = "a line that is worth keeping\n" + "x".repeat(65536) + "\n";
		let left = 1024;
		const lines = createInterface({ input: new Readable({ read() { this.push(left-- > 0 ? chunk : null); } }) });
		const kept = [];
	`
	cfg := roomy()
	cfg.Limits.Memory = 24 << 20
	sb := open(t, cfg)
	for name, loop := range map[string]string{
		"a kept line does not keep its chunk": `
			await new Promise((resolve) => lines.on("line", (line) => line.length < 99 && kept.push(line)).on("close", resolve));`,
		"a slow reader of long lines pauses the input": `
			for await (const line of lines) {
				if (line.length < 99) kept.push(line);
				await new Promise(setImmediate);
			}`,
	} {
		t.Run(name, func(t *testing.T) {
			res, err := sb.Run(t.Context(), source+loop+"\nkept.length")
			if err != nil || string(res.Value) != "1024" {
				t.Errorf("kept %s lines, want 1024: %v", res.Value, err)
			}
		})
	}
}

func TestReadlineDiffersFromNode(t *testing.T) {
	sb := open(t, roomy())
	res, err := sb.Run(t.Context(), `
		const input = new (require("stream").PassThrough)();
		const lines = Array.fromAsync(require("readline").createInterface({ input }));
		input.write("a\r");
		setTimeout(() => input.end("\nb"), 150);
		await lines`)
	if err != nil || string(res.Value) != `["a","b"]` {
		t.Errorf("a late \\n gave %s, %v", res.Value, err)
	}
	_, err = sb.Run(t.Context(), `require("readline").createInterface({ input: process.stdin, terminal: true })`)
	if err == nil || !strings.Contains(err.Error(), "terminal is not supported") {
		t.Errorf("asking for a terminal gave %v", err)
	}
}
