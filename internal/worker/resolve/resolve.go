// Package resolve finds the file that an import names, as Node does, and as TypeScript does
// where that allows more. It works on the tree that package wire describes, and knows
// nothing of the engine. It guards nothing: the host decides what is in that tree.
package resolve

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/wire"
)

// A Tree is where the files are.
type Tree interface {
	// First is a wire.SourceRequest, and gives the Path of its result.
	First(paths ...string) (string, error)
	// Text gives the text of a file that First has found.
	Text(path string) string
}

// An Error is a name that leads to no file, with Node's code for the reason.
type Error struct {
	Code, Message, Hint string
	// Broken is set if the reason is a package.json that cannot be read.
	Broken wire.Position
}

func (e *Error) Error() string { return e.Message }

// NotFound is the code of an Error that has no more to say than that.
const NotFound = "MODULE_NOT_FOUND"

func fail(code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// A Resolver remembers what it has found in one Tree.
type Resolver struct {
	tree      Tree
	packages  bool
	manifests map[string]*manifest // by directory; nil where there is none
	folders   map[[2]string]string // of packages, by the importer's directory and the name
}

// New returns a Resolver. packages says whether tree has a wire.PackagesRoot.
func New(tree Tree, packages bool) *Resolver {
	return &Resolver{tree, packages, map[string]*manifest{}, map[[2]string]string{}}
}

// A Request is one import or require.
type Request struct {
	// Importer is a path. One that is in neither root, as a script's is, can name only packages.
	Importer string
	Name     string
	Required bool
}

// Shown gives the name that a file has in stacks and errors.
func Shown(file string) string { return strings.TrimPrefix(file, wire.ProjectRoot+"/") }

// rootOf gives the root that file is in, or "".
func rootOf(file string) string {
	for _, root := range []string{wire.ProjectRoot, wire.PackagesRoot} {
		if file == root || strings.HasPrefix(file, root+"/") {
			return root
		}
	}
	return ""
}

func isRelative(name string) bool {
	return name == "." || name == ".." || strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../")
}

// IsPath reports whether name is a path or a file's URL, as opposed to a package's name.
func IsPath(name string) bool {
	return isRelative(name) || strings.HasPrefix(name, "/") || strings.HasPrefix(name, "file:")
}

// File gives the path that q leads to, or "" if there is no such file or package. In place
// of a path, it gives a name that the imports of a package.json have put for q's.
func (r *Resolver) File(q Request) (string, error) {
	switch {
	case IsPath(q.Name):
		return r.byPath(q)
	case strings.HasPrefix(q.Name, "#"):
		return r.byImports(q)
	}
	return r.byPackage(q)
}

func (r *Resolver) byPath(q Request) (string, error) {
	name, home := q.Name, rootOf(q.Importer)
	if u, err := url.Parse(name); err == nil && !q.Required && u.Host == "" {
		name = u.Path // what import takes is a URL
	}
	target := path.Clean(name)
	if !path.IsAbs(name) {
		target = path.Join(path.Dir(q.Importer), name)
	}
	switch root := rootOf(target); {
	case root == wire.PackagesRoot && r.packages && path.IsAbs(name): // as require.resolve gives it
	case home == "":
		return "", nil
	case root != home:
		return "", fail(NotFound, "%.200q, imported from %s, leads outside its project or packages", q.Name, Shown(q.Importer))
	}
	if last := name[strings.LastIndexByte(name, '/')+1:]; last == "" || last == "." || last == ".." {
		return r.inFolder(target, isTypeScript(q.Importer))
	}
	return r.fileOrFolder(target, isTypeScript(q.Importer))
}

func isTypeScript(file string) bool {
	return slices.Contains([]string{".ts", ".mts", ".cts"}, path.Ext(file))
}

// spellings lists the files that target may stand for. TypeScript looks for its own first.
func spellings(target string, typeScript bool) []string {
	plain, typed := []string{target, target + ".js", target + ".json"}, []string{target + ".ts"}
	switch ext := path.Ext(target); ext {
	case ".js", ".mjs", ".cjs":
		typed = []string{strings.TrimSuffix(target, "js") + "ts"}
	case ".ts", ".mts", ".cts", ".json":
		typed = nil
	}
	if typeScript && !wire.IsDependency(target) {
		return append(typed, plain...)
	}
	return append(plain, typed...)
}

func (r *Resolver) fileOrFolder(target string, typeScript bool) (string, error) {
	candidates := []string{target + "/"}
	if rootOf(target) != target {
		candidates = append(spellings(target, typeScript), target+"/")
	}
	found, err := r.tree.First(candidates...)
	if dir, ok := strings.CutSuffix(found, "/"); ok {
		return r.inFolder(dir, typeScript)
	}
	return found, err
}

// inFolder gives the main file of dir.
func (r *Resolver) inFolder(dir string, typeScript bool) (string, error) {
	m, err := r.manifest(dir)
	if err != nil {
		return "", err
	}
	candidates := slices.DeleteFunc(spellings(dir+"/index", typeScript), func(c string) bool { return c == dir+"/index" })
	if m == nil || m.main == "" {
		return r.tree.First(candidates...)
	}
	if main := path.Join(dir, m.main); main != dir && rootOf(main) == rootOf(dir) && rootOf(main) != main {
		candidates = slices.Concat(spellings(main, typeScript), spellings(main+"/index", typeScript), candidates)
	}
	found, err := r.tree.First(candidates...)
	if found == "" && err == nil {
		err = fail(NotFound, "the main file of %s, %.200q, does not exist", m.name(), m.main)
	}
	return found, err
}

// Entry gives the file that a project starts from. name is Project.Entry.
func (r *Resolver) Entry(name string) (found string, err error) {
	if name != "" {
		if found, err = r.fileOrFolder(path.Join(wire.ProjectRoot, name), true); found == "" && err == nil {
			err = fail(NotFound, "the project has no file %.200q", name)
		}
		return found, err
	}
	m, err := r.manifest(wire.ProjectRoot)
	switch {
	case err != nil:
		return "", err
	case m != nil && m.main == "" && m.exports["."] != nil:
		return r.exported(m, ".", Request{Importer: m.dir + "/package.json"})
	}
	if found, err = r.inFolder(wire.ProjectRoot, true); found == "" && err == nil {
		err = &Error{Code: NotFound, Message: "the project has no index.ts or index.js, and no package.json that names a main file",
			Hint: "They must be at its top, not in a folder. Or name the file in Project.Entry."}
	}
	return found, err
}

func (r *Resolver) byPackage(q Request) (string, error) {
	name, rest := splitPackage(q.Name)
	if name == "" {
		return "", nil
	}
	m, err := r.scope(q.Importer)
	if err != nil {
		return "", err
	}
	if m != nil && m.exports != nil && m.title == name { // a package may import itself
		return r.exported(m, "."+rest, q)
	}
	dir, err := r.packageFolder(path.Dir(q.Importer), name)
	if !strings.HasSuffix(dir, "/") {
		return dir, err
	}
	dir = strings.TrimSuffix(dir, "/")
	switch m, err = r.manifest(dir); {
	case err != nil:
		return "", err
	case m != nil && m.exports != nil:
		return r.exported(m, "."+rest, q)
	case rest == "" || rest == "/":
		return r.inFolder(dir, false)
	}
	if target := path.Join(dir, rest); rootOf(target) == rootOf(dir) {
		return r.fileOrFolder(target, false)
	}
	return "", nil
}

// splitPackage splits "@a/b/c" into "@a/b" and "/c". The name is "" if no package could have it.
func splitPackage(specifier string) (name, rest string) {
	parts := strings.SplitN(specifier, "/", 3)
	name = parts[0]
	if strings.HasPrefix(name, "@") && len(parts) > 1 {
		name += "/" + parts[1]
	}
	if strings.HasPrefix(name, ".") || strings.ContainsAny(name, `:\%`) || path.Clean(name) != name {
		return "", ""
	}
	return name, specifier[len(name):]
}

// packageFolder searches the node_modules of from and of its parents.
func (r *Resolver) packageFolder(from, name string) (found string, err error) {
	if found, ok := r.folders[[2]string{from, name}]; ok {
		return found, nil
	}
	var candidates []string
	for dir := from; dir != "/"; dir = path.Dir(dir) {
		if path.Base(dir) != "node_modules" && rootOf(dir) != "" {
			candidates = append(candidates, dir+"/node_modules/"+name+"/")
		}
	}
	if r.packages {
		candidates = append(candidates, wire.PackagesRoot+"/"+name+"/")
	}
	for _, dir := range candidates { // a package may be a single file
		candidates = append(candidates, strings.TrimSuffix(dir, "/")+".js")
	}
	for batch := range slices.Chunk(candidates, wire.MaxCandidates) {
		if found, err = r.tree.First(batch...); err != nil {
			return "", err
		} else if found != "" {
			break
		}
	}
	r.folders[[2]string{from, name}] = found
	return found, nil
}

// IsModule reports whether Node takes file for an ES module, whatever is in it.
func (r *Resolver) IsModule(file string) (bool, error) {
	switch path.Ext(file) {
	case ".mjs", ".mts":
		return true, nil
	case ".cjs", ".cts":
		return false, nil
	}
	m, err := r.scope(file)
	return m != nil && m.module, err
}
