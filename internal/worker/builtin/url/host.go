package url

import (
	"strings"
	"sync"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"
)

// domainProfile is UTS 46 with the URL standard's settings.
var domainProfile = sync.OnceValue(func() *idna.Profile {
	return idna.New(idna.MapForLookup(), idna.BidiRule(), idna.StrictDomainName(false), idna.CheckHyphens(false))
})

// beforeHost leaves only addresses and opaque hosts to the library, which would
// refuse "é_a.example" and read "[[::1]]" and "1.-1" as addresses. A domain goes
// through it as a stand-in, which afterHost replaces.
func (p *parser) beforeHost(u *whatwg.Url, host string) string {
	const refused, standIn = "<", "x"
	if strings.HasPrefix(host, "[[") || strings.HasSuffix(host, "]]") {
		return refused
	}
	if !u.IsSpecialScheme() || host == "" || host[0] == '[' {
		return host
	}
	domain, ok := asciiDomain(percentDecode(host))
	labels := strings.TrimSuffix(domain, ".")
	address := isNumber(labels[strings.LastIndexByte(labels, '.')+1:])
	switch {
	case !ok, address && strings.ContainsAny(domain, "+-"):
		return refused
	case address:
		return domain
	}
	p.domain = domain
	return standIn
}

// afterHost is called for domains only.
func (p *parser) afterHost(*whatwg.Url, string) string { return p.domain }

func asciiDomain(domain string) (ascii string, ok bool) {
	ascii = strings.ToLower(domain)
	if strings.Contains(ascii, "xn--") || strings.ContainsFunc(domain, func(c rune) bool { return c >= utf8.RuneSelf }) {
		var err error
		if ascii, err = domainProfile().ToASCII(domain); err != nil {
			return "", false
		}
	}
	forbidden := func(c rune) bool { return whatwg.ForbiddenDomainCodePoint.Test(uint(c)) }
	return ascii, ascii != "" && !strings.ContainsFunc(ascii, forbidden)
}

func isNumber(label string) bool {
	if digits, ok := strings.CutPrefix(label, "0x"); ok {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return label != "" && strings.Trim(label, "0123456789") == ""
}

// toASCII gives "" for an invalid domain.
func (p *parser) toASCII(domain string) string {
	// The setter keeps the old host on failure, and the domain cannot equal both.
	for _, old := range [...]string{"a", "b"} {
		u, _ := p.library.Parse("ws://" + old)
		if u.SetHostname(domain); u.Hostname() != old {
			return u.Hostname()
		}
	}
	return ""
}

// toUnicode decodes the labels of a host that has been parsed.
func toUnicode(host string) string {
	if decoded, err := idna.Punycode.ToUnicode(host); err == nil {
		return decoded
	}
	return host
}
