package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

func (b *bench) startPeers(dir string) {
	b.deno = command{"deno", []string{"eval", "--no-config", "--ext=js"}, []string{"eval", "--no-config", "--ext=ts"}, dir, ""}
	b.node = command{"node", []string{"--input-type=module", "-e"}, []string{"--input-type=module-typescript", "-e"}, dir, ""}
	// QuickJS is kept out of this executable, where its init would slow each worker's start.
	b.peerProgram, b.lodashFile = b.build(".", "./inprocess"), filepath.Join(dir, "lodash.cjs")
	b.goja, b.quick = b.startPeer("goja", 1), b.startPeer("quickjs", 1)
}

func (b *bench) machine() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // the name is left out if this fails
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	_, model, _ := strings.Cut(regexp.MustCompile(`model name.*`).FindString(string(info)), ": ")
	return fmt.Sprintf("%d cores of %s, Linux %s, %s, Deno %s, Node %s. Medians, and p99 in brackets.",
		runtime.NumCPU(), model, versionIn(kernel), runtime.Version(), b.deno.version(), b.node.version())
}

func versionIn(text []byte) []byte { return regexp.MustCompile(`\d+\.\d+`).Find(text) }

// A command is an engine that is started once for each run.
type command struct {
	name                   string
	javaScript, typeScript []string
	cache, dir             string
}

func (c command) version() []byte {
	out, err := exec.Command(c.name, "--version").Output()
	check(err)
	return versionIn(out)
}

func (c command) output(args []string, source string) (string, time.Duration) {
	cmd := exec.Command(c.name, append(args[:len(args):len(args)], source)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "NO_COLOR=1", "DENO_NO_UPDATE_CHECK=1", "DENO_DIR="+c.cache), os.Stderr
	cmd.Dir = c.dir
	began := time.Now()
	out, err := cmd.Output()
	took := time.Since(began)
	check(err)
	return strings.TrimSpace(string(out)), took
}

func (c command) time(s script) time.Duration {
	args := c.javaScript
	if s.typeScript {
		args = c.typeScript
	}
	out, took := c.output(args, s.statements+"\nconsole.log("+s.expression+")")
	s.verify(c.name, out)
	return took
}

// A peer is a process of ./inprocess, which times its engine from the inside.
type peer struct {
	engine string
	in     io.Writer
	out    io.Reader
}

// startPeer starts a peer, which ends when this process does.
func (b *bench) startPeer(engine string, cores int) *peer {
	cmd := exec.Command(b.peerProgram, engine)
	cmd.Env, cmd.Stderr = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores)), os.Stderr
	in, err := cmd.StdinPipe()
	check(err)
	out, err := cmd.StdoutPipe()
	check(err)
	check(cmd.Start())
	return &peer{engine, in, out}
}

type answer struct {
	Value string
	Took  time.Duration
}

// run runs each source in a new VM, back to back.
func (p *peer) run(sources ...string) (answers []answer) {
	check(json.NewEncoder(p.in).Encode(sources))
	check(json.NewDecoder(p.out).Decode(&answers))
	return answers
}

// trial times scripts from next. They are run a round at a time, so that the peer
// stays as warm as it would be in a busy host.
func (p *peer) trial(times int, next func() script) trial {
	var ready sample
	return trial{times, func() time.Duration {
		if len(ready) == 0 {
			scripts, sources := make([]script, times), make([]string, times)
			for i := range scripts {
				scripts[i] = next()
				sources[i] = scripts[i].source()
			}
			for i, a := range p.run(sources...) {
				scripts[i].verify(p.engine, a.Value)
				ready = append(ready, a.Took)
			}
		}
		took := ready[0]
		ready = ready[1:]
		return took
	}}
}

// echo times a round trip of 64 bytes, through a peer that only copies.
func (p *peer) echo() time.Duration {
	var message [64]byte
	began := time.Now()
	_, err := p.in.Write(message[:])
	check(err)
	_, err = io.ReadFull(p.out, message[:])
	took := time.Since(began)
	check(err)
	return took
}
