package wire

import "strings"

// A worker sees a Project and Config.Packages as one tree. A search for node_modules
// that goes up from the former ends in the latter.
const (
	ProjectRoot  = "/project"
	PackagesRoot = "/node_modules"
)

// MaxCandidates bounds the paths of one SourceRequest.
const MaxCandidates = 32

// IsDependency reports whether a file is below a node_modules folder.
func IsDependency(path string) bool { return strings.Contains("/"+path, "/node_modules/") }

// HeldFile is the name under which a spare holds a file of Config.Packages. No name in
// Config.Modules has a space.
func HeldFile(path string) string { return "file " + path }

// SourceRequest is the arguments of a call to Sources. It asks for the first of Paths that
// exists: a directory if the path ends in a slash, and otherwise a file.
type SourceRequest struct {
	Paths []string
	// Map says that it is a source map, which the run can do without.
	Map bool
}

func (m *SourceRequest) fields(c *codec) {
	list(c, &m.Paths, MaxCandidates, text[string])
	flag(c, &m.Map)
}

// SourceResult is the result of a call to Sources.
type SourceResult struct {
	// Path has no links, and is empty if nothing exists. A directory's ends in a slash.
	Path string
	// New says that the file has not been sent before. The reply's Body is then its text,
	// unless it is the one that the worker has Held since Prepare.
	New, Held bool
}

func (m *SourceResult) fields(c *codec) {
	text(c, &m.Path)
	flag(c, &m.New)
	flag(c, &m.Held)
}
