package url

import (
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// fieldNames gives the order of the fields that a parser returns.
var fieldNames = [...]string{
	"href", "origin", "protocol", "username", "password", "host", "hostname", "port", "pathname", "search", "hash",
}

// maxHierarchy bounds the authority and the path of a URL, on which the library
// spends quadratic time. Queries, fragments and opaque paths (data:) are free.
const maxHierarchy = 64 << 10

func tooLong(input string) bool {
	if end := strings.IndexAny(input, "?#"); end >= 0 {
		input = input[:end]
	}
	if len(input) <= maxHierarchy {
		return false
	}
	scheme, rest, ok := strings.Cut(strings.TrimSpace(input), ":")
	scheme = strings.ToLower(scheme)
	opaque := ok && scheme != "" && strings.Trim(scheme, "abcdefghijklmnopqrstuvwxyz0123456789+-.") == "" &&
		'a' <= scheme[0] && !hasOrigin(scheme) && scheme != "file" && scheme != "blob" &&
		!strings.HasPrefix(strings.TrimLeft(rest, "\t\r\n"), "/")
	return !opaque
}

func hasOrigin(scheme string) bool {
	return slices.Contains([]string{"http", "https", "ws", "wss", "ftp"}, scheme)
}

// A parser wraps the library, and corrects it where it departs from the URL
// standard. Its methods return a URL's fields, or nil if it is invalid.
type parser struct {
	library whatwg.Parser
	domain  string // passed from beforeHost to afterHost
}

func newParser() *parser {
	p := &parser{}
	p.library = whatwg.NewParser(
		whatwg.WithPathPercentEncodeSet(whatwg.PathPercentEncodeSet.Set('^')),
		whatwg.WithPreParseHostFunc(p.beforeHost),
		whatwg.WithPostParseHostFunc(p.afterHost),
	)
	return p
}

func (p *parser) parse(input string) []string { return p.fields(p.library.Parse(input)) }

func (p *parser) resolve(input, base string) []string {
	b, err := p.library.Parse(base)
	if err != nil {
		return nil
	}
	return p.fields(b.Parse(input))
}

var setters = map[string]func(*whatwg.Url, string){
	"protocol": (*whatwg.Url).SetProtocol,
	"username": (*whatwg.Url).SetUsername,
	"password": (*whatwg.Url).SetPassword,
	"host":     (*whatwg.Url).SetHost,
	"hostname": (*whatwg.Url).SetHostname,
	"port":     (*whatwg.Url).SetPort,
	"pathname": (*whatwg.Url).SetPathname,
	"search":   (*whatwg.Url).SetSearch,
	"hash":     (*whatwg.Url).SetHash,
}

// set gives nil, or the fields unchanged, for a value that the field ignores.
func (p *parser) set(href, field, value string) []string {
	u, err := p.library.Parse(href)
	if err != nil {
		return nil
	}
	if set := setters[field]; set != nil {
		set(u, value)
	}
	return p.fields(u, nil)
}

func (p *parser) fields(u *whatwg.Url, err error) []string {
	if err != nil {
		return nil
	}
	href, path := u.Href(false), u.Pathname()
	// A space at the end of an opaque path would be lost with the query.
	if trimmed, ok := strings.CutSuffix(path, " "); ok {
		href = u.Protocol() + trimmed + "%20" + href[len(u.Protocol())+len(path):]
		path = trimmed + "%20"
	}
	return []string{
		href, p.origin(u), u.Protocol(), u.Username(), u.Password(), u.Host(), u.Hostname(), u.Port(), path, u.Search(), u.Hash(),
	}
}

func (p *parser) origin(u *whatwg.Url) string {
	if u.Scheme() == "blob" {
		inner, err := p.library.Parse(u.Pathname())
		if err != nil || inner.Scheme() != "http" && inner.Scheme() != "https" {
			return "null"
		}
		u = inner
	}
	if !hasOrigin(u.Scheme()) {
		return "null"
	}
	return u.Protocol() + "//" + u.Host()
}
