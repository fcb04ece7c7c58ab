// Command platforms runs tests on an emulator of another platform. It is no part of CI.
//
//	go run ./test/platforms [-only PACKAGE] [-run TESTS] arm64|windows
//
// Run it from the root of the repository, on Debian 12 for amd64. docs/isolation.md
// lists the packages that it needs.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// A suite is the tests of one package that a platform runs.
type suite struct {
	pkg, run, skip string
	cgo            bool
	flags          []string // for go test -c
}

func (s suite) executable() string {
	if s.cgo {
		return "cgo.test.exe"
	}
	return "test.exe"
}

func (s suite) args() []string {
	return []string{"-test.v", "-test.short", "-test.run=" + s.run, "-test.skip=" + s.skip}
}

var (
	only = flag.String("only", "", "test only the packages whose path ends in this")
	run  = flag.String("run", "", "run these tests in place of the usual ones")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	platform := map[string]func(string) error{"arm64": onARM64, "windows": onWindows}[flag.Arg(0)]
	if platform == nil || flag.NArg() != 1 {
		log.Fatal("usage: go run ./test/platforms [-only PACKAGE] [-run TESTS] arm64|windows")
	}
	dir, err := os.MkdirTemp("", "platforms")
	if err != nil {
		log.Fatal(err)
	}
	err = platform(dir)
	_ = os.RemoveAll(dir)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("every suite passed")
}

// build compiles the suites that the flags choose, and returns them. Each goes into
// its package's path under dir, beside a copy of its testdata.
func build(dir string, suites []suite, env ...string) ([]suite, error) {
	suites = slices.DeleteFunc(suites, func(s suite) bool { return !strings.HasSuffix(s.pkg, *only) })
	if len(suites) == 0 {
		return nil, fmt.Errorf("no suite's path ends in %s", *only)
	}
	for i, s := range suites {
		if *run != "" {
			suites[i].run, suites[i].skip = *run, ""
		}
		home := filepath.Join(dir, s.pkg)
		if _, err := os.Stat(s.pkg + "/testdata"); err == nil {
			if err := os.CopyFS(home+"/testdata", os.DirFS(s.pkg+"/testdata")); err != nil {
				return nil, err
			}
		}
		cmd := command("go", "test", "./"+s.pkg, "-c", "-vet=off", "-ldflags=-s -w", "-o", filepath.Join(home, s.executable()))
		cmd.Args = append(cmd.Args, s.flags...)
		cmd.Env = append(append(os.Environ(), env...), "CGO_ENABLED="+map[bool]string{false: "0", true: "1"}[s.cgo])
		if err := cmd.Run(); err != nil {
			return nil, fmt.Errorf("building %s: %w", s.pkg, err)
		}
	}
	return suites, nil
}

func command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	return cmd
}
