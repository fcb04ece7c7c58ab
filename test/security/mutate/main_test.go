package main

import (
	"go/parser"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const root = "../../.."

// TestEveryGuardCanBeTakenOut finds the rows that have gone stale, without running their tests.
func TestEveryGuardCanBeTakenOut(t *testing.T) {
	loaded, err := packages.Load(&packages.Config{
		Mode: packages.LoadSyntax, Dir: root, Env: append(os.Environ(), "GOOS=linux"),
	}, ".", "./cmd/...", "./internal/...", "./sandbox...")
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("the packages did not load: %v", err)
	}
	for _, g := range guards() {
		t.Run(g.String(), func(t *testing.T) {
			checkTypes(t, g, loaded)
			checkTests(t, g)
		})
	}
}

// checkTypes checks g's package with g taken out.
func checkTypes(t *testing.T, g guard, loaded []*packages.Package) {
	source, err := g.without(root)
	if err != nil {
		t.Fatal(err)
	}
	path, _ := filepath.Abs(filepath.Join(root, g.file))
	for _, p := range loaded {
		if i := slices.Index(p.CompiledGoFiles, path); i >= 0 {
			files := slices.Clone(p.Syntax)
			if files[i], err = parser.ParseFile(p.Fset, path, source, 0); err == nil {
				_, err = (&types.Config{Importer: imports(p.Imports)}).Check(p.PkgPath, p.Fset, files, nil)
			}
			if err != nil {
				t.Error(err)
			}
			return
		}
	}
	t.Error("the file is in no package")
}

type imports map[string]*packages.Package

func (m imports) Import(path string) (*types.Package, error) { return m[path].Types, nil }

var testFunc = regexp.MustCompile(`(?m)^func ((?:Test|Fuzz)\w*)\(\w+ \*testing\.[TF]\)`)

// checkTests wants a test for each of g's packages, and for each alternative of its pattern.
func checkTests(t *testing.T, g guard) {
	g.tests, _, _ = strings.Cut(g.tests, "/") // subtests have no name in the source
	var all []string
	for pkg := range strings.FieldsSeq(g.packages) {
		var names []string
		files, _ := filepath.Glob(filepath.Join(root, pkg, "*_test.go"))
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range testFunc.FindAllSubmatch(source, -1) {
				names = append(names, string(match[1]))
			}
		}
		if !slices.ContainsFunc(names, regexp.MustCompile(g.tests).MatchString) {
			t.Errorf("%s has no test that matches %s", pkg, g.tests)
		}
		all = append(all, names...)
	}
	for pattern := range strings.SplitSeq(g.tests, "|") {
		if !slices.ContainsFunc(all, regexp.MustCompile(pattern).MatchString) {
			t.Errorf("no test in %s matches %s", g.packages, pattern)
		}
	}
}

func TestSamplesRepeatAndRotate(t *testing.T) {
	list, seen := guards(), map[guard]bool{}
	for seed := range len(list) * 4 {
		picked := sample(list, 6, strconv.Itoa(seed))
		if again := sample(list, 6, strconv.Itoa(seed)); len(picked) != 6 || !slices.Equal(picked, again) {
			t.Fatalf("seed %d gave %v, and then %v", seed, picked, again)
		}
		for _, g := range picked {
			seen[g] = true
		}
	}
	for _, g := range list {
		if !seen[g] {
			t.Errorf("%s is never picked", g)
		}
	}
}
