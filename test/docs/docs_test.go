// Package docs keeps the manual true to the code.
package docs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Error(err)
	}
	return string(text)
}

func write(t *testing.T, name, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// build runs go build as if this folder also held files.
func build(t *testing.T, files map[string]string, args ...string) ([]byte, error) {
	dir, replace := t.TempDir(), map[string]string{}
	for name, text := range files {
		replace[name] = filepath.Join(dir, name)
		write(t, replace[name], text)
	}
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": replace})
	write(t, dir+"/overlay.json", string(overlay))
	return exec.Command("go", append([]string{"build", "-buildvcs=false", "-overlay", dir + "/overlay.json"}, args...)...).CombinedOutput()
}

// eachMatch calls fn with the first group of each match in each page.
func eachMatch(t *testing.T, pattern string, fn func(page, match string)) {
	top, _ := filepath.Glob(root + "/*.md")
	docs, _ := filepath.Glob(root + "/docs/*.md")
	guides, _ := filepath.Glob(root + "/docs/guides/*.md")
	found := 0
	for _, page := range slices.Concat(top, docs, guides) {
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(read(t, page), -1) {
			fn(page, m[1])
			found++
		}
	}
	if found == 0 {
		t.Errorf("nothing matches %s", pattern)
	}
}

// prelude has what the snippets take for granted.
const prelude = `package docs
import (
	"context"; "errors"; "fmt"; "log"; "io/fs"; "net/http"; "os"; "regexp"; "slices"
	"github.com/sandbox/sandbox"; "github.com/sandbox/sandbox/sandboxmcp"
	"github.com/sandbox/sandbox/sandboxworker"; "github.com/dop251/goja"; "github.com/dop251/goja_nodejs/require"
)
type User struct{ Name string }
var (
	ctx context.Context; cfg sandbox.Config; sb *sandbox.Sandbox; token, apiKey string; order User; zipped fs.FS
	crm interface{ Find(context.Context, string) (User, error) }
)
`

func TestSnippetsCompile(t *testing.T) {
	source := prelude
	eachMatch(t, "(?s)```go\n(.*?)```", func(page, code string) {
		if filepath.Base(filepath.Dir(page)) != "guides" { // TestGuides builds those
			source += fmt.Sprintf("func _() error {\n//line %s:1\n%s\nreturn nil\n}\n", filepath.Base(page), code)
		}
	})
	// A snippet need not use its results, so the build fails; it must fail for no other reason.
	out, _ := build(t, map[string]string{"snippets.go": source}, "-gcflags=-e", ".")
	for line := range strings.Lines(string(out)) {
		if !strings.HasPrefix(line, "#") && !strings.Contains(line, "and not used") {
			t.Error(line)
		}
	}
	if len(out) == 0 {
		t.Error("the snippets were not built")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	eachMatch(t, "(?s)```.*?```|"+`[^"]\]\(([\w./#-]+)\)`, func(page, link string) {
		if link == "" { // a block of code
			return
		}
		name, anchor, _ := strings.Cut(link, "#")
		if name != "" {
			page = filepath.Join(filepath.Dir(page), name)
		}
		if _, err := os.Stat(page); err != nil {
			t.Error(err)
		} else if anchor != "" && !regexp.MustCompile(`(?mi)^#+ `+strings.ReplaceAll(anchor, "-", ".")+`$`).MatchString(read(t, page)) {
			t.Errorf("%s has no heading for %s", page, link)
		}
	})
}

func TestNamedTestsExist(t *testing.T) {
	var tests strings.Builder
	_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error {
		if base := filepath.Base(name); entry.IsDir() && (base == "node_modules" || base == ".git") {
			return fs.SkipDir
		} else if strings.HasSuffix(name, "_test.go") {
			tests.WriteString(read(t, name))
		}
		return nil
	})
	eachMatch(t, "`((?:Test|Fuzz)\\w+)`", func(page, name string) {
		if !strings.Contains(tests.String(), "\nfunc "+name+"(") {
			t.Errorf("%s names %s, which does not exist", page, name)
		}
	})
}
