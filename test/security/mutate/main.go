// Mutate takes out each guard in guards.tsv in turn, and confirms that a test fails.
// It changes no file: the go command reads the altered source from an overlay.
//
//	go run ./test/security/mutate [-sample N -seed TEXT] [REGEXP]
package main

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed guards.tsv
var table string

type guard struct{ file, text, replacement, packages, tests string }

func (g guard) String() string { return g.file + ": " + g.text }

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
	// A test that races against the guard can lose by chance, so a miss is tried again.
	for _, pkg := range slices.Repeat(strings.Fields(g.packages), 3) {
		out, err := exec.Command("go", "test", "-overlay", overlay, "-vet=off", "-count=1", "-failfast", "-timeout=45s", "-run", g.tests, pkg).CombinedOutput()
		if match := failure.FindSubmatch(out); match != nil {
			return string(match[1]), nil
		} else if err != nil {
			return "", fmt.Errorf("%w: %.500s", err, out)
		}
	}
	return "", errors.New("no test failed")
}

// sample returns n guards. The seed alone decides which, and a new row displaces one at most.
func sample(list []guard, n int, seed string) []guard {
	rank := func(g guard) []byte {
		sum := sha256.Sum256([]byte(seed + g.String() + g.replacement))
		return sum[:]
	}
	return slices.SortedFunc(slices.Values(list), func(a, b guard) int { return bytes.Compare(rank(a), rank(b)) })[:min(n, len(list))]
}

func main() {
	log.SetFlags(0)
	size := flag.Int("sample", 0, "take out only this many guards")
	seed := flag.String("seed", "", "text that picks the sample, such as a commit's hash")
	flag.Parse()
	only, err := regexp.Compile(strings.Join(flag.Args(), "|"))
	if err != nil {
		log.Fatal(err)
	}
	list := slices.DeleteFunc(guards(), func(g guard) bool { return !only.MatchString(g.String()) })
	if *size > 0 {
		list = sample(list, *size, *seed)
	}
	if len(list) == 0 {
		log.Fatalf("no guard matches %s", only)
	}
	missed := 0
	for _, g := range list {
		if test, err := g.caughtBy(); err != nil {
			fmt.Printf("MISSED %s: %v\n", g, err)
			missed++
		} else {
			fmt.Printf("caught %s, by %s\n", g, test)
		}
	}
	if missed > 0 {
		log.Fatalf("%d guards have no test", missed)
	}
}
