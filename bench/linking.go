package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// linkingRows measure what the library and its host cost each other by being one executable.
func (b *bench) linkingRows() []row {
	return []row{{"CPU for a run, in a host with large packages", b.largeHost}, {"Added to an executable that uses `net/http`", b.addedSize}}
}

// build builds a package of the module in dir, and returns the executable.
func (b *bench) build(dir, pkg string, env ...string) string {
	program := filepath.Join(b.dir, strings.TrimSuffix(filepath.Base(pkg), ".go"))
	cmd := exec.Command("go", "build", "-o", program, pkg)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), os.Stderr
	check(cmd.Run())
	return program
}

func (b *bench) separateWorker() string { return b.build("../examples", "./worker", "CGO_ENABLED=0") }

func (b *bench) largeHost() []string {
	host := b.build(".", "./largehost")
	cost := func(worker ...string) trial {
		return trial{1, func() time.Duration {
			out, err := exec.Command(host, worker...).Output()
			check(err)
			n, err := strconv.Atoi(strings.TrimSpace(string(out)))
			check(err)
			return time.Duration(n)
		}}
	}
	s := b.compare(cost(), cost(b.separateWorker()))
	return []string{span(s[0].median()), "with a separate worker " + span(s[1].median()), figure(s[0].over(s[1])) + "× as much", ""}
}

func (b *bench) addedSize() []string {
	size := func(dir, pkg string) int64 {
		info, err := os.Stat(b.build(dir, pkg))
		check(err)
		return info.Size()
	}
	with := size("../examples", "./basic")
	over := func(source string) string {
		without := filepath.Join(b.dir, "without.go")
		check(os.WriteFile(without, []byte(source), 0o600))
		return megabytes(with - size(".", without))
	}
	return []string{over(`package main; import "net/http"; func main() { http.Get(""); http.ListenAndServe("", nil) }`), "", "",
		over(`package main; import "fmt"; func main() { fmt.Println() }`) + " to one that only prints"}
}
