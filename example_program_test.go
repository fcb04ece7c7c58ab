package sandbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/sandbox/sandbox"
)

func ExampleSandbox_RunProject() {
	sb := sandbox.New(sandbox.Default())
	defer sb.Close()

	// Any fs.FS will do: an os.Root's, an embed.FS or a zip.Reader.
	project := sandbox.Project{FS: fstest.MapFS{
		"index.ts":   {Data: []byte(`import { gross } from "./lib/tax.js"; export default gross(input)`)},
		"rates.json": {Data: []byte(`{"vat": 0.25}`)},
		"lib/tax.ts": {Data: []byte(`import rates from "../rates.json"
			export function gross(net: number) {
				if (net < 0) throw new RangeError("a negative price")
				return net * (1 + rates.vat)
			}`)},
	}}
	for _, net := range []int{40, -1} {
		res, err := sb.RunProject(context.Background(), project, sandbox.WithInput(net))
		if e, ok := errors.AsType[*sandbox.Error](err); ok {
			fmt.Printf("%s:%d: %s\n", e.File, e.Line, e.Message)
			continue
		}
		fmt.Println(string(res.Value))
	}
	// Output:
	// 50
	// lib/tax.ts:3: a negative price
}

func ExampleSandbox_Load() {
	sb := sandbox.New(sandbox.Default())
	defer sb.Close()

	ctx := context.Background()
	plugin, err := sb.Load(ctx, sandbox.Project{FS: fstest.MapFS{"index.ts": {Data: []byte(`
		export function quote(order: { price: number, count: number }) {
			return { total: order.price * order.count }
		}`)}}})
	if err != nil {
		log.Fatal(err)
	}
	defer plugin.Close()
	fmt.Println(plugin.Exports())

	type order struct {
		Price int `json:"price"`
		Count int `json:"count"`
	}
	type quote struct{ Total int }
	for count := 1; count <= 2; count++ {
		q, err := sandbox.Call[quote](ctx, plugin, "quote", order{Price: 250, Count: count})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(q.Total)
	}
	// Output:
	// [quote]
	// 250
	// 500
}

func ExampleConfig_packages() {
	// For a real folder, use the FS of os.OpenRoot("node_modules").
	sb := sandbox.New(sandbox.Config{Packages: fstest.MapFS{
		"slug/package.json": {Data: []byte(`{"name": "slug", "exports": "./lib/slug.js"}`)},
		"slug/lib/slug.js":  {Data: []byte(`module.exports = text => text.toLowerCase().replace(/\W+/g, "-")`)},
	}})
	defer sb.Close()

	res, err := sb.Run(context.Background(), `import slug from "slug"; slug("Hello, World")`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value))
	// Output: "hello-world"
}

func ExampleWithConsole() {
	sb := sandbox.New(sandbox.Default())
	defer sb.Close()

	handler := slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey || a.Key == "run_id" { // these differ in each run
			return slog.Attr{}
		}
		return a
	}})
	project := sandbox.Project{FS: fstest.MapFS{
		"index.js": {Data: []byte("console.log('read', 3, 'rows')\nconsole.warn('one was empty')")},
	}}
	if _, err := sb.RunProject(context.Background(), project, sandbox.WithConsole(handler)); err != nil {
		log.Fatal(err)
	}
	// Output:
	// level=INFO msg="read 3 rows" file=index.js line=1 column=12
	// level=WARN msg="one was empty" file=index.js line=2 column=13
}

func ExampleWithJournal() {
	dir, err := os.MkdirTemp("", "journals")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	journal := sandbox.WithJournal(sandbox.FileJournal(filepath.Join(dir, "order-1")))

	approved := map[string]bool{} // by the call's key, which is the same in every attempt
	sb := sandbox.New(sandbox.Config{
		Tools: []sandbox.Tool{sandbox.NewTool("pay", "Pays an amount.", func(_ context.Context, amount int) (int, error) {
			fmt.Println("paying", amount)
			return amount, nil
		})},
		Approve: func(_ context.Context, call sandbox.ToolCall) error {
			var amount int
			if err := json.Unmarshal(call.Input, &amount); err != nil || amount < 100 || approved[call.Key] {
				return err
			}
			return sandbox.ErrSuspended
		},
	})
	defer sb.Close()

	const code = `await tools.pay(5) + await tools.pay(900)`
	res, err := sb.Run(context.Background(), code, journal)
	if !errors.Is(err, sandbox.ErrSuspended) {
		log.Fatal(err)
	}
	for _, call := range res.Calls {
		if errors.Is(call.Err, sandbox.ErrSuspended) {
			fmt.Printf("approving %s(%s)\n", call.Name, call.Input)
			approved[call.Key] = true
		}
	}

	// This could be days later, in another process. The first payment is not made again.
	if res, err = sb.Run(context.Background(), code, journal); err != nil {
		log.Fatal(err)
	}
	fmt.Println("total", string(res.Value))
	// Output:
	// paying 5
	// approving pay(900)
	// paying 900
	// total 905
}

func ExampleWithReplay() {
	dir, err := os.MkdirTemp("", "journals")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	journal := sandbox.FileJournal(filepath.Join(dir, "failed"))

	live := sandbox.New(sandbox.Config{Tools: []sandbox.Tool{
		sandbox.NewTool("price", "Gives a price.", func(context.Context, string) (string, error) { return "12,50", nil }),
	}})
	defer live.Close()
	res, err := live.Run(context.Background(), `const price = await tools.price("tea"); String(price * 2)`, sandbox.WithJournal(journal))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(res.Value))

	// To find out why, add logging and replay. No tool is needed: the reply is in the journal.
	offline := sandbox.New(sandbox.Default())
	defer offline.Close()
	res, err = offline.Run(context.Background(), `const price = await tools.price("tea"); console.log("price:", price); String(price * 2)`, sandbox.WithReplay(journal))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(res.Stdout)
	// Output:
	// "NaN"
	// price: 12,50
}
