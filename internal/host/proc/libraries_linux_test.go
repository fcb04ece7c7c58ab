//go:build cgo && !race

package proc

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestOnlyTheLibraryPathReachesAWorker(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a program")
	}
	run := func(cmd *exec.Cmd) string {
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", cmd, err, out)
		}
		return string(out)
	}
	dir := t.TempDir()
	check(t, os.Mkdir(dir+"/lib", 0o700))
	cc := exec.Command("cc", "-shared", "-fPIC", "-o", dir+"/lib/libanswer.so", "-x", "c", "-")
	cc.Stdin = strings.NewReader("int answer(void) { return 42; }")
	run(cc)
	t.Setenv("LIBRARY_PATH", dir+"/lib")
	run(exec.Command("go", "build", "-buildvcs=false", "-o", dir+"/host", "./testdata/linked"))

	host := exec.Command(dir + "/host")
	host.Dir = dir
	host.Env = []string{"PWD=" + dir, "LD_LIBRARY_PATH=:lib:$ORIGIN/none:/none;", "LD_PRELOAD=" + dir + "/lib/libanswer.so"}
	want := "42 [SANDBOX_WORKER=1 GOMAXPROCS=1 MALLOC_ARENA_MAX=1 LD_LIBRARY_PATH=" + dir + "/lib:$ORIGIN/none:/none]" +
		"SANDBOX_WORKER=1\nGOMAXPROCS=1\nMALLOC_ARENA_MAX=1\n" // a Command is another program
	if got := run(host); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestASearchPathIsPinned(t *testing.T) {
	t.Chdir("/")
	if got, want := pinned(":lib:/a;b::$ORIGIN/c"), "/lib:/a:/b:$ORIGIN/c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestACommandGetsNoSearchPath(t *testing.T) {
	defer func(paths []string) { libraryPaths = paths }(libraryPaths)
	libraryPaths = []string{"LD_LIBRARY_PATH=/none"}
	cmd, err := command([]string{"/usr/bin/env"})
	check(t, err)
	if slices.Contains(cmd.Env, libraryPaths[0]) {
		t.Errorf("got %q", cmd.Env)
	}
}
