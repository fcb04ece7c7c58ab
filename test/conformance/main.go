// Command conformance runs an outside suite in the sandbox. docs/node.md has the method.
//
//	conformance [flags] TEST262 [PREFIX...]
//	conformance -wpt [flags] WPT [PREFIX...]
//
// A prefix is the start of a path below TEST262/test, such as built-ins/JSON or
// language/statements/for-. One that starts with "-" leaves tests out. The exit status is 1
// if there is a regression: a test that bare goja passes and the sandbox fails.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"
)

// The ways in which a test is run.
const (
	asScript  = "script"
	asModule  = "module"  // one of Config.Modules
	asEsbuild = "esbuild" // a script with a type annotation
	bare      = "goja"    // no sandbox and no repairs
)

type options struct {
	root     string
	prefixes []string
	modes    []string
	strict   bool
	eval     bool
	failures bool
	depth    int
	jobs     int
	timeout  time.Duration
}

var errRegression = errors.New("there are regressions")

func main() {
	serveIfChild()
	if err := command(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "conformance:", err)
		os.Exit(1)
	}
}

func command(args []string, out io.Writer) error {
	var o options
	flags := flag.NewFlagSet("conformance", flag.ContinueOnError)
	modes := flags.String("modes", "script,module,esbuild", "the ways to run each test; add goja for bare goja's own count")
	wpt := flags.Bool("wpt", false, "the checkout is of web-platform-tests")
	flags.BoolVar(&o.strict, "strict", false, "run a test that fits both modes in strict mode as well")
	flags.BoolVar(&o.eval, "eval", false, "run, with AllowEval, only the tests that make code from a string")
	flags.BoolVar(&o.failures, "failures", false, "print every failure, not only regressions")
	flags.IntVar(&o.depth, "depth", 2, "how many levels of directories the table has")
	flags.IntVar(&o.jobs, "jobs", 1, "how many tests run at once")
	flags.DurationVar(&o.timeout, "timeout", 20*time.Second, "for one test in one mode")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() == 0 || o.jobs < 1 || o.depth < 1 {
		return errors.New("usage: conformance [flags] CHECKOUT [PREFIX...], with -jobs and -depth at least 1")
	}
	o.root, o.prefixes, o.modes = flags.Arg(0), flags.Args()[1:], strings.Split(*modes, ",")
	for _, mode := range o.modes {
		if !slices.Contains([]string{asScript, asModule, asEsbuild, bare}, mode) {
			return fmt.Errorf("there is no mode %q", mode)
		}
	}
	if *wpt {
		return runWPT(o, out)
	}
	return runTest262(o, out)
}

// findFiles lists the tests below root that the prefixes select.
func findFiles(root string, prefixes []string, isTest func(string) bool) (paths []string, err error) {
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if d.IsDir() {
			name += "/"
		}
		var wanted, above bool
		for _, prefix := range prefixes {
			if excluded, ok := strings.CutPrefix(prefix, "-"); ok && strings.HasPrefix(name, excluded) {
				wanted, above = false, false
				break
			}
			wanted, above = wanted || strings.HasPrefix(name, prefix), above || strings.HasPrefix(prefix, name)
		}
		switch {
		case d.IsDir() && !wanted && !above:
			return fs.SkipDir
		case wanted && isTest(name):
			paths = append(paths, name)
		}
		return nil
	})
	if err == nil && len(paths) == 0 {
		err = fmt.Errorf("no test in %s starts with %s", root, strings.Join(prefixes, " or "))
	}
	return paths, err
}
