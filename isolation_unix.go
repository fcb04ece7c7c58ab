//go:build unix

package sandbox

import "math"

// checkID refuses what the kernel would truncate, or read as "leave unchanged".
func checkID(field string, id int, p *problems) {
	if id < 0 || int64(id) >= math.MaxUint32 {
		p.addf("%s is %d, which is not an id", field, id)
	}
}
