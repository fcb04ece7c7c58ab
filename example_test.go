package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"log"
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
