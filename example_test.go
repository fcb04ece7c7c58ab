package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing/fstest"
	"time"

	"github.com/sandbox/sandbox"
)

func Example() {
	res, err := sandbox.New(sandbox.Default()).Run(context.Background(), `[1, 2, 3].map(x => x * 2)`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value))
	// Output: [2,4,6]
}

func ExampleSandbox_Compile() {
	ctx := context.Background()
	sb := sandbox.New(sandbox.Config{Isolation: sandbox.Process{Reuse: 1000}})
	defer sb.Close()

	greet, err := sb.Compile(ctx, "(user: {name: string}) => `Hello, ${user.name}`")
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"Ada", "Grace"} {
		res, err := greet.Run(ctx, sandbox.WithInput(map[string]string{"name": name}))
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(string(res.Value))
	}
	// Output:
	// "Hello, Ada"
	// "Hello, Grace"
}

func ExampleWithLimits() {
	_, err := sandbox.New(sandbox.Default()).Run(context.Background(), `setInterval(() => {}, 1)`,
		sandbox.WithLimits(sandbox.Limits{Timeout: 50 * time.Millisecond}))
	fmt.Println(errors.Is(err, sandbox.ErrTimeout))
	// Output: true
}

func ExampleError() {
	_, err := sandbox.New(sandbox.Default()).Run(context.Background(), "const n = 1\nthrow new RangeError('too small')")
	var e *sandbox.Error
	if errors.As(err, &e) {
		fmt.Printf("%s at line %d: %s: %s\n", e.Kind, e.Line, e.Name, e.Message)
	}
	// Output: exception at line 2: RangeError: too small
}

func ExampleRules() {
	cfg := sandbox.Config{Validator: sandbox.Rules{Threshold: sandbox.SeverityWarning, Ignore: []string{"endless-loop"}}}
	_, err := sandbox.New(cfg).Compile(context.Background(), `eval("1 + 1")`)
	var e *sandbox.Error
	if errors.As(err, &e) {
		fmt.Println(e.Kind, e.Findings[0].Rule)
	}
	// Output: rejected eval
}

func ExampleAttachment() {
	sb := sandbox.New(sandbox.Default())
	defer sb.Close()

	res, err := sb.Run(context.Background(), `attach("city,sales\nOslo,12\n", { name: "sales.csv", mimeType: "text/csv" })`)
	if err != nil {
		log.Fatal(err)
	}
	for _, a := range res.Attachments {
		fmt.Printf("%s (%s)\n%s", a.Name, a.MimeType, a.Data)
	}
	// Output:
	// sales.csv (text/csv)
	// city,sales
	// Oslo,12
}

func ExampleConfig_allowEval() {
	sb := sandbox.New(sandbox.Config{
		AllowEval: true,
	})
	defer sb.Close()

	res, err := sb.Run(context.Background(), `new Function("price", "return " + input)(40)`, sandbox.WithInput("price * 1.25"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value))
	// Output: 50
}

func ExampleWithStdin() {
	sb := sandbox.New(sandbox.Default())
	defer sb.Close()

	res, err := sb.Run(context.Background(), `
		import { createInterface } from "node:readline";
		let total = 0;
		for await (const line of createInterface({ input: process.stdin })) total += Number(line);
		total`, sandbox.WithStdin(strings.NewReader("12\n30\n")))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value))
	// Output: 42
}

func ExampleWithArgs() {
	sb := sandbox.New(sandbox.Default())
	defer sb.Close()

	res, err := sb.Run(context.Background(), `process.argv.slice(2)`, sandbox.WithArgs("--month", "May"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value))
	// Output: ["--month","May"]
}

// A script reads a file a line at a time, so the file may be far larger than its memory.
func Example_streams() {
	data := fstest.MapFS{"orders.ndjson": {Data: []byte("{\"cents\": 250}\n{\"cents\": 199}\n")}}
	sb := sandbox.New(sandbox.Config{
		FS:     sandbox.FSPolicy{Mounts: []sandbox.Mount{{Path: "/data", FS: data}}},
		Limits: sandbox.Limits{FileOps: 1},
	})
	res, err := sb.Run(context.Background(), `
		import { createReadStream } from "node:fs";
		import { createInterface } from "node:readline";

		let total = 0;
		for await (const line of createInterface({ input: createReadStream("/data/orders.ndjson") })) {
			total += JSON.parse(line).cents;
		}
		total`)
	sb.Close()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value))
	// Output: 449
}
