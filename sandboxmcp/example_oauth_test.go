package sandboxmcp_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxmcp"
)

// A script uses a hosted server, and does not see the token even when the server repeats it.
func ExampleUpstream_oauth() {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "whoami"}, func(_ context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, []string, error) {
		return nil, r.Extra.Header["Authorization"], nil
	})
	site := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	defer site.Close()

	handler, err := auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		PreregisteredClient: &oauthex.ClientCredentials{ClientID: "my-app"},
		RedirectURL:         "http://127.0.0.1:8080/callback",
		InitialTokenSource:  oauth2.StaticTokenSource(&oauth2.Token{AccessToken: "from-an-earlier-login"}),
		AuthorizationCodeFetcher: func(context.Context, *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			return nil, sandbox.ToolError{Message: "log in again on the settings page"}
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	client, err := sandboxmcp.Connect(ctx, sandboxmcp.Upstream{Name: "shop", URL: site.URL, OAuth: handler, Allow: []string{"*"}})
	if err != nil {
		log.Fatal(err)
	}
	defer client.Close()
	sb := sandbox.New(sandbox.Config{Tools: client.Tools()})
	defer sb.Close()
	res, err := sb.Run(ctx, `await tools.shop.whoami()`)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", res.Value)
	// Output: ["Bearer [REDACTED]"]
}
