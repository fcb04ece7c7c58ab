package sandboxmcp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxmcp"
)

func ExampleConnect() {
	type item struct {
		Name string `json:"name"`
	}
	shop := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	mcp.AddTool(shop, &mcp.Tool{Name: "price"}, func(_ context.Context, _ *mcp.CallToolRequest, in item) (*mcp.CallToolResult, int, error) {
		return nil, len(in.Name), nil
	})
	inProcess := func(ctx context.Context) (mcp.Transport, error) { // more often, an Upstream has a Command or a URL
		near, far := mcp.NewInMemoryTransports()
		_, err := shop.Connect(ctx, far, nil)
		return near, err
	}

	ctx := context.Background()
	client, err := sandboxmcp.Connect(ctx, sandboxmcp.Upstream{Name: "shop", Transport: inProcess, Allow: []string{"*"}})
	if err != nil {
		log.Print(err) // the servers and tools that work are still there
	}
	defer client.Close()
	sb := sandbox.New(sandbox.Config{Tools: client.Tools()})
	defer sb.Close()
	res, err := sb.Run(ctx, `await Promise.all(["tea", "coffee"].map(name => tools.shop.price({name})))`)
	fmt.Println(string(res.Value), err)
	// Output: [3,6] <nil>
}

func ExampleNewServer() {
	server, err := sandboxmcp.NewServer(sandbox.Default(), sandboxmcp.ServerOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	if err := server.MCP().Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Print(err)
	}
}
