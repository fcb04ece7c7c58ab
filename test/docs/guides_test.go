package docs

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

var (
	program    = regexp.MustCompile(`go mod init example.com/(\w+)`)
	savedFile  = regexp.MustCompile("(?s)Save this as\\s`(\\S+)`:\n\n```\\w+\n(.*?)```")
	shellBlock = regexp.MustCompile("(?s)```(sh|console)\n(.*?)```")
	prompt     = regexp.MustCompile(`(?m)^\$ `)
)

// shownAddress is where a guide's service listens. Here it gets a free port instead.
const shownAddress = "127.0.0.1:8080"

// launcher is the main of one executable that is every guide's program, chosen by the name that
// it is started under. A link takes seconds, so there is only one.
const launcher = `package main
import ("os"; "path/filepath")
var mains = map[string]func(){}
func main() { mains[filepath.Base(os.Args[0])]() }
`

// TestGuides follows each guide: it saves the files, runs the commands, and compares what they
// print. Only the go commands are not the guide's. One build inside this module stands for them
// all, and needs no network.
func TestGuides(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the guides are written for a Unix shell")
	}
	pages, _ := filepath.Glob(root + "/docs/guides/*.md")
	if len(pages) == 0 {
		t.Fatal("there are no guides")
	}
	guides, sources := map[string]string{}, map[string]string{"launcher/main.go": launcher}
	for _, page := range pages {
		text := read(t, page)
		name := program.FindStringSubmatch(text)[1]
		guides[name] = text
		for _, m := range savedFile.FindAllStringSubmatch(text, -1) {
			sources[filepath.Join(name, m[1])] = strings.Replace(m[2], "package main\n", "package guide\n", 1)
		}
		sources[name+"/export.go"] = "package guide\nvar Main = main\n"
		sources["launcher/"+name+".go"] = fmt.Sprintf("package main\nimport guide %q\nfunc init() { mains[%q] = guide.Main }\n",
			"github.com/sandbox/sandbox/test/docs/"+name, name)
	}
	executable := filepath.Join(t.TempDir(), "launcher")
	if out, err := build(t, sources, "-o", executable, "./launcher"); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, text := range guides {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("curl"); err != nil && strings.Contains(text, "$ curl") {
				t.Skip(err)
			}
			r := &reader{t: t, dir: t.TempDir(), address: "127.0.0.1:0"}
			if err := os.Symlink(executable, filepath.Join(r.dir, name)); err != nil {
				t.Fatal(err)
			}
			r.follow(text)
		})
	}
}

// A reader follows one guide, in a folder that has its program.
type reader struct {
	t       *testing.T
	dir     string
	address string // stands for shownAddress; its port is 0 until the service listens
}

func (r *reader) follow(guide string) {
	for _, m := range savedFile.FindAllStringSubmatch(guide, -1) {
		write(r.t, filepath.Join(r.dir, m[1]), m[2])
	}
	compared := 0
	for _, block := range shellBlock.FindAllStringSubmatch(guide, -1) {
		if block[1] == "sh" {
			for line := range strings.Lines(block[2]) {
				if !strings.HasPrefix(line, "go ") && !strings.Contains(line, "&& cd ") {
					r.run(line)
				}
			}
			continue
		}
		for _, step := range prompt.Split(block[2], -1)[1:] {
			command, want, _ := strings.Cut(step, "\n")
			if got := r.run(command); got != want {
				r.t.Errorf("$ %s\n%s\nbut the guide shows\n%s", command, got, want)
			}
			compared++
		}
	}
	if compared == 0 {
		r.t.Error("the guide shows no output")
	}
}

// run gives what a command prints, or the first line of a service that is started with &.
func (r *reader) run(command string) string {
	line, background := strings.CutSuffix(strings.ReplaceAll(command, shownAddress, r.address), " &")
	if background {
		line = "exec " + line
	}
	cmd := exec.CommandContext(r.t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = r.dir, []string{"PATH=" + os.Getenv("PATH")} // no proxy
	var stderr strings.Builder                                      // curl has a progress meter there
	cmd.Stderr = &stderr
	if background {
		return r.serve(cmd)
	}
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("$ %s\n%v\n%s", command, err, &stderr)
	}
	return string(out)
}

// serve returns once the service has said where it listens. It is killed when the test ends.
func (r *reader) serve(cmd *exec.Cmd) string {
	cmd.Stderr = os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { _ = cmd.Wait() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if r.address = regexp.MustCompile(`127\.0\.0\.1:[1-9]\d*`).FindString(line); r.address == "" {
		r.t.Fatalf("the service gave no address: %q", line)
	}
	return strings.ReplaceAll(line, r.address, shownAddress)
}
