package main

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
)

//go:embed deliberate.txt
var deliberate string

// isDeliberate reports whether deliberate.txt lists the test for this mode.
func isDeliberate(t *test, mode string) bool {
	for line := range strings.Lines(deliberate) {
		line = strings.TrimPrefix(strings.TrimSpace(line), mode+": ")
		if matched, _ := path.Match(line, t.Path); matched || slices.Contains(t.features, line) {
			return true
		}
	}
	return false
}

// A result is how one test did.
type result struct {
	path       string
	err        error
	skipped    bool
	failures   map[string]string // by mode; "" is a pass
	regression bool
}

func runTest262(o options, out io.Writer) error {
	if len(o.prefixes) == 0 {
		o.prefixes = []string{"annexB/", "built-ins/", "language/"}
	}
	paths, err := findFiles(filepath.Join(o.root, "test"), o.prefixes, func(name string) bool {
		return strings.HasSuffix(name, ".js") && !strings.Contains(name, "_FIXTURE")
	})
	if err != nil {
		return err
	}
	results, next := make([]result, len(paths)), make(chan int)
	var wg sync.WaitGroup
	for range o.jobs {
		wg.Go(func() {
			c := &child{timeout: o.timeout}
			defer c.stop()
			for i := range next {
				results[i] = judge(o, c, paths[i])
			}
		})
	}
	for i := range paths {
		next <- i
	}
	close(next)
	wg.Wait()
	return report(o, results, out)
}

func judge(o options, c *child, path string) result {
	t, err := readTest(o.root, path)
	if err != nil || t.skipped(o.eval) {
		return result{path: path, err: err, skipped: true}
	}
	run := func(mode string) string {
		j := job{Root: o.root, Mode: mode, Test: t, Strict: t.has("onlyStrict"), Eval: o.eval}
		failure := c.run(j)
		if failure == "" && o.strict && !slices.ContainsFunc([]string{"onlyStrict", "noStrict", "raw", "module"}, t.has) {
			j.Strict = true
			failure = c.run(j)
		}
		return failure
	}
	r, failed := result{path: path, failures: map[string]string{}}, false
	for _, mode := range o.modes {
		r.failures[mode] = run(mode)
		failed = failed || mode != bare && r.failures[mode] != "" && !isDeliberate(t, mode)
	}
	if failed {
		failure, ran := r.failures[bare]
		if !ran {
			failure = run(bare)
		}
		r.regression = failure == ""
	}
	return r
}

// A tally is one row of the table.
type tally struct {
	name                      string
	run, skipped, regressions int
	passed                    map[string]int
}

func (t *tally) add(r result) {
	if r.skipped {
		t.skipped++
		return
	}
	t.run++
	if r.regression {
		t.regressions++
	}
	for mode, failure := range r.failures {
		if failure == "" {
			t.passed[mode]++
		}
	}
}

func report(o options, results []result, out io.Writer) error {
	var rows []*tally
	var errs []error
	total := &tally{name: "total", passed: map[string]int{}}
	for _, r := range results {
		parts := strings.Split(path.Dir(r.path), "/")
		name := path.Join(parts[:min(o.depth, len(parts))]...)
		i := slices.IndexFunc(rows, func(t *tally) bool { return t.name == name })
		if i < 0 {
			i, rows = len(rows), append(rows, &tally{name: name, passed: map[string]int{}})
		}
		rows[i].add(r)
		total.add(r)
		errs = append(errs, r.err)
		if r.regression || o.failures {
			printFailure(o.modes, r, out)
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "directory\tskipped\trun\t%s\tregressions\n", strings.Join(o.modes, "\t"))
	for _, row := range append(rows, total) {
		fmt.Fprintf(table, "%s\t%d\t%d\t", row.name, row.skipped, row.run)
		for _, mode := range o.modes {
			fmt.Fprintf(table, "%d (%.1f%%)\t", row.passed[mode], 100*float64(row.passed[mode])/float64(max(row.run, 1)))
		}
		fmt.Fprintln(table, row.regressions)
	}
	if total.regressions > 0 {
		errs = append(errs, errRegression)
	}
	return errors.Join(append(errs, table.Flush())...)
}

// printFailure prints one line, with the message of the first mode that failed.
func printFailure(modes []string, r result, out io.Writer) {
	failed := slices.DeleteFunc(slices.Clone(modes), func(mode string) bool { return mode == bare || r.failures[mode] == "" })
	if len(failed) == 0 {
		return
	}
	label := "FAIL"
	if r.regression {
		label = "REGRESSION"
	}
	message := strings.Join(strings.Fields(r.failures[failed[0]]), " ")
	fmt.Fprintf(out, "%s %s [%s] %.200s\n", label, r.path, strings.Join(failed, ","), message)
}
