package realm_test

// Built-ins refer to each other by name, and load only when a script needs them.
// These tests find a wrong name before a script does.

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

func freshRealm() *realm.Realm {
	r := realm.New(builtin.Catalog())
	replies := make(chan *wire.Reply, 1)
	r.Begin(&wire.Job{}, loop.Host{Replies: replies, Send: func(m wire.Message) {
		if call, ok := m.(*wire.Call); ok { // the global tools asks for their list
			replies <- &wire.Reply{ID: call.ID, Body: wire.Marshal(&wire.ToolList{})}
		}
	}})
	return r
}

// try reports what fn throws or panics with.
func try(t *testing.T, what string, fn func()) {
	t.Helper()
	defer func() {
		if thrown := recover(); thrown != nil {
			t.Errorf("%s: %v", what, thrown)
		}
	}()
	fn()
}

// Each export is read first in a realm of its own, so that no order of loading hides a cycle.
func TestEveryExportLoadsFirst(t *testing.T) {
	seen := map[string]bool{}
	for _, lib := range builtin.Catalog().Libraries() {
		for _, name := range slices.Concat([]string{"library " + lib.Name}, lib.Globals, prefixed("node:", lib.Modules)) {
			if seen[name] {
				t.Errorf("%s is declared twice", name)
			}
			seen[name] = true
		}
		if lib.Load == nil && len(lib.Globals)+len(lib.Modules) == 0 { // it only patches
			continue
		}
		try(t, lib.Name, func() {
			r := freshRealm()
			for _, name := range r.Library(lib.Name).GetOwnPropertyNames() {
				if v := freshRealm().Library(lib.Name).Get(name); v == nil || goja.IsUndefined(v) {
					t.Errorf("%s lists the export %s, which its part does not make", lib.Name, name)
				}
			}
			for _, name := range lib.Globals {
				if r.Library(lib.Name).Get(name) == nil {
					try(t, lib.Name+" does not export its global "+name, func() { r.Standard(name) })
				}
			}
			for _, name := range lib.Modules {
				module, ok := r.BuiltinModule(name).(*goja.Object)
				if !ok {
					t.Errorf("%s does not export its module %s", lib.Name, name)
					continue
				}
				for _, key := range module.Keys() {
					// Many are getters that load something.
					if err := r.VM.Try(func() { module.Get(key) }); err != nil && !strings.Contains(err.Error(), "is not supported") {
						t.Errorf("%s.%s: %v", name, key, err)
					}
				}
			}
		})
	}
}

func prefixed(prefix string, names []string) (all []string) {
	for _, name := range names {
		all = append(all, prefix+name)
	}
	return all
}

// sources returns the worker's Go and JavaScript by file name.
func sources(t *testing.T) map[string]string {
	texts, worker := map[string]string{}, os.DirFS("..")
	err := fs.WalkDir(worker, ".", func(name string, _ fs.DirEntry, err error) error {
		if ext := path.Ext(name); err == nil && (ext == ".js" || ext == ".go") && !strings.HasSuffix(name, "_test.go") {
			var text []byte
			text, err = fs.ReadFile(worker, name)
			texts[name] = string(text)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

var word = regexp.MustCompile(`([\w/]+)(: \w+)?`) // with the new name that destructuring may give it

func TestEveryLiteralNameExists(t *testing.T) {
	r, texts := freshRealm(), sources(t)
	check := func(file, library, exports string) {
		try(t, file, func() {
			loaded := r.Library(library)
			for _, name := range word.FindAllStringSubmatch(exports, -1) {
				if loaded.Get(name[1]) == nil {
					t.Errorf("%s: %s does not export %s", file, library, name[1])
				}
			}
		})
	}
	for _, pattern := range []string{
		`\.(?:Library|Loaded|loaded)\("(?P<library>[^"]*)"\)(?:\.Get\("(?P<exports>[^"]*)"\))?`,
		`\.Forward\(.*, "(?P<library>[^"]*)", (?:"(?P<exports>[^"]*)"|\w+)\)`,
		`\blibrary\("(?P<library>[^"]*)"\)(?:(?:\.|\[")(?P<exports>[\w/]+))?`,
		`\{(?P<exports>[^{}]*)\} = library\("(?P<library>[^"]*)"\);`,
	} {
		re, found := regexp.MustCompile(pattern), false
		for file, text := range texts {
			for _, m := range re.FindAllStringSubmatch(text, -1) {
				found = true
				check(file, m[re.SubexpIndex("library")], m[re.SubexpIndex("exports")])
			}
		}
		if !found {
			t.Errorf("no source matches %s", pattern)
		}
	}
	for file, text := range texts {
		for _, alias := range regexp.MustCompile(`const (\w+) = library\("([^"]*)"\)[;,]`).FindAllStringSubmatch(text, -1) {
			for _, m := range regexp.MustCompile(`\b`+alias[1]+`\.(\w+)|\{([^{}]*)\} = `+alias[1]+`;`).FindAllStringSubmatch(text, -1) {
				check(file, alias[2], m[1]+m[2])
			}
		}
	}
}

func TestEveryNativeIsProvided(t *testing.T) {
	texts, use := sources(t), regexp.MustCompile(`\bnative\.(\w+)|\{([^{}]*)\} = native;`)
	for file, text := range texts {
		if path.Ext(file) != ".js" {
			continue
		}
		providers := texts["realm/natives.go"]
		for other, text := range texts {
			if path.Dir(other) == path.Dir(file) && path.Ext(other) == ".go" {
				providers += text
			}
		}
		for _, m := range use.FindAllStringSubmatch(text, -1) {
			for _, name := range word.FindAllStringSubmatch(m[1]+m[2], -1) {
				if !strings.Contains(providers, `"`+name[1]+`"`) {
					t.Errorf("%s: no native is named %s", file, name[1])
				}
			}
		}
	}
}
