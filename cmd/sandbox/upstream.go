package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/sandboxmcp"
)

// ancestorsVariable lists the configs that led to this process. A desktop
// client's file names this command too, which would otherwise start itself for ever.
const ancestorsVariable = "SANDBOX_MCP_ANCESTORS"

// linkReader is the tool that sandboxmcp adds to a server's if Upstream.Allow has this name, and for no pattern.
const linkReader = "read_resource"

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
	servers   []mcpServer           // all that the file has
	upstreams []sandboxmcp.Upstream // only those with a granted tool
	files     []string              // that decide what is started
	secrets   []string
	warnings  []error
	problems  error // of connecting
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
	if p.plan.servers, p.plan.warnings = servers, warnings; len(p.allowTools) == 0 {
		p.plan.warnings = append(warnings, errors.New("no tool is granted; grant some with --allow-tool 'SERVER.*'"))
	}

	p.plan.files = []string{p.mcpConfig}
	var names []string
	used := map[toolGlob]bool{}
	for _, s := range servers {
		names = append(names, s.name)
		if env, err := s.envPath(p.mcpConfig); err == nil && env != "" { // the next start may grant this server
			p.plan.files = append(p.plan.files, env)
		}
		var allow []string
		for _, g := range p.allowTools {
			if pattern, ok := g.forServer(s.name); ok && !s.disabled {
				allow, used[g] = append(allow, pattern), true
			}
		}
		if allow == nil {
			if s.fault != nil {
				p.plan.warnings = append(p.plan.warnings, fmt.Errorf("%s: server %.80q is not granted, and has a fault: %w", p.mcpConfig, s.name, s.fault))
			}
			continue
		}
		if allow = s.included(allow); allow == nil && s.fault == nil {
			p.plan.warnings = append(p.plan.warnings, fmt.Errorf(`%s: server %.80q: no tool is in both "includeTools" and --allow-tool`, p.mcpConfig, s.name))
			continue
		}
		u, err := s.upstream(p.mcpConfig)
		if err != nil {
			return usageErrorf("%s: server %.80q: %w", p.mcpConfig, s.name, err)
		}
		u.Allow, u.Deny, u.AllowPrivateURLs = allow, s.excluded(), p.allowPrivateURLs
		u.OAuth = savedLogin(u)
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

// included narrows the patterns of --allow-tool to the names in includeTools.
func (s mcpServer) included(allow []string) (both []string) {
	if s.includeTools == nil {
		return allow
	}
	// As in Upstream.Allow, a slash is an ordinary character.
	plain := func(text string) string { return strings.ReplaceAll(text, "/", "\xff") }
	for _, name := range s.includeTools {
		if name != "" && slices.ContainsFunc(allow, func(pattern string) bool {
			ok, _ := path.Match(plain(pattern), plain(name)) // parseToolGlob has seen the pattern
			return ok
		}) {
			// The file must not grant the reader of links, as its very name would. This is a pattern for it.
			if name == linkReader && !slices.Contains(allow, name) {
				both = append(both, `\`+name)
			} else {
				both = append(both, exactPattern(name))
			}
		}
	}
	return both
}

// excluded returns the patterns to deny. An entry of excludeTools counts both as a name and as a pattern.
func (s mcpServer) excluded() []string {
	deny := slices.Clone(s.disabledTools)
	for _, name := range s.excludeTools {
		if _, err := path.Match(name, ""); err == nil {
			deny = append(deny, name)
		}
		deny = append(deny, exactPattern(name))
	}
	// A slip of case, width, spacing or punctuation must not leave the tool on.
	for _, name := range slices.Concat(s.disabledTools, s.excludeTools) {
		var anyCase strings.Builder
		for _, r := range strings.Trim(strings.TrimSpace(norm.NFKC.String(name)), ".,;") {
			if unicode.IsLetter(r) {
				anyCase.WriteString("[" + string(unicode.ToLower(r)) + string(unicode.ToUpper(r)) + "]")
			} else {
				anyCase.WriteString(exactPattern(string(r)))
			}
		}
		if anyCase.Len() > 0 {
			deny = append(deny, anyCase.String())
		}
	}
	return deny
}

// exactPattern escapes name, for Upstream.Allow and for FSPolicy.Deny.
func exactPattern(name string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `{`, `\{`, `}`, `\}`).Replace(name)
}

// An upstreamClient is the servers, and what they print.
type upstreamClient struct {
	*sandboxmcp.Client
	log *upstreamLog
}

func (c upstreamClient) Close() error {
	defer c.log.flush()
	return c.Client.Close()
}

// connect starts the planned servers, and gives show each line of their standard error. The client must
// be closed unless err is set. problems are what the user should hear of, though scripts can still run.
func (p *policyFlags) connect(ctx context.Context, show func(line string)) (client upstreamClient, problems, err error) {
	secrets := slices.Clone(p.plan.secrets)
	for _, u := range p.plan.upstreams {
		secrets = append(secrets, u.Secrets...)
	}
	client.log = newUpstreamLog(secrets, show)
	for i := range p.plan.upstreams {
		p.plan.upstreams[i].Stderr = client.log
	}
	client.Client, problems = sandboxmcp.Connect(ctx, p.plan.upstreams...)
	if errors.Is(problems, sandbox.ErrConfig) {
		return client, nil, usageErrorf("%s: %w", p.mcpConfig, problems)
	}
	p.plan.problems = problems
	return client, errors.Join(append(p.plan.warnings, problems)...), nil
}
