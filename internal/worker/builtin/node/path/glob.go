package path

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The limits on a glob: its length in bytes, and the patterns tried while expanding its braces.
const (
	maxGlob       = 4096
	maxExpansions = 4096
)

var (
	errGlobSize   = errors.New("a glob longer than 4096 bytes, or with more than 4096 expansions, is not supported")
	errGlobSyntax = errors.New("extended globs, ranges in braces and named character classes are not supported")

	unsupportedGlob = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[?*+@!]\(.*\)|\[\[:|\{-?\w+\.\.-?\w+`) })
	innermostBraces = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{[^{}]*,[^{}]*\}`) })
)

func matchesGlob(p, glob string) (bool, error) {
	if len(glob) > maxGlob {
		return false, errGlobSize
	}
	if unsupportedGlob().MatchString(glob) {
		return false, errGlobSyntax
	}
	names, pending := globSegments(p), []string{strings.ReplaceAll(glob, `\`, "/")}
	for i := 0; i < len(pending); i++ {
		glob := pending[i]
		at := innermostBraces().FindStringIndex(glob)
		if at == nil {
			if matchSegments(names, globSegments(glob)) {
				return true, nil
			}
			continue
		}
		for choice := range strings.SplitSeq(glob[at[0]+1:at[1]-1], ",") {
			if pending = append(pending, glob[:at[0]]+choice+glob[at[1]:]); len(pending) > maxExpansions {
				return false, errGlobSize
			}
		}
	}
	return false, nil
}

// globSegments keeps a leading "." and the empty segments that stand for a leading or a trailing slash.
func globSegments(p string) []string {
	if p == "" {
		return []string{""}
	}
	list := strings.Split(normalize(p), "/")
	if strings.HasPrefix(p, "./") && list[0] != "." && list[0] != ".." {
		return slices.Insert(list, 0, ".")
	}
	return list
}

// matchSegments follows every way of matching at once, so that "**" never backtracks.
func matchSegments(names, globs []string) bool {
	reached := make([]bool, len(names)+1) // by the number of names consumed
	reached[0] = true
	for g, glob := range globs {
		next := make([]bool, len(reached))
		for i := range reached {
			if glob == "**" && g < len(globs)-1 && reached[i] {
				next[i] = true
			}
			switch {
			case i == len(names):
			case glob == "**":
				next[i+1] = (reached[i] || next[i]) && !strings.HasPrefix(names[i], ".")
			default:
				next[i+1] = reached[i] && matchName(names[i], glob)
			}
		}
		reached = next
	}
	last := len(names) - 1
	return reached[last+1] || names[last] == "" && reached[last]
}

func matchName(name, glob string) bool {
	if name == "" || name == "." || name == ".." || name[0] == '.' && !strings.HasPrefix(glob, ".") {
		return name == glob
	}
	matched, err := path.Match(strings.NewReplacer("[!", "[^", "-]", `\-]`, "[-", `[\-`).Replace(glob), name)
	return matched || err != nil && name == glob
}
