package resolve

import (
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
)

// everything has one package, whose package.json is manifest, and every file that is asked for in it.
type everything struct {
	*testing.T
	manifest string
}

func (e everything) Text(string) string { return e.manifest }

func (e everything) First(paths ...string) (string, error) {
	if len(paths) == 0 || len(paths) > wire.MaxCandidates {
		e.Fatalf("asked for %d paths", len(paths))
	}
	for _, path := range paths {
		if rootOf(path) == "" {
			e.Fatalf("asked for %q, which is in neither root", path)
		}
		if strings.HasPrefix(path, "/node_modules/p/") {
			return path, nil
		}
	}
	return "", nil
}

func FuzzManifest(f *testing.F) {
	for _, manifest := range []string{
		`{"main": "../../x"}`, `{"exports": "./a.js"}`, `{"exports": {"./*": {"import": ["x", "./*.js"], "default": null}, "./a*b": "./../*"}}`,
		`{"name": "p", "imports": {"#*": "./*", "#a": "q"}}`, `{"exports": {".": 1, "node": 2}}`, `[`, `{"exports": ` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}`,
	} {
		for _, name := range []string{"p", "p/a/../../../b", "p/axb", "#a", "#../..", "../..", "file:///etc"} {
			f.Add(manifest, name)
		}
	}
	f.Fuzz(func(t *testing.T, manifest, name string) {
		for _, importer := range []string{"/", "/project/a.ts", "/node_modules/p/index.js"} {
			found, err := New(everything{t, manifest}, true).File(Request{Importer: importer, Name: name})
			if found != "" && err != nil {
				t.Errorf("both %q and %v", found, err)
			}
		}
	})
}
