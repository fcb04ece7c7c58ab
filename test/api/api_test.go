package api

import (
	"cmp"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var addAPI = flag.Bool("add-api", false, "add the new lines to api.txt")

// TestAPIIsFrozen fails if a released declaration changes, or a new one is not recorded.
func TestAPIIsFrozen(t *testing.T) {
	now := slices.Concat(exported(t, root), exported(t, root+"/sandboxmcp"), exported(t, root+"/sandboxsql"), exported(t, root+"/sandboxworker"))
	slices.Sort(now)
	released := strings.Split(strings.TrimSpace(readFile(t, "api.txt")), "\n")
	for _, line := range released {
		if line != "" && !slices.Contains(now, line) {
			t.Errorf("this would break users: %s is gone", line)
		}
	}
	if *addAPI && !t.Failed() {
		if err := os.WriteFile("api.txt", []byte(strings.Join(now, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range now {
		if !slices.Contains(released, line) {
			t.Errorf("%s is new; if it is meant to stay for ever, run this test with -add-api", line)
		}
	}
}

// exported gives a line for each exported function, method, type, field and constant.
func exported(t *testing.T, dir string) (lines []string) {
	names, _ := filepath.Glob(dir + "/*.go")
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		add := func(format string, args ...any) {
			lines = append(lines, file.Name.Name+": "+fmt.Sprintf(format, args...))
		}
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				signature := strings.TrimPrefix(typeText(n.Type), "func")
				if n.Recv == nil {
					add("func %s%s", n.Name, signature)
				} else if receiver := typeText(n.Recv.List[0].Type); ast.IsExported(strings.TrimPrefix(receiver, "*")) {
					add("func (%s) %s%s", receiver, n.Name, signature)
				}
			case *ast.TypeSpec:
				structure, ok := n.Type.(*ast.StructType)
				if !ok {
					add("type %s %s", n.Name, typeText(n.Type))
					break
				}
				add("type %s struct", n.Name)
				for _, field := range structure.Fields.List {
					for _, name := range field.Names {
						add("field %s.%s %s", n.Name, name, typeText(field.Type))
					}
				}
			case *ast.ValueSpec:
				for i, name := range n.Names {
					add("value %s %s = %s", name, types.ExprString(cmp.Or[ast.Expr](n.Type, ast.NewIdent("_"))), types.ExprString(n.Values[i]))
				}
			default:
				return true
			}
			return false
		})
	}
	return lines
}

// typeText leaves out the names of parameters, on which no caller depends.
func typeText(e ast.Expr) string {
	ast.Inspect(e, func(n ast.Node) bool {
		if f, ok := n.(*ast.FuncType); ok {
			for _, list := range []*ast.FieldList{f.Params, f.Results} {
				if list != nil {
					var bare []*ast.Field
					for _, field := range list.List {
						bare = append(bare, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(1, len(field.Names)))...)
					}
					list.List = bare
				}
			}
		}
		return true
	})
	return types.ExprString(e)
}
