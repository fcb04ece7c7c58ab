package files

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/wire"
)

const (
	maxName = 255
	// tempPrefix starts the name of a write in progress, which no script may touch.
	tempPrefix = ".sandbox-tmp-"
)

// A location is a path inside a mount. None of its names is empty, "." or "..".
type location struct {
	mount *Mount
	names []string
}

// String returns the path as the script sees it.
func (l location) String() string { return path.Join(l.mount.Path, strings.Join(l.names, "/")) }

func (l location) child(names ...string) location {
	return location{l.mount, slices.Concat(l.names, names)}
}

// locate judges a script's path by its text alone.
func (p *Policy) locate(text string) (location, error) {
	if err := checkText(text); err != nil {
		return location{}, err
	}
	if text == "" {
		return location{}, syscall.ENOENT
	}
	if !path.IsAbs(text) {
		text = p.WorkingDir() + "/" + text
	}
	// l.names counts from the root until a mount is entered, and from it afterwards.
	l := location{mount: p.mountAt(nil)}
	for name := range strings.SplitSeq(text, "/") {
		switch {
		case name == "" || name == ".":
		case name != "..":
			l.names = append(l.names, name)
			if l.mount == nil {
				if l.mount = p.mountAt(l.names); l.mount != nil {
					l.names = nil
				}
			}
		case l.mount == nil || len(l.names) == 0:
			return location{}, p.outside()
		default:
			l.names = l.names[:len(l.names)-1]
		}
	}
	if l.mount == nil {
		return location{}, p.outside()
	}
	return l, p.admitAll(l)
}

func (p *Policy) mountAt(names []string) *Mount {
	if len(names) > maxDepth {
		return nil
	}
	at := "/" + strings.Join(names, "/")
	for i := range p.mounts {
		if p.mounts[i].Path == at {
			return &p.mounts[i]
		}
	}
	return nil
}

func (p *Policy) outside() *refusal {
	var paths []string
	for _, m := range p.mounts {
		paths = append(paths, m.Path)
	}
	return refuse("EACCES", "the path leads outside the mounts",
		"Use a path under "+strings.Join(paths, " or ")+", or add a mount to Config.FS.Mounts.")
}

// admitAll applies admit to l and to each of its parents.
func (p *Policy) admitAll(l location) error {
	for i := range len(l.names) + 1 {
		if err := p.admit(location{l.mount, l.names[:i]}); err != nil {
			return err
		}
	}
	return nil
}

// admit applies the rules for names, Deny and MaxDepth to the last name of l.
func (p *Policy) admit(l location) error {
	if err := p.hides(l); err != nil {
		return err
	}
	if len(l.names) > p.maxDepth {
		return refuse("EACCES", fmt.Sprintf("a path is more than %d names deep", p.maxDepth),
			"Use a shallower path, or raise Config.FS.MaxDepth.")
	}
	return nil
}

// hides says why l is left out of listings, if it is.
func (p *Policy) hides(l location) error {
	if len(l.names) > 0 {
		name := l.names[len(l.names)-1]
		if err := checkText(name); err != nil {
			return err
		}
		if strings.HasPrefix(Fold(name), tempPrefix) || runtime.GOOS == "windows" && l.mount.Dir != "" && specialOnWindows(name) {
			return refuse("EINVAL", "the name is reserved", "Choose another name.")
		}
	}
	if p.denies(l) {
		return refuse("EACCES", "the path is denied by the file policy", "It matches a glob in Config.FS.Deny.")
	}
	return nil
}

// checkText refuses a path that is too long, or that could be read in two ways.
func checkText(text string) error {
	const hint = "Use forward slashes, and names made of visible characters."
	if len(text) > wire.MaxPath {
		return refuse("ENAMETOOLONG", fmt.Sprintf("the path is longer than %d bytes", wire.MaxPath), "Use a shorter path.")
	}
	if !utf8.ValidString(text) {
		return refuse("EINVAL", "the path is not UTF-8", hint)
	}
	for _, r := range text {
		if r == '\\' {
			return refuse("EINVAL", "the path has a backslash", hint)
		}
		if invisible(r) {
			return refuse("EINVAL", fmt.Sprintf("the path has the control or invisible character %U", r), hint)
		}
	}
	for name := range strings.SplitSeq(text, "/") {
		if len(name) > maxName {
			return refuse("ENAMETOOLONG", fmt.Sprintf("a name is longer than %d bytes", maxName), "Use a shorter name.")
		}
	}
	return nil
}

func invisible(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r,
		unicode.Cf, unicode.Zl, unicode.Zp, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// specialOnWindows reports whether Windows may take name for a device, a stream,
// a wildcard, or another spelling of a different name.
func specialOnWindows(name string) bool {
	if strings.ContainsAny(name, `<>:"|?*`) || strings.TrimRight(name, ". ") != name {
		return true
	}
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem = strings.TrimRight(stem, " ")
	if short := strings.TrimRight(stem, "0123456789"); short != stem && strings.HasSuffix(short, "~") && utf8.RuneCountInString(stem) <= 8 {
		return true // an 8.3 alias, such as SECRET~1
	}
	switch stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	port := strings.HasPrefix(stem, "COM") || strings.HasPrefix(stem, "LPT")
	return port && utf8.RuneCountInString(stem) == 4 && strings.ContainsAny(stem[3:], "0123456789¹²³")
}

// printable makes a path safe to put in a message or a log.
func printable(text string) string {
	const most = 400
	var b strings.Builder
	for _, r := range text {
		if b.Len() > most {
			return b.String() + "…"
		}
		if invisible(r) {
			fmt.Fprintf(&b, `\u{%x}`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}
