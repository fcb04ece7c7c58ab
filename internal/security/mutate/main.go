// Mutate takes out each guard in guards.tsv in turn, and confirms that a test fails.
// It changes no file: the go command reads the altered source from an overlay.
//
//	go run ./internal/security/mutate [REGEXP]
package main

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed guards.tsv
var table string

type guard struct{ file, text, replacement, packages, tests string }

func guards() (list []guard) {
	for line := range strings.Lines(table) {
		if f := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); !strings.HasPrefix(line, "#") {
			list = append(list, guard{f[0], f[1], f[2], f[3], f[4]})
		}
	}
	return list
}

// without returns the guard's file, in the module at root, with the guard taken out.
func (g guard) without(root string) (string, error) {
	source, err := os.ReadFile(filepath.Join(root, g.file))
	if n := bytes.Count(source, []byte(g.text)); err == nil && n != 1 {
		err = fmt.Errorf("%s holds %q %d times", g.file, g.text, n)
	}
	if g.replacement == "off" {
		g.replacement = "(false && (" + g.text + "))"
	}
	return strings.Replace(string(source), g.text, g.replacement, 1), err
}

// caughtBy returns the first test that fails without g.
func (g guard) caughtBy() (string, error) {
	dir, err := os.MkdirTemp("", "mutate")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	source, err := g.without(".")
	altered, overlay := filepath.Join(dir, "altered.go"), filepath.Join(dir, "overlay.json")
	mapping, _ := json.Marshal(map[string]map[string]string{"Replace": {g.file: altered}})
	if err = errors.Join(err, os.WriteFile(altered, []byte(source), 0o600), os.WriteFile(overlay, mapping, 0o600)); err != nil {
		return "", err
	}
	// A guard against a hang is caught by the timeout.
	failure := regexp.MustCompile(`(?:--- FAIL: |running tests:\s+|^panic: |\npanic: )(\w+)`)
	for pkg := range strings.FieldsSeq(g.packages) {
		out, err := exec.Command("go", "test", "-overlay", overlay, "-vet=off", "-count=1", "-failfast", "-timeout=45s", "-run", g.tests, pkg).CombinedOutput()
		if match := failure.FindSubmatch(out); match != nil {
			return string(match[1]), nil
		} else if err != nil {
			return "", fmt.Errorf("%w: %.500s", err, out)
		}
	}
	return "", errors.New("no test failed")
}

func main() {
	log.SetFlags(0)
	only, err := regexp.Compile(strings.Join(os.Args[1:], "|"))
	if err != nil {
		log.Fatal(err)
	}
	missed := 0
	for _, g := range guards() {
		if name := g.file + ": " + g.text; only.MatchString(name) {
			if test, err := g.caughtBy(); err != nil {
				fmt.Printf("MISSED %s: %v\n", name, err)
				missed++
			} else {
				fmt.Printf("caught %s, by %s\n", name, test)
			}
		}
	}
	if missed > 0 {
		log.Fatalf("%d guards have no test", missed)
	}
}
