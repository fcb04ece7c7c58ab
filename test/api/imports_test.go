package api

import (
	"os/exec"
	"strings"
	"testing"
)

func TestImportRules(t *testing.T) {
	const module = "github.com/sandbox/sandbox"
	for packages, forbidden := range map[string][]string{
		"./internal/host/...":   {"github.com/dop251/", "github.com/evanw/", module + "/internal/worker"},
		"./internal/worker/...": {module + "/internal/host"},
		"./internal/wire":       {module + "/internal/host", module + "/internal/worker"},
		".":                     {"github.com/modelcontextprotocol/", "github.com/prometheus/", "github.com/dop251/goja_nodejs"},
	} {
		out, err := exec.Command("go", "list", "-C", root, "-deps", packages).Output()
		if err != nil {
			t.Fatal(err)
		}
		for dependency := range strings.FieldsSeq(string(out)) {
			for _, prefix := range forbidden {
				if strings.HasPrefix(dependency, prefix) {
					t.Errorf("%s depends on %s", packages, dependency)
				}
			}
		}
	}
}
