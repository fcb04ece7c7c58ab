package url

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"
	"golang.org/x/text/unicode/norm"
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

// asciiDomain takes an ASCII domain as it is, even if an xn-- label is not valid Punycode.
func asciiDomain(domain string) (ascii string, ok bool) {
	ascii = strings.ToLower(domain)
	if strings.ContainsFunc(domain, func(c rune) bool { return c >= utf8.RuneSelf }) {
		var err error
		if ascii, err = domainProfile().ToASCII(strings.Map(laterMapping, domain)); err != nil {
			return "", false
		}
	}
	forbidden := func(c rune) bool { return whatwg.ForbiddenDomainCodePoint.Test(uint(c)) }
	return ascii, ascii != "" && !strings.ContainsFunc(ascii, forbidden)
}

// laterMapping has what UTS 46 changed after Unicode 15, which the library's tables are from.
func laterMapping(c rune) rune {
	in := func(low, high rune) bool { return low <= c && c <= high }
	switch {
	case c == 'ẞ', c == 0x4C0, c == 0x2132, c == 0x2183, in(0x10A0, 0x10C5):
		return unicode.ToLower(c)
	case in(0x2F800, 0x2FA1D):
		c, _ = utf8.DecodeRuneInString(norm.NFC.String(string(c)))
	case c == 0x180E, c == 0x3164, c == 0xFFA0, in(0x115F, 0x1160), in(0x17B4, 0x17B5), in(0x2061, 0x2063), in(0x206A, 0x206F), in(0x1D173, 0x1D17A):
		return -1
	}
	return c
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

// toUnicode decodes the valid labels of a host that has been parsed.
func toUnicode(host string) string {
	labels := strings.Split(host, ".")
	for i, label := range labels {
		if decoded, err := domainProfile().ToUnicode(label); err == nil && decoded != "" {
			labels[i] = decoded
		}
	}
	return strings.Join(labels, ".")
}
