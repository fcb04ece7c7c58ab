package path

import (
	"path"
	"slices"
	"strings"
)

// normalize differs from path.Clean in that it keeps a trailing slash.
func normalize(p string) string {
	clean := path.Clean(p)
	if strings.HasSuffix(p, "/") && clean != "/" {
		return clean + "/"
	}
	return clean
}

func segments(p string) []string { return strings.FieldsFunc(p, func(c rune) bool { return c == '/' }) }

// relative takes two clean, absolute paths.
func relative(from, to string) string {
	up, down := segments(from), segments(to)
	for len(up) > 0 && len(down) > 0 && up[0] == down[0] {
		up, down = up[1:], down[1:]
	}
	return strings.Join(append(slices.Repeat([]string{".."}, len(up)), down...), "/")
}

// split gives the last segment of p and all that precedes it.
func split(p string) (before, base string) { return path.Split(strings.TrimRight(p, "/")) }

func dirname(p string) string {
	before, _ := split(p)
	switch {
	case before == "//":
		return before
	case len(before) > 1:
		return before[:len(before)-1]
	case path.IsAbs(p):
		return "/"
	}
	return "."
}

func basename(p, suffix string) string {
	_, base := split(p)
	switch {
	case p == suffix:
		return ""
	case base == suffix:
		return base
	}
	return strings.TrimSuffix(base, suffix)
}

func extname(p string) string {
	_, base := split(p)
	if dot := strings.LastIndexByte(base, '.'); dot > 0 && base != ".." {
		return base[dot:]
	}
	return ""
}
