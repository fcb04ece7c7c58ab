package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/sandboxmcp"
)

// ancestorsVariable lists the configs that led to this process. A desktop
// client's file names this command too, which would otherwise start itself for ever.
const ancestorsVariable = "SANDBOX_MCP_ANCESTORS"

// A toolGlob is one entry of --allow-tool.
type toolGlob string

func parseToolGlob(text string) (toolGlob, error) {
	if rest, ok := strings.CutPrefix(text, "mcp__"); ok && !strings.Contains(rest, ".") {
		text = strings.Replace(rest, "__", ".", 1)
	}
	if text == "*" {
		text = "*.*"
	}
	server, tool, _ := strings.Cut(text, ".")
	if _, err := path.Match(text, ""); err != nil || server == "" {
		return "", errors.New("want SERVER.TOOL, in which * stands for any text")
	} else if tool == "" {
		return "", fmt.Errorf("want SERVER.TOOL; for all of a server's tools, give %s", shellWord(server+".*"))
	}
	return toolGlob(text), nil
}

// forServer returns the part for tools, if the rest names server as the file or a script would.
func (g toolGlob) forServer(server string) (pattern string, ok bool) {
	if pattern, ok = strings.CutPrefix(string(g), server+"."); ok {
		return pattern, true
	}
	head, pattern, _ := strings.Cut(string(g), ".")
	name := tools.NamePart(server)
	return pattern, slices.ContainsFunc([]string{name, wire.ToolAlias(name)}, func(name string) bool {
		ok, _ := path.Match(head, name) // parseToolGlob has seen the pattern
		return ok
	})
}

// An upstreamPlan is what --mcp-config and --allow-tool come to.
type upstreamPlan struct {
	upstreams []sandboxmcp.Upstream // only those with a granted tool
	secrets   []string
	warnings  []error
}

func (p *policyFlags) planUpstreams() error {
	p.plan = &upstreamPlan{}
	if p.mcpConfig == "" {
		if len(p.allowTools) > 0 || p.allowPrivateURLs {
			return usageErrorf("--allow-tool and --allow-private-urls need --mcp-config")
		}
		return nil
	}
	servers, warnings, err := readMCPConfig(p.mcpConfig)
	if err != nil {
		return usageErrorf("%w", err)
	}
	self, _ := filepath.Abs(p.mcpConfig)
	ancestors := strings.Split(os.Getenv(ancestorsVariable), "\n")
	if slices.Contains(ancestors, self) {
		return usageErrorf("%s starts this command with the same file; leave that server out of --allow-tool", p.mcpConfig)
	}
	if p.plan.warnings = warnings; len(p.allowTools) == 0 {
		p.plan.warnings = append(warnings, errors.New("no tool is granted; grant some with --allow-tool 'SERVER.*'"))
	}

	var names []string
	used := map[toolGlob]bool{}
	for _, s := range servers {
		names = append(names, s.name)
		var allow []string
		for _, g := range p.allowTools {
			if pattern, ok := g.forServer(s.name); ok && !s.disabled {
				allow, used[g] = append(allow, pattern), true
			}
		}
		if allow == nil {
			continue
		}
		u, err := s.upstream()
		if err != nil {
			return usageErrorf("%s: server %.80q: %w", p.mcpConfig, s.name, err)
		}
		u.Allow, u.Deny, u.AllowPrivateURLs = allow, s.disabledTools, p.allowPrivateURLs
		p.plan.secrets = append(p.plan.secrets, secretsOf(u)...)
		if u.Command != nil {
			u.Env[ancestorsVariable] = strings.TrimSpace(strings.Join(append(ancestors, self), "\n"))
		}
		p.plan.upstreams = append(p.plan.upstreams, u)
	}
	for _, g := range p.allowTools {
		if server, _, _ := strings.Cut(string(g), "."); !used[g] {
			others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == server })
			return usageErrorf("--allow-tool %s: %s has no such server, or it is disabled%s", shellWord(string(g)), p.mcpConfig, suggest(server, others, ""))
		}
	}
	return nil
}

// secretsOf returns the values of the variables and headers whose names say that they are credentials.
func secretsOf(u sandboxmcp.Upstream) (secrets []string) {
	const least = 8 // shorter values occur by chance
	add := func(name, value string) {
		name = strings.ToUpper(name)
		has := func(word string) bool { return strings.Contains(name, word) }
		if slices.ContainsFunc(strings.Fields("KEY TOKEN SECRET PASSW AUTHORIZATION COOKIE"), has) &&
			!slices.ContainsFunc(strings.Fields("_FILE _PATH _DIR"), has) && len(value) >= least && len(value) <= redact.MaxSecret {
			secrets = append(secrets, value)
		}
	}
	for name, value := range u.Env {
		add(name, value)
	}
	for name, values := range u.Header {
		_, token, _ := strings.Cut(values[0], " ") // "Bearer TOKEN"
		add(name, values[0])
		add(name, token)
	}
	return secrets
}

// connect starts the planned servers. The client must be closed unless err is set.
// problems are what the user should hear of, though scripts can still run.
func (p *policyFlags) connect(ctx context.Context, stderr io.Writer) (client *sandboxmcp.Client, problems, err error) {
	for i := range p.plan.upstreams {
		p.plan.upstreams[i].Stderr = stderr
	}
	client, problems = sandboxmcp.Connect(ctx, p.plan.upstreams...)
	if errors.Is(problems, sandbox.ErrConfig) {
		return nil, nil, usageErrorf("%s: %w", p.mcpConfig, problems)
	}
	return client, errors.Join(append(p.plan.warnings, problems)...), nil
}
