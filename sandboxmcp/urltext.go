package sandboxmcp

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/host/network"
)

// We cannot know which parser a tool uses, so this file is no parser: it finds
// each place where some parser would see a host, and asks network.SpecialHost.

var (
	// Browsers take a host after any number of slashes, even none.
	webSchemes = strings.Fields("http https ws wss ftp")
	// curl takes one after one slash or more.
	curlSchemes = strings.Fields(`dict ftps gopher gophers imap imaps ldap ldaps mqtt pop3 pop3s rtsp scp sftp smb smbs
		smtp smtps telnet tftp`)
	// These name something on the server's machine, whatever follows.
	localSchemes = strings.Fields("file unix")

	withoutBreaks = strings.NewReplacer("\t", "", "\n", "", "\r", "")
)

const (
	slashes = `/\`
	// wordEnds end a URL that stands in other text.
	wordEnds = " \t\r\n\"<>`"
)

// namesPrivateAddress takes time in proportion to the length of text.
func namesPrivateAddress(text string, kind fieldKind) bool {
	text = strings.TrimFunc(text, func(r rune) bool { return r <= ' ' || r == '\ufeff' || unicode.IsSpace(r) })
	if kind == addressField {
		kind = urlField
		if strings.ContainsFunc(text, func(r rune) bool { return r == ' ' || r >= utf8.RuneSelf }) {
			kind = otherField
		}
	}
	if startsPrivate(text, kind) || kind != textField && holdsPrivate(text) {
		return true
	}
	// Browsers ignore tabs and line breaks anywhere in a URL.
	joined := withoutBreaks.Replace(text)
	return joined != text && (startsPrivate(joined, kind) || kind == urlField && holdsPrivate(joined))
}

// startsPrivate reads all of text as one URL.
func startsPrivate(text string, kind fieldKind) bool {
	if scheme, rest, ok := strings.Cut(text, ":"); ok && scheme == schemeEnding(scheme) {
		if slices.Contains(localSchemes, baseScheme(scheme)) && (kind == urlField || startsWithSlash(rest)) {
			return true
		}
		if a, ok := authorityAfter(scheme, rest); ok {
			return a.until("/?#").private()
		}
	}
	if rest := strings.TrimLeft(text, slashes); len(text)-len(rest) >= 2 {
		// Source code begins like this too.
		comment := kind != urlField && strings.IndexAny(text, " \t\r\n") == len(text)-len(rest) ||
			kind == textField && strings.Contains(text, " ")
		return !comment && authority{text: rest, doubtful: kind != urlField}.until("/?#").private()
	}
	if kind == urlField {
		for item := range strings.SplitSeq(authority{text: text}.until("/?#").text, ",") {
			if (authority{text: strings.TrimSpace(item), doubtful: true}).private() {
				return true
			}
		}
	}
	return false
}

// holdsPrivate looks for a URL at every colon.
func holdsPrivate(text string) bool {
	for start, seen := 0, 0; ; {
		n := strings.IndexByte(text[start:], ':')
		if n < 0 {
			return false
		}
		scheme := schemeEnding(text[start : start+n])
		start += n + 1
		if slices.Contains(localSchemes, baseScheme(scheme)) && startsWithSlash(text[start:]) {
			return true
		}
		a, ok := authorityAfter(scheme, text[start:])
		if !ok {
			continue
		}
		from, ends := len(text)-len(a.text), "/?#"+wordEnds
		if from < seen { // inside the last authority, which is not read twice
			ends += ":"
		}
		if a = a.until(ends); a.private() {
			return true
		}
		seen = max(seen, from+len(a.text))
	}
}

func startsWithSlash(text string) bool { return text != "" && (text[0] == '/' || text[0] == '\\') }

func alphanumeric(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// schemeEnding returns the end of text that could be a scheme.
func schemeEnding(text string) string {
	return text[len(strings.TrimRightFunc(text, func(r rune) bool { return alphanumeric(r) || strings.ContainsRune("+-.", r) })):]
}

// baseScheme returns "https" for "git+HTTPS".
func baseScheme(scheme string) string {
	return strings.ToLower(scheme[strings.LastIndexAny(scheme, "+-.")+1:])
}

// An authority is the part of a URL that has the user, the host and the port.
type authority struct {
	text string
	// doubtful says that it may be no host at all, as in "note://42".
	doubtful bool
	// list says that it may be several hosts, as a database's URL may.
	list bool
}

// authorityAfter returns the text from where a host may begin after a scheme's colon.
func authorityAfter(scheme, rest string) (authority, bool) {
	host := strings.TrimLeft(rest, slashes)
	switch base := baseScheme(scheme); {
	case slices.Contains(webSchemes, base):
		return authority{text: host, doubtful: host == rest}, true
	case slices.Contains(curlSchemes, base):
		return authority{text: host}, len(host) < len(rest)
	}
	host, ok := strings.CutPrefix(rest, "//")
	return authority{text: host, doubtful: true, list: true}, ok
}

func (a authority) until(ends string) authority {
	if i := strings.IndexAny(a.text, ends); i >= 0 {
		a.text = a.text[:i]
	}
	return a
}

func (a authority) private() bool {
	first := true
	for part := range strings.SplitSeq(a.text, "@") {
		// What precedes the first @ is a user, but not to a parser that stops sooner.
		isUser := first && len(part) < len(a.text) && !strings.ContainsAny(part, `\;`+wordEnds)
		if first = false; isUser {
			continue
		}
		part = authority{text: part}.until(`\` + wordEnds).text
		if !a.list && privateHost(part, a.doubtful) {
			return true
		}
		for host := range strings.SplitSeq(part, ",") {
			if a.list && privateHost(host, a.doubtful) {
				return true
			}
		}
	}
	return false
}

// privateHost judges the host at the start of text.
func privateHost(text string, doubtful bool) bool {
	if inner, ok := strings.CutPrefix(text, "["); ok {
		inner, _, _ = strings.Cut(inner, "]")
		// "[host]" is a placeholder, but some parsers take an IPv4 address in brackets.
		return inner != "" && network.SpecialHost(inner)
	}
	if strings.Count(text, ":") > 1 {
		if _, err := netip.ParseAddr(text); err == nil {
			return network.SpecialHost(text)
		}
	}
	text, _, _ = strings.Cut(text, ":")
	inName := func(r rune) bool { return alphanumeric(r) || r >= utf8.RuneSelf || strings.ContainsRune("-._%", r) }
	rest := strings.TrimLeftFunc(text, inName)
	// Punctuation may end the host, or be part of it: "a$b.localhost" is one to a browser.
	ending := strings.Trim(rest[len(strings.TrimRightFunc(rest, inName)):], ".")
	if strings.Contains(rest, "."+ending) || strings.Contains(ending, ".") {
		if strings.ContainsFunc(ending, unicode.IsLetter) && network.SpecialHost("x."+ending) {
			return true
		}
	}
	host := strings.Trim(text[:len(text)-len(rest)], ".")
	return host != "" && (!doubtful || !plainNumber(host)) && network.SpecialHost(host)
}

// plainNumber reports whether host is an integer that reaches nothing as an
// address, being too large or in 0.0.0.0/8 but not zero. It is likelier an id.
func plainNumber(host string) bool {
	digits, hex := strings.CutPrefix(strings.ToLower(host), "0x")
	if digits == "" || strings.Trim(digits, "0123456789") != "" && (!hex || strings.Trim(digits, "0123456789abcdef") != "") {
		return false
	}
	n, err := strconv.ParseUint(host, 0, 32)
	return err != nil || 0 < n && n < 1<<24
}
