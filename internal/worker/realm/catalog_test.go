package realm

import (
	"strings"
	"testing"

	"github.com/dop251/goja"
)

// Libraries lets the tests of package realm_test see all of a catalog.
func (c *Catalog) Libraries() []Library { return c.libraries }

func TestABadLibraryNameIsReported(t *testing.T) {
	library := func(name string, parts Parts) Library {
		return Library{Name: name, Load: func(r *Realm) *goja.Object { return r.EvaluateParts(parts, nil) }}
	}
	needs := func(name, other string) Library {
		return Library{Name: name, Load: func(r *Realm) *goja.Object { return r.Library(other) }}
	}
	r := New(NewCatalog(needs("a", "b"), needs("b", "c"), needs("c", "b"), needs("typo", "z"), library("parts", Parts{
		"x": {Name: "first", Text: `exports.x = library("parts").y`},
		"y": {Name: "second", Text: `exports.y = library("parts").x`},
	})))
	for name, want := range map[string]string{
		"a":     "cycle: b -> c -> b",
		"typo":  `no built-in library named "z"`,
		"parts": "cycle: node:first -> node:second -> node:first",
	} {
		if err := r.VM.Try(func() { r.Library(name).Get("x") }); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q", name, err, want)
		}
		if len(r.loading) > 0 {
			t.Errorf("%s left %v loading", name, r.loading)
		}
	}
}
