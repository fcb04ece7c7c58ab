package doccheck

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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

// eachMatch calls fn with the first group of each match in each page.
func eachMatch(t *testing.T, pattern string, fn func(page, match string)) {
	top, _ := filepath.Glob(root + "/*.md")
	docs, _ := filepath.Glob(root + "/docs/*.md")
	found := 0
	for _, page := range append(top, docs...) {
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
const prelude = `package doccheck
import (
	"context"; "errors"; "fmt"; "log"; "net/http"; "regexp"; "slices"
	"github.com/sandbox/sandbox"; "github.com/sandbox/sandbox/sandboxmcp"
)
type User struct{ Name string }
var (
	ctx context.Context; cfg sandbox.Config; sb *sandbox.Sandbox; token, apiKey string
	crm interface{ Find(context.Context, string) (User, error) }
)
`

func TestSnippetsCompile(t *testing.T) {
	source := prelude
	eachMatch(t, "(?s)```go\n(.*?)```", func(page, code string) {
		source += fmt.Sprintf("func _() error {\n//line %s:1\n%s\nreturn nil\n}\n", filepath.Base(page), code)
	})
	dir := t.TempDir()
	overlay, _ := json.Marshal(map[string]map[string]string{"Replace": {"doc.go": dir + "/snippets.go"}})
	for name, text := range map[string]string{"snippets.go": source, "overlay.json": string(overlay)} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// A snippet need not use its results, so the build fails; it must fail for no other reason.
	out, _ := exec.Command("go", "build", "-gcflags=-e", "-overlay", dir+"/overlay.json", ".").CombinedOutput()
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
	eachMatch(t, `[^"]\]\(([\w./#-]+)\)`, func(page, link string) {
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
	_ = filepath.WalkDir(root, func(name string, _ fs.DirEntry, _ error) error {
		if base := filepath.Base(name); base == "node_modules" || base == ".git" {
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
