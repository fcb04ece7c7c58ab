package path

import (
	"errors"
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

func TestDirectoryAndWin32(t *testing.T) {
	r := realm.New(realm.NewCatalog(Library))
	r.Job = &wire.Job{Dir: "/data"}
	r.Put(r.VM.GlobalObject(), "path", r.BuiltinModule("path"))
	if v, err := realmtest.Run(r.VM, `path.resolve("a")`); err != nil || v.String() != "/data/a" {
		t.Errorf("resolve gave %v, %v", v, err)
	}
	if _, err := realmtest.Run(r.VM, `path.win32.join("a")`); err == nil || !strings.Contains(err.Error(), "path.win32.join is not supported") {
		t.Errorf("win32 gave %v", err)
	}
}

func TestRefusedGlobs(t *testing.T) {
	for glob, want := range map[string]error{
		strings.Repeat("a", maxGlob+1): errGlobSize,
		strings.Repeat("{a,b}", 40):    errGlobSize,
		"+(a|b)":                       errGlobSyntax,
		"{1..3}":                       errGlobSyntax,
		"[[:alpha:]]":                  errGlobSyntax,
	} {
		if _, err := matchesGlob("x", glob); !errors.Is(err, want) {
			t.Errorf("%.20s gave %v, want %v", glob, err, want)
		}
	}
}

func FuzzGlob(f *testing.F) {
	f.Add("a/b.js", "**/*.{js,ts}")
	f.Add("", "[")
	f.Fuzz(func(t *testing.T, p, glob string) {
		if matched, err := matchesGlob(p, glob); matched && err != nil {
			t.Errorf("matched despite %v", err)
		}
	})
}
