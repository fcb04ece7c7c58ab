package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// A test is one file of test262. Its INTERPRETING.md explains the fields.
type test struct {
	Path            string // below test/, with slashes
	Source          string
	Flags, Includes []string
	Phase, Throws   string // of a negative test
	features        []string
}

func (t *test) has(flag string) bool { return slices.Contains(t.Flags, flag) }

// harness lists the files that run before t.
func (t *test) harness() []string {
	switch {
	case t.has("raw"):
		return nil
	case t.has("async"):
		return append([]string{"sta.js", "assert.js", "doneprintHandle.js"}, t.Includes...)
	}
	return append([]string{"sta.js", "assert.js"}, t.Includes...)
}

var (
	listField     = regexp.MustCompile(`(?m)^ ?(flags|includes|features):\s*(?:\[([^\]]*)\]|((?:\s*- .*)+))`)
	negativeField = regexp.MustCompile(`(?m)^\s+(phase|type): (\w+)\s*$`)
	listItem      = regexp.MustCompile(`\w[\w./-]*`)
)

func readTest(root, path string) (*test, error) {
	data, err := os.ReadFile(filepath.Join(root, "test", path))
	if err != nil {
		return nil, err
	}
	t := &test{Path: path, Source: string(data)}
	_, header, _ := strings.Cut(t.Source, "/*---")
	header, _, _ = strings.Cut(header, "---*/")
	// What is left out need not be sent, searched or parsed.
	t.Source = strings.Replace(t.Source, header, "", 1)
	header = strings.ReplaceAll(header, "\r", "\n")
	lists := map[string][]string{}
	for _, m := range listField.FindAllStringSubmatch(header, -1) {
		lists[m[1]] = listItem.FindAllString(m[2]+m[3], -1)
	}
	t.Flags, t.Includes, t.features = lists["flags"], lists["includes"], lists["features"]
	if _, negative, ok := strings.Cut(header, "\nnegative:"); ok {
		fields := map[string]string{}
		for _, m := range negativeField.FindAllStringSubmatch(negative, 2) {
			fields[m[1]] = m[2]
		}
		t.Phase, t.Throws = fields["phase"], fields["type"]
	}
	return t, nil
}

var (
	comment     = regexp.MustCompile(`(?m)^\s*(//.*|/\*(?s:.*?)\*/)`)
	makesCode   = regexp.MustCompile(`\beval\s*(\?\.)?\(|[=,(]\s*eval\s*[;,)]|\b(Async)?(Generator)?Function(\.call|\.apply)?\s*\(\s*[^\s)]|\bnew (Async)?(Generator)?Function\b|[^.\w](Async)?(Generator)?Function\(\)|\bextends (Async)?(Generator)?Function\b`)
	topLevelVar = regexp.MustCompile(`(?m)^var (\w+)`)
	usesHost    = regexp.MustCompile(`\$262\.(createRealm|evalScript|global|agent|gc|IsHTMLDDA|AbstractModuleSource)`)
)

// skipped reports whether t is on the other side of eval, or needs what a sandboxed script
// never has: a second realm or agent, or a top level that is global code.
func (t *test) skipped(eval bool) bool {
	if t.needsEval() != eval || strings.Contains(t.Path, "/global-code/") {
		return true
	}
	if t.Phase == "parse" {
		return false
	}
	if slices.Contains(t.Includes, "atomicsHelper.js") || usesHost.MatchString(t.Source) || readsOwnVar(t.Source) {
		return true
	}
	return !t.has("module") && hasTopLevelThis(t.Source)
}

// needsEval reports whether t makes code from a string.
func (t *test) needsEval() bool {
	switch {
	case strings.Contains(t.Path, "/eval-code/"):
		return true
	case t.Phase == "parse":
		return false
	case slices.Contains(t.Includes, "fnGlobalObject.js"), slices.Contains(t.Includes, "wellKnownIntrinsicObjects.js"):
		return true
	}
	return (strings.Contains(t.Source, "eval") || strings.Contains(t.Source, "Function")) && makesCode.MatchString(comment.ReplaceAllString(t.Source, ""))
}

// readsOwnVar reports whether source looks for one of its top-level variables on the global object.
func readsOwnVar(source string) bool {
	return strings.Contains(source, "globalThis") && slices.ContainsFunc(topLevelVar.FindAllStringSubmatch(source, -1), func(m []string) bool {
		return regexp.MustCompile(`globalThis\.` + m[1] + `\b`).MatchString(source)
	})
}

func hasTopLevelThis(source string) bool {
	const marker = "topLevelThisMarker"
	if !strings.Contains(source, "this") {
		return false
	}
	result := api.Transform(source, api.TransformOptions{Define: map[string]string{"this": marker}})
	return strings.Contains(string(result.Code), marker)
}
