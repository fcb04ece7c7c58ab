// Package confine is how a worker gives up its authority before it sees a
// script. Every step is irreversible and covers the whole process.
//
// A worker calls [Streams], reads the host's setup message, calls [Apply], and
// reports the outcome. Both calls belong on the main thread, with the goroutine
// locked to it. [LimitMemory] follows when the first job names a budget.
package confine

import (
	"errors"
	"os"

	"github.com/sandbox/sandbox/internal/wire"
)

// Apply applies every layer that it can, and returns those that hold. A worker
// that is root becomes uid and gid. [Streams] must have been called.
//
// Problems are protections that this platform normally has, but that failed. A
// Landlock that is missing, or cannot cover all threads, gets only a note.
func Apply(uid, gid int) (layers wire.Layers, problems, notes []string) {
	var r report
	r.record(wire.EmptyEnvironment, "empty environment", clearEnvironment())
	apply(&r, uid, gid)
	return r.layers, r.problems, r.notes
}

// A report collects the outcome of each step.
type report struct {
	layers          wire.Layers
	problems, notes []string
}

// record notes that layers hold, or else the problem, and reports which.
func (r *report) record(layers wire.Layers, step string, err error) bool {
	if err != nil {
		r.problems = append(r.problems, step+": "+err.Error())
		return false
	}
	r.layers |= layers
	return true
}

func clearEnvironment() error {
	os.Clearenv()
	for _, entry := range os.Environ() {
		// Windows keeps each drive's directory in a nameless entry.
		if entry != "" && entry[0] != '=' {
			return errors.New("a variable is still set")
		}
	}
	return nil
}
