// This host needs a shared library. It prints the environment of its worker.
package main

// #cgo LDFLAGS: -lanswer
// int answer(void);
import "C"

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/sandbox/sandbox/internal/host/proc"
	"github.com/sandbox/sandbox/internal/wire"
)

func main() {
	if os.Args[0] == wire.WorkerName {
		fmt.Print(C.answer(), os.Environ())
		return
	}
	os.Clearenv()
	os.Setenv("DECOY", "secret")
	if err := os.Chdir("/"); err != nil {
		log.Fatal(err)
	}
	for _, command := range [][]string{nil, {"/usr/bin/env"}} {
		p, err := proc.Start(proc.Spec{Command: command, Stderr: os.Stderr})
		if err != nil {
			log.Fatal(err)
		}
		io.Copy(os.Stdout, p)
		p.Wait()
	}
}
