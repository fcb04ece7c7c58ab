package sandboxmcp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxmcp"
)

func ExampleAskOptions() {
	wipe := sandbox.NewTool("db.wipe", "", func(context.Context, map[string]string) (string, error) { return "wiped", nil })
	server, err := sandboxmcp.NewServer(sandbox.Config{Tools: []sandbox.Tool{wipe}},
		sandboxmcp.ServerOptions{Ask: &sandboxmcp.AskOptions{Tools: []string{"db.wipe"}}})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	ctx := context.Background()
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.MCP().Connect(ctx, far, nil); err != nil {
		log.Fatal(err)
	}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "app"}, &mcp.ClientOptions{
		ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			fmt.Println(r.Params.Message)
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
	}).Connect(ctx, near, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	result, err := client.CallTool(ctx, &mcp.CallToolParams{Name: "execute", Arguments: map[string]string{"code": `tools.db.wipe({table: "users"})`}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("failed:", result.IsError)
	// Output:
	// A script wants to call db.wipe with:
	//
	// {"table":"users"}
	// failed: true
}
