package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// This reads the source, since compiling for three more platforms takes minutes.
func TestOtherPlatformsTypeCheck(t *testing.T) {
	if testing.Short() {
		t.Skip("reads every dependency")
	}
	positions, parsed := token.NewFileSet(), map[string]*ast.File{}
	for _, target := range []string{"darwin/arm64", "windows/amd64", "linux/arm64"} {
		system, arch, _ := strings.Cut(target, "/")
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.LoadImports | packages.NeedDeps | packages.NeedModule,
			Env:  append(os.Environ(), "GOOS="+system, "GOARCH="+arch, "CGO_ENABLED=0"),
		}, "../../cmd/...", "../../sandboxsql")
		if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
			t.Fatalf("%s: %v", target, err)
		}
		for p := range packages.Postorder(loaded) {
			var files []*ast.File
			for _, name := range p.CompiledGoFiles {
				if parsed[name] == nil {
					if parsed[name], err = parser.ParseFile(positions, name, nil, parser.SkipObjectResolution); err != nil {
						t.Fatal(err)
					}
				}
				files = append(files, parsed[name])
			}
			// Of the standard library, only the declarations matter.
			config := types.Config{Importer: imports(p.Imports), Sizes: types.SizesFor("gc", arch), IgnoreFuncBodies: p.Module == nil}
			if p.Types, err = config.Check(p.PkgPath, positions, files, nil); err != nil {
				t.Errorf("%s: %v", target, err)
			}
		}
	}
}

type imports map[string]*packages.Package

func (m imports) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	return m[path].Types, nil
}
