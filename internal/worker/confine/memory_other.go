//go:build !linux

package confine

// LimitMemory does nothing on this system, where the host alone enforces the
// budget.
func LimitMemory(budget int64) error { return nil }

// HasBackstop reports whether LimitMemory does anything.
const HasBackstop = false
