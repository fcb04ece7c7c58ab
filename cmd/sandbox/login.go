package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/login"
	"github.com/sandbox/sandbox/internal/secureurl"
	"github.com/sandbox/sandbox/sandboxmcp"
)

const clientSecretVariable = "SANDBOX_CLIENT_SECRET"

func logIn(ctx context.Context, std stdio, args []string) error {
	var flow login.Flow
	fs := newFlags("login", "NAME --mcp-config FILE [flags]")
	config := fs.String("mcp-config", "", "the JSON `file` of mcpServers that has the server NAME")
	clientID := fs.String("client-id", "", "the `id` of a client that you registered; its secret, if any, is $"+clientSecretVariable)
	fs.Func("scope", "ask for this `scope` beside those that the server names", listOf(&flow.Scopes, func(s string) (string, error) { return s, nil }))
	fs.Func("port", "the `port` of http://127.0.0.1:PORT/callback, where the browser comes back (default any)", func(text string) error {
		port, err := strconv.ParseUint(text, 10, 16)
		if flow.Port = uint16(port); err != nil {
			return errors.New("want 0 to 65535")
		}
		return nil
	})
	names, err := parseFlags(fs, std, args)
	if err != nil {
		return err
	} else if len(names) != 1 || *config == "" {
		return usageErrorf("login needs a server's name and the file that has it: sandbox login NAME --mcp-config FILE")
	}
	u, err := namedUpstream(*config, names[0])
	if err != nil {
		return usageErrorf("%w", err)
	}
	if flow.File, err = loginFile(u); err != nil {
		return usageErrorf("%s: server %.80q cannot have a login: %w", *config, u.Name, err)
	}
	if *clientID != "" {
		flow.Client = &oauthex.ClientCredentials{ClientID: *clientID}
		if secret := os.Getenv(clientSecretVariable); secret != "" {
			flow.Client.ClientSecretAuth = &oauthex.ClientSecretAuth{ClientSecret: secret}
		}
	}
	flow.Header, flow.Show = u.Header, func(url string) {
		printf(std.err, "To log in to %s, open this in a browser on this machine:\n", inert(u.Name))
		printf(std.out, "%s\n", inert(url))
	}
	if err := flow.Run(ctx); err != nil && ctx.Err() != nil {
		return canceledError()
	} else if err != nil {
		return fmt.Errorf("login to %.80q: %w", u.Name, err)
	}
	printf(std.err, "Logged in. To forget the login, remove %s\n", flow.File.Path())
	return nil
}

func namedUpstream(config, name string) (u sandboxmcp.Upstream, err error) {
	servers, _, err := readMCPConfig(config)
	if err != nil {
		return u, err
	}
	var names []string
	for _, s := range servers {
		names = append(names, s.name)
	}
	i := slices.Index(names, name)
	if i < 0 {
		return u, fmt.Errorf("%s has no server %.80q%s", config, name, suggest(name, names, ""))
	}
	if u, err = servers[i].upstream(config); err != nil {
		err = fmt.Errorf("%s: server %.80q: %w", config, name, err)
	}
	return u, err
}

// loginFile returns where u's login is kept, or why it can have none.
func loginFile(u sandboxmcp.Upstream) (login.File, error) {
	if !secureurl.Is(u.URL) {
		return login.File{}, errors.New(`it needs a "url" that is https, or http on loopback`)
	} else if p, _ := url.Parse(u.URL); p.User != nil {
		return login.File{}, errors.New(`its "url" has a user name`)
	}
	for name := range u.Header {
		// With Host, the same URL would reach another server.
		if strings.EqualFold(name, "Authorization") || strings.EqualFold(name, "Host") {
			return login.File{}, fmt.Errorf(`its "headers" set %s`, name)
		}
	}
	dir, err := loginsDir()
	return login.FileFor(dir, u.URL), err
}

func loginsDir() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "sandbox", "logins"), err
}

// savedLogin returns the handler for u, or nil if u can have no login.
func savedLogin(u sandboxmcp.Upstream) auth.OAuthHandler {
	file, err := loginFile(u)
	if err != nil {
		return nil
	}
	return &login.Handler{File: file, Needed: sandbox.ToolError{
		Message: "it wants a login; run sandbox login " + shellWord(u.Name) + " with the same --mcp-config",
	}}
}
