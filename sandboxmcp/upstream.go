package sandboxmcp

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/net/http/httpguts"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/secureurl"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	defaultUpstreamTimeout = time.Minute
	maxUpstreamName        = 64
)

// An Upstream is an MCP server whose tools scripts may call. Set exactly one of
// Command, URL and Transport.
type Upstream struct {
	// Name is how scripts know the server: tools.<Name>.<tool>. It has at most 64
	// characters. Each that is not an ASCII letter, a digit, _, $ or - becomes _.
	Name string

	// Command is a program and its arguments, which speaks MCP on its standard
	// input and output. No shell reads it. The program is not confined.
	Command []string
	// Env is added to the few variables that Command inherits, such as PATH and HOME.
	// Values of 8 bytes or more are hidden in the text of errors.
	Env map[string]string
	// Dir is Command's working directory. Empty is this process's.
	Dir string
	// Stderr is given Command's standard error. Nil discards it. The upstreams
	// of a Client never write at the same time, so they may share a writer.
	Stderr io.Writer

	// URL is a streamable HTTP endpoint. It may be on any address.
	URL string
	// Header is sent with each request to URL, and to no other origin. It does
	// not replace the headers that the protocol sets.
	Header http.Header
	// OAuth gives the bearer token for each request to URL, which must be https or
	// on loopback, and is asked to authorize after a 401 or a 403. Its latest 16
	// access and refresh tokens, of 8 bytes or more, are hidden in whatever the
	// server sends. Of its errors, a script sees only a [sandbox.ToolError]'s Message.
	OAuth auth.OAuthHandler

	// Transport is called for each connection. Its context ends with that connection.
	Transport func(context.Context) (mcp.Transport, error)

	// Secrets are other values to hide in the text of errors, such as a key in
	// Command's arguments or in URL's path. Those under 8 bytes are not hidden.
	Secrets []string

	// Allow names the tools that exist for scripts, as the server spells them.
	// Patterns are those of [path.Match], except that / is an ordinary character.
	// No patterns allow no tools. The name read_resource, and no pattern that matches
	// it, adds a tool that reads the resource links which the others return.
	Allow []string
	// Deny takes tools out of Allow, with patterns of the same kind.
	Deny []string
	// AllowPrivateURLs lets arguments hold URLs of files and of loopback, private
	// and metadata addresses, which are otherwise refused.
	AllowPrivateURLs bool
	// TrustReadOnly believes the server's readOnlyHint, so that Config.Approve is
	// not asked about the tools that have it. Its idempotentHint then sets Tool.Idempotent.
	TrustReadOnly bool
	// Timeout bounds connecting and listing the tools. Zero is one minute. A call
	// is bounded by its run.
	Timeout time.Duration
}

// checkUpstreams returns every problem at once, as an ErrConfig.
func checkUpstreams(upstreams []Upstream) error {
	var problems []string
	names := map[string]string{}
	for i, u := range upstreams {
		problemf := func(format string, args ...any) {
			problems = append(problems, fmt.Sprintf("upstream %d (%.80q): ", i, u.Name)+fmt.Sprintf(format, args...))
		}
		alias := wire.ToolAlias(tools.NamePart(u.Name))
		if other, taken := names[alias]; u.Name == "" || len(alias) > maxUpstreamName {
			problemf("Name must have 1 to %d characters", maxUpstreamName)
		} else if taken {
			problemf("Name collides with %q: scripts would know both as %s", other, alias)
		}
		names[alias] = u.Name
		u.checkTransport(problemf)
		for _, pattern := range slices.Concat(u.Allow, u.Deny) {
			if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
				problemf("Allow or Deny has the malformed pattern %.80q", pattern)
			}
		}
		if u.Timeout < 0 {
			problemf("Timeout is negative")
		}
	}
	if problems == nil {
		return nil
	}
	return &sandbox.Error{Kind: sandbox.ErrConfig, Message: strings.Join(problems, "; ")}
}

// checkTransport repeats no value that may be a secret.
func (u Upstream) checkTransport(problemf func(string, ...any)) {
	kinds := 0
	if len(u.Command) > 0 {
		kinds++
		if u.Command[0] == "" || strings.Contains(strings.Join(u.Command, ""), "\x00") {
			problemf("Command must begin with a program, and hold no NUL")
		}
	} else if len(u.Env) > 0 || u.Dir != "" {
		problemf("Env and Dir need Command")
	}
	if u.URL != "" {
		kinds++
		if p, err := url.Parse(u.URL); err != nil || p.Hostname() == "" || p.Scheme != "http" && p.Scheme != "https" {
			problemf("URL must be an absolute http or https URL")
		}
	} else if len(u.Header) > 0 {
		problemf("Header needs URL")
	}
	if u.OAuth != nil && !secureurl.Is(u.URL) {
		problemf("OAuth needs a URL that is https, or http on loopback")
	}
	if u.Transport != nil {
		kinds++
	}
	if kinds != 1 {
		problemf("set exactly one of Command, URL and Transport")
	}
	for _, name := range slices.Sorted(maps.Keys(u.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(u.Env[name], "\x00") {
			name, _, _ := strings.Cut(name, "=")
			problemf("Env has a malformed name or value at %.80q", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(u.Header)) {
		if u.OAuth != nil && strings.EqualFold(name, "Authorization") {
			problemf("set only one of OAuth and the header Authorization")
		}
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(strings.Join(u.Header[name], "")) {
			name, _, _ := strings.Cut(name, ":")
			problemf("Header has a malformed name or value at %.80q", name)
		}
	}
}

// settled returns a copy that shares no memory with u, and has its defaults.
func (u Upstream) settled() Upstream {
	u.Command, u.Env, u.Allow, u.Deny = slices.Clone(u.Command), maps.Clone(u.Env), slices.Clone(u.Allow), slices.Clone(u.Deny)
	u.Secrets = slices.Clone(u.Secrets)
	header := http.Header{}
	for name, values := range u.Header {
		for _, value := range values {
			header.Add(name, value)
		}
	}
	u.Header, u.Timeout = header, cmp.Or(u.Timeout, defaultUpstreamTimeout)
	if u.OAuth != nil {
		u.OAuth = &tokenWatch{OAuthHandler: u.OAuth}
	}
	return u
}

func (u Upstream) allows(tool string) bool {
	matches := func(pattern string) bool { return matchesTool(pattern, tool) }
	return slices.ContainsFunc(u.Allow, matches) && !slices.ContainsFunc(u.Deny, matches)
}

func matchesTool(pattern, tool string) bool {
	// No JSON string holds this byte, so it can stand in for the slash.
	plain := func(s string) string { return strings.ReplaceAll(s, "/", "\xff") }
	ok, _ := path.Match(plain(pattern), plain(tool)) // checkUpstreams has seen the pattern
	return ok
}
