//go:build !unix

package sandbox

import "github.com/sandbox/sandbox/internal/host/proc"

// pauser is nil where there are no signals, so CPUPercent is not enforced.
func pauser(*proc.Process) func(bool) error { return nil }

func checkID(field string, id int, p *problems) {
	if id != 0 {
		p.addf("%s is set, but this system has no numeric users", field)
	}
}
