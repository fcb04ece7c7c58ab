// Command mcp runs one script against the tools of an MCP server.
//
//	go run -C examples ./mcp 'await tools.up.list_directory({path: "."})' npx -y @modelcontextprotocol/server-filesystem .
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxmcp"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: mcp SCRIPT SERVER [ARG...]")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, script string, server []string) error {
	client, err := sandboxmcp.Connect(ctx, sandboxmcp.Upstream{Name: "up", Command: server, Allow: []string{"list_*", "read_*"}})
	if err != nil {
		log.Print(err) // the servers and tools that work are still there
	}
	defer client.Close()
	sb := sandbox.New(sandbox.Config{Tools: client.Tools()})
	defer sb.Close()
	res, err := sb.Run(ctx, script)
	fmt.Printf("%s%s\n", res.Stdout, res.Value)
	return err
}
