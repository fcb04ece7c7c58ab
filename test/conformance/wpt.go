package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sandbox/sandbox"
)

var (
	//go:embed wpturl.js
	urlDriver string
	//go:embed wptreport.js
	harnessReport string

	urlTables = []string{
		"url/resources/IdnaTestV2.json", "url/resources/percent-encoding.json", "url/resources/setters_tests.json",
		"url/resources/toascii.json", "url/resources/urltestdata-javascript-only.json", "url/resources/urltestdata.json",
	}
	metaScript    = regexp.MustCompile(`(?m)^// META: script=(\S+)`)
	metaVariant   = regexp.MustCompile(`(?m)^// META: variant=(\S*)`)
	importScripts = regexp.MustCompile(`(?m)^importScripts\(["']([^"']+)["']\);?`)
	useStrict     = regexp.MustCompile(`^(?:\s|//.*)*["']use strict["']`)

	errFailures = errors.New("there are failures")
)

const harnessPath = "resources/testharness.js"

// A wptResult is the value of the script that runs one file.
type wptResult struct {
	Run      int
	Failures []string
}

// runWPT runs the URL standard's tables, and the files that need no browser: *.any.js and *.worker.js.
// Bare goja has none of this, so every failure counts.
func runWPT(o options, out io.Writer) error {
	checkout := os.DirFS(o.root)
	if len(o.prefixes) == 0 {
		o.prefixes = []string{"url/resources/"}
	}
	files, err := findFiles(o.root, o.prefixes, func(name string) bool {
		return strings.HasSuffix(name, ".any.js") || strings.HasSuffix(name, ".worker.js") || slices.Contains(urlTables, name)
	})
	if err != nil {
		return err
	}
	config := baseConfig()
	config.AllowEval = true
	config.Limits.Timeout, config.Limits.FileOps, config.Limits.DataSize = o.timeout, 1000, 16<<20
	config.FS.Mounts = []sandbox.Mount{{Path: "/wpt", Dir: o.root}} // for the tests that fetch a file
	sb := sandbox.New(config)
	defer sb.Close()
	var run, failed int
	for _, file := range files {
		r, cause := runWPTFile(sb, checkout, file)
		if cause != nil {
			r.Run, r.Failures = r.Run+1, append(r.Failures, cause.Error())
		}
		run, failed = run+r.Run, failed+len(r.Failures)
		fmt.Fprintf(out, "%s: %d of %d\n", file, r.Run-len(r.Failures), r.Run)
		for _, failure := range r.Failures {
			if err = errFailures; o.failures {
				fmt.Fprintf(out, "FAIL %.300s\n", failure)
			}
		}
	}
	fmt.Fprintf(out, "total: %d of %d\n", run-failed, run)
	return err
}

// runWPTFile adds up the results of a file's variants, as far as the first that cannot be run.
func runWPTFile(sb *sandbox.Sandbox, checkout fs.FS, file string) (total wptResult, err error) {
	data, err := fs.ReadFile(checkout, file)
	if err != nil {
		return total, err
	}
	if path.Ext(file) == ".json" {
		return runWPTScript(sb, urlDriver, map[string]string{"name": path.Base(file), "text": string(data)})
	}
	source, err := withHarness(checkout, file, string(data))
	if err != nil {
		return total, err
	}
	variants := metaVariant.FindAllStringSubmatch(string(data), -1)
	if variants == nil {
		variants = [][]string{{"", ""}}
	}
	for _, variant := range variants {
		r, err := runWPTScript(sb, source, map[string]string{"url": "https://wpt.test/" + file + variant[1]})
		if err != nil {
			return total, err
		}
		total.Run, total.Failures = total.Run+r.Run, append(total.Failures, r.Failures...)
	}
	return total, nil
}

func runWPTScript(sb *sandbox.Sandbox, source string, input map[string]string) (r wptResult, err error) {
	res, err := sb.Run(context.Background(), source, sandbox.WithInput(input))
	if err != nil {
		return r, err
	}
	return r, json.Unmarshal(res.Value, &r)
}

// withHarness joins into one script the harness, the scripts that a test names, and the test.
func withHarness(checkout fs.FS, file, source string) (string, error) {
	harness, err := fs.ReadFile(checkout, harnessPath)
	if err != nil {
		return "", err
	}
	parts := []string{string(harness), harnessReport}
	for _, m := range slices.Concat(metaScript.FindAllStringSubmatch(source, -1), importScripts.FindAllStringSubmatch(source, -1)) {
		name, absolute := strings.CutPrefix(m[1], "/")
		if !absolute {
			name = path.Join(path.Dir(file), name)
		}
		if name == harnessPath {
			continue
		}
		script, err := fs.ReadFile(checkout, name)
		if err != nil {
			return "", err
		}
		parts = append(parts, string(script))
	}
	if source = importScripts.ReplaceAllString(source, ""); useStrict.MatchString(source) {
		source = "(function () {" + source + "\n}).call(self)"
	}
	return strings.Join(append(parts, source, "done(); return wptReport"), "\n;"), nil
}
