//go:build !linux

package proc

// CanSeeUnread reports whether [Process.Unread] works on this system.
const CanSeeUnread = false

// Unread reports false.
func (*Process) Unread() bool { return false }
