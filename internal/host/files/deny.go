package files

import (
	"io/fs"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// A glob is one entry of Deny.
type glob struct {
	// Both forms are tried, since folding can narrow a class such as [!a].
	exact, folded string
	nameOnly      bool // it has no slash
	absolute      bool
}

func newGlob(pattern string) (glob, bool) {
	pattern, absolute := strings.CutPrefix(strings.TrimSuffix(pattern, "/"), "/")
	g := glob{pattern, Fold(pattern), !absolute && !strings.Contains(pattern, "/"), absolute}
	return g, pattern != "." && fs.ValidPath(pattern) && doublestar.ValidatePattern(g.exact) && doublestar.ValidatePattern(g.folded)
}

// Fold gives one spelling to the names that some file system takes for the same.
func Fold(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(s)
	}
	// NTFS compares in upper case, which joins letters that folding keeps apart.
	return norm.NFC.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(s))))
}

func (g glob) matches(exact, folded string) bool {
	return doublestar.MatchUnvalidated(g.exact, exact) || doublestar.MatchUnvalidated(g.folded, folded)
}

// denies reports whether Deny matches l itself. Its parents are the caller's concern.
func (p *Policy) denies(l location) bool {
	if len(p.deny) == 0 {
		return false
	}
	exact := strings.Join(l.names, "/")
	folded := Fold(exact)
	for _, g := range p.deny {
		if exact != "" && (g.matches(exact, folded) || g.nameOnly && g.matches(path.Base(exact), path.Base(folded))) {
			return true
		}
		if g.absolute {
			if whole := l.String()[1:]; g.matches(whole, Fold(whole)) {
				return true
			}
		}
	}
	return false
}
