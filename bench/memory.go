package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/sandbox/sandbox"
)

// idleWorker measures a spare of this executable, and one of a separate worker.
func (b *bench) idleWorker() []string {
	resident, own := idleSpare(nil)
	separateResident, _ := idleSpare([]string{b.separateWorker()})
	return []string{
		megabytes(resident), "", "",
		megabytes(own) + " is its own; the rest is the executable, shared. A separate static worker: " + megabytes(separateResident),
	}
}

// idleSpare reads the kernel's figures for this process's one spare.
func idleSpare(command []string) (resident, own int64) {
	sb := started(sandbox.Config{Isolation: sandbox.Process{Command: command, Spares: 1}})
	defer sb.Close()
	time.Sleep(time.Second)
	lists, err := filepath.Glob("/proc/self/task/*/children")
	check(err)
	for _, list := range lists {
		children, _ := os.ReadFile(list) // the thread may have ended
		for pid := range strings.FieldsSeq(string(children)) {
			status, _ := os.ReadFile("/proc/" + pid + "/status")
			field := func(key string) (kiB int64) {
				_, rest, _ := strings.Cut(string(status), "\n"+key+":")
				_, _ = fmt.Sscan(rest, &kiB) // zero if it is missing
				return kiB
			}
			if field("Seccomp_filters") > 0 && !strings.Contains(string(status), "inprocess") {
				return field("VmRSS") << 10, field("RssAnon") << 10
			}
		}
	}
	log.Fatal("no worker was found")
	return 0, 0
}
