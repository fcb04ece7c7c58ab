package repair_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox"
)

// bare gives what goja alone prints for source, and then how it failed, if it did.
func bare(source string) (printed string) {
	defer func() {
		if cause := recover(); cause != nil {
			printed += fmt.Sprint("panic: ", cause)
		}
	}()
	vm := goja.New()
	vm.SetMaxCallStackSize(1000)
	_ = vm.Set("console", map[string]func(...goja.Value){"log": func(values ...goja.Value) {
		var words []string
		for _, v := range values {
			words = append(words, v.String())
		}
		printed += strings.Join(words, " ") + "\n"
	}})
	if _, err := vm.RunString(source); err != nil {
		printed += err.Error()
	}
	return printed
}

// repaired gives what the sandbox prints for source, as a script or as a module.
func repaired(t *testing.T, isolation sandbox.Isolation, source string, asModule bool) string {
	t.Helper()
	sb := sandbox.New(sandbox.Config{
		Isolation: isolation, Modules: map[string]string{"fault": source}, Validator: sandbox.Rules{Ignore: []string{"prototype-write", "proto", "endless-loop"}},
		Limits: sandbox.Limits{Timeout: 2 * time.Minute, CPUPercent: 100, Memory: 1 << 30},
	})
	defer sb.Close()
	if asModule {
		source = `require("fault")`
	}
	res, err := sb.Run(t.Context(), source)
	if err != nil {
		t.Error(err)
	}
	return res.Stdout
}

func eachProgram(t *testing.T, pattern string, test func(t *testing.T, source, stem string)) {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no programs: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, read(t, path), strings.TrimSuffix(path, ".js")) })
	}
}

func read(t *testing.T, path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Each program is named for the file that repairs it. Its .out is what Node prints.
func TestGojaStillHasEachFault(t *testing.T) {
	eachProgram(t, "testdata/*.js", func(t *testing.T, source, stem string) {
		want := read(t, stem+".out")
		if bare(source) == want {
			t.Error("goja now gets this right: delete the repair")
		}
		for _, asModule := range []bool{false, true} {
			if got := repaired(t, nil, source, asModule); got != want {
				t.Errorf("as a module: %v\n got %q\nwant %q", asModule, got, want)
			}
		}
	})
}

// These faults are only costly. What is allocated is counted, since time is noisy.
func TestGojaStillHasEachCost(t *testing.T) {
	allocated := func(fn func()) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		fn()
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	eachProgram(t, "testdata/cost/*.js", func(t *testing.T, source, _ string) {
		alone := allocated(func() {
			if failure := bare(source); failure != "" {
				t.Error(failure)
			}
		})
		if ours := allocated(func() { repaired(t, sandbox.InProcess{}, source, false) }); alone < ours*5/4 {
			t.Errorf("goja allocates %d bytes, and we %d: delete the repair", alone, ours)
		}
	})
}

func TestEachRepairShowsItsFault(t *testing.T) {
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		stem := strings.TrimSuffix(file, ".go")
		if strings.HasSuffix(stem, "_test") || slices.Contains([]string{"repair", "rewrite", "frame"}, stem) {
			continue
		}
		if !slices.ContainsFunc([]string{"testdata/" + stem + ".js", "testdata/cost/" + stem + ".js", stem + "_test.go"}, func(path string) bool {
			_, err := os.Stat(path)
			return err == nil
		}) {
			t.Errorf("%s has neither a program in testdata nor a test of its own", file)
		}
	}
}
