package peek

import (
	"os"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/dop251/goja"
)

// Check skips this for the pinned version, on the strength of this test.
func TestTheEngineIsAsExpected(t *testing.T) {
	if err := check(structures(), readings()); err != nil {
		t.Fatal(err)
	}
}

func TestCheckCoversEveryNameThatIsRead(t *testing.T) {
	known := map[string]bool{"self": true, "length": true, "index": true, "input": true, "groups": true, "constructor": true, "prototype": true, "then": true, "async": true} // all but the first are the language's
	for _, fields := range stringFields {
		for _, f := range fields {
			name, _, _ := strings.Cut(f, " ")
			known[name] = true
		}
	}
	for _, f := range slices.Concat(append(objectUsers[:], machineFields, evalFields, []string{"callEval"})...) {
		path, _, _ := strings.Cut(f, " ")
		known[path[strings.LastIndex(path, ".")+1:]] = true
	}
	for _, s := range structures() {
		known[s.name] = true
		for _, f := range s.fields {
			path, _, _ := strings.Cut(f, " ")
			known[path[strings.LastIndex(path, ".")+1:]] = true
		}
	}
	files, _ := os.ReadDir(".")
	for _, file := range files {
		text, err := os.ReadFile(file.Name())
		if err != nil {
			t.Fatal(err)
		}
		for _, m := range regexp.MustCompile(`"([a-z][A-Za-z]*)"[,:) ]`).FindAllSubmatch(text, -1) {
			if !known[string(m[1])] && !strings.HasPrefix(file.Name(), "check") && !strings.HasSuffix(file.Name(), "_test.go") {
				t.Errorf("%s leans on %s, which check.go does not list", file.Name(), m[1])
			}
		}
	}
}

func TestCheckNamesAChangedField(t *testing.T) {
	type entry struct{ key goja.Value }
	type same struct {
		added int
		cur   *entry
	}
	type renamed struct{ current *entry }
	type retyped struct{ cur *struct{ key string } }
	type promoted struct{ same }
	type flattened struct{ cur int }
	for lookalike, want := range map[any]string{
		same{added: 1, cur: &entry{key: nil}}: "",
		renamed{current: nil}:                 "peek.renamed has no field cur",
		retyped{cur: nil}:                     ".key is a string, not a goja.Value",
		promoted{same: same{}}:                "peek.promoted has no field cur",
		flattened{cur: 0}:                     "int is not a structure",
	} {
		err := checkField(reflect.TypeOf(lookalike), "cur.key goja.Value")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%T gave %v, want %q", lookalike, err, want)
		}
	}
}

// Each case gives a row the sample of another, as if goja had changed under it.
func TestCheckNamesAChangedEngine(t *testing.T) {
	for want, change := range map[string]func([]structure, []reading){
		"in `new Map`: the object is a *goja.mapObject, not a *goja.baseObject": func(s []structure, _ []reading) { s[0].sample = "new Map" },
		"goja.mapObject has no field propNames":                                 func(s []structure, _ []reading) { s[0] = structure{"new Map", "", Map, s[0].fields} },
		"taken for another kind":                                                func(s []structure, _ []reading) { s[0] = structure{"new Map", "", Set, nil} },
		"in `missing`: ReferenceError":                                          func(s []structure, _ []reading) { s[0].sample = "missing" },
		`its fields read as "true [a b] false 2 1"`:                             func(_ []structure, r []reading) { r[0].sample = "({a: 2, b: 1})" },
	} {
		s, r := structures(), readings()
		change(s, r)
		if err := check(s, r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestPinnedIsWhatGoModRequires(t *testing.T) {
	goMod, err := os.ReadFile("../../../../go.mod")
	if err != nil {
		t.Fatal(err)
	}
	for _, module := range []string{Goja, Esbuild} {
		version := string(regexp.MustCompile(regexp.QuoteMeta(module) + ` (\S+)`).FindSubmatch(goMod)[1])
		if !pinnedIn([]*debug.Module{{Path: module, Version: version}}, module) {
			t.Errorf("go.mod has %s %s, and pinned.go does not", module, version)
		}
		for _, dep := range []debug.Module{{Path: module, Version: "v9.0.0"}, {Path: module, Version: version, Replace: &debug.Module{}}, {Path: "other", Version: version}} {
			if pinnedIn([]*debug.Module{&dep}, module) {
				t.Errorf("%+v counts as pinned", dep)
			}
		}
	}
}

func TestOnlyOurOwnBuildNeedsNoList(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	if !Pinned(Goja) || !Pinned(Esbuild) {
		t.Errorf("each worker of these tests would check the engine again: %v", info)
	}
	if ownBuild(&debug.BuildInfo{Main: debug.Module{Path: "example.com/user"}}) || ownBuild(&debug.BuildInfo{}) ||
		ownBuild(&debug.BuildInfo{Main: info.Main, Deps: []*debug.Module{{Path: Goja, Version: "v9.0.0"}}}) {
		t.Error("another build was taken for ours")
	}
}
