package resolve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/sandbox/sandbox/internal/wire"
)

const (
	invalidConfig = "ERR_INVALID_PACKAGE_CONFIG"
	invalidTarget = "ERR_INVALID_PACKAGE_TARGET"
	// maxNesting bounds conditions within conditions.
	maxNesting = 32
)

// A manifest is a package.json. As in Node, a field of the wrong type counts as absent.
type manifest struct {
	dir, title, main string
	module           bool
	exports, imports map[string]json.RawMessage // by subpath
}

func (m *manifest) name() string { return Shown(m.dir + "/package.json") }

// manifest gives the package.json in dir, or nil.
func (r *Resolver) manifest(dir string) (*manifest, error) {
	if m, ok := r.manifests[dir]; ok {
		return m, nil
	}
	var m *manifest
	file, err := r.tree.First(dir + "/package.json")
	if file != "" {
		m, err = parseManifest(dir, r.tree.Text(file))
	}
	if err == nil {
		r.manifests[dir] = m
	}
	return m, err
}

func parseManifest(dir, text string) (*manifest, error) {
	m := &manifest{dir: dir}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &fields); err != nil {
		broken := fail(invalidConfig, "%s is not a JSON object", m.name())
		if broken.Broken = JSONFault(m.name(), text); broken.Broken.Line > 0 {
			broken.Message = fmt.Sprintf("%s is not valid JSON at line %d: %v", m.name(), broken.Broken.Line, err)
		}
		return nil, broken
	}
	field := func(name string) (s string) {
		_ = json.Unmarshal(fields[name], &s)
		return s
	}
	m.title, m.main, m.module = field("name"), field("main"), field("type") == "module"
	_ = json.Unmarshal(fields["imports"], &m.imports)
	exports := fields["exports"]
	if exports == nil || string(exports) == "null" {
		return m, nil
	}
	_ = json.Unmarshal(exports, &m.exports)
	subpaths := 0
	for key := range m.exports {
		if strings.HasPrefix(key, ".") {
			subpaths++
		}
	}
	if subpaths == 0 {
		m.exports = map[string]json.RawMessage{".": exports}
	} else if subpaths < len(m.exports) {
		return nil, fail(invalidConfig, "the exports of %s mix paths with conditions", m.name())
	}
	return m, nil
}

// JSONFault gives the place at which a file stops being JSON, if it does.
func JSONFault(file, text string) wire.Position {
	at := wire.Position{File: file}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); ok {
		before := text[:max(0, syntax.Offset-1)]
		at.Line, at.Column = 1+strings.Count(before, "\n"), 1+len(utf16.Encode([]rune(before[strings.LastIndexByte(before, '\n')+1:])))
	}
	return at
}

// scope gives the nearest package.json above file, or nil.
func (r *Resolver) scope(file string) (*manifest, error) {
	for dir := path.Dir(file); rootOf(dir) != "" && path.Base(dir) != "node_modules"; dir = path.Dir(dir) {
		if m, err := r.manifest(dir); m != nil || err != nil {
			return m, err
		}
	}
	return nil, nil
}

func (r *Resolver) exported(m *manifest, subpath string, q Request) (string, error) {
	target, err := m.lookUp(m.exports, subpath, q.Required)
	switch {
	case err != nil:
		return "", err
	case target == "":
		return "", fail("ERR_PACKAGE_PATH_NOT_EXPORTED", "%.200q is not among the exports of %s", subpath, m.name())
	}
	return r.targetFile(m, target)
}

func (r *Resolver) byImports(q Request) (string, error) {
	m, err := r.scope(q.Importer)
	if m == nil {
		return "", err
	}
	target, err := m.lookUp(m.imports, q.Name, q.Required)
	switch {
	case err != nil:
		return "", err
	case target == "":
		return "", fail("ERR_PACKAGE_IMPORT_NOT_DEFINED", "%.200q is not among the imports of %s", q.Name, m.name())
	case !strings.HasPrefix(target, "./"):
		return target, nil
	}
	return r.targetFile(m, target)
}

func (r *Resolver) targetFile(m *manifest, target string) (string, error) {
	file := path.Join(m.dir, target)
	if file == m.dir {
		return "", fail(invalidTarget, "%s names its own folder as a file", m.name())
	}
	found, err := r.tree.First(spellings(file, false)...)
	if found == "" && err == nil {
		err = fail(NotFound, "%s names the file %.200q, which does not exist", m.name(), target)
	}
	return found, err
}

// lookUp gives what the exports or imports in table put for name, or "".
func (m *manifest) lookUp(table map[string]json.RawMessage, name string, required bool) (string, error) {
	c := choice{manifest: m, condition: "import", bare: strings.HasPrefix(name, "#")}
	if required {
		c.condition = "require"
	}
	if raw, ok := table[name]; ok && !strings.Contains(name, "*") {
		target, _, err := c.choose(raw, 0)
		return target, err
	}
	// Of the patterns that fit, the one with the longest start wins, and then the longest.
	best, matched := "", ""
	for key := range table {
		before, after, pattern := strings.Cut(key, "*")
		if !pattern || len(name) < len(key) || !strings.HasPrefix(name, before) || !strings.HasSuffix(name, after) {
			continue
		}
		if star := strings.IndexByte(best, '*'); len(before) > star || len(before) == star && len(key) > len(best) {
			best, matched = key, name[len(before):len(name)-len(after)]
		}
	}
	if best == "" {
		return "", nil
	}
	if strays(matched) {
		return "", fail("ERR_INVALID_MODULE_SPECIFIER", "%.200q is not a valid path in %s", name, m.name())
	}
	target, _, err := c.choose(table[best], 0)
	return strings.ReplaceAll(target, "*", matched), err
}

// strays reports whether a path could lead out of its package.
func strays(p string) bool {
	return slices.ContainsFunc(strings.Split(p, "/"), func(s string) bool { return s == "." || s == ".." || s == "node_modules" })
}

// A choice picks one target among conditions and fallbacks.
type choice struct {
	*manifest
	condition string
	bare      bool // a target may be a package
}

// choose reports false if no condition holds. A null that is reached gives "" and true.
func (c choice) choose(raw json.RawMessage, depth int) (target string, ok bool, err error) {
	if depth > maxNesting {
		return "", false, fail(invalidConfig, "%s has conditions that are nested more than %d deep", c.name(), maxNesting)
	}
	// A Decoder keeps the order of the keys. raw is known to be JSON.
	d := json.NewDecoder(bytes.NewReader(raw))
	first, _ := d.Token()
	if target, isText := first.(string); isText {
		rest, local := strings.CutPrefix(target, "./")
		if local && !strays(rest) || c.bare && !IsPath(target) && !strings.HasPrefix(target, "#") {
			return target, true, nil
		}
	}
	list := first == json.Delim('[')
	switch {
	case first == nil:
		return "", true, nil
	case !list && first != json.Delim('{'):
		return "", false, fail(invalidTarget, "%s has the target %.200s, which is not a path inside the package", c.name(), raw)
	}
	for d.More() {
		holds := list
		if !list {
			key, _ := d.Token()
			holds = key == "default" || key == "node" || key == "module-sync" || key == c.condition
		}
		var value json.RawMessage
		if _ = d.Decode(&value); !holds {
			continue
		}
		if target, ok, err = c.choose(value, depth+1); target != "" || !list && (ok || err != nil) {
			break
		}
	}
	return target, ok, err
}
