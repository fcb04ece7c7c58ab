//go:build amd64 || arm64

package confine

import "golang.org/x/sys/unix"

// raceRules is added under the race detector.
func raceRules() []rule {
	return []rule{
		allow(unix.SYS_GETTIMEOFDAY), // its clock, which bypasses the vDSO
	}
}
