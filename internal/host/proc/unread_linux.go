package proc

import "golang.org/x/sys/unix"

// CanSeeUnread reports whether [Process.Unread] works on this system.
const CanSeeUnread = true

// Unread reports whether some of what was written is still in the pipe.
func (p *Process) Unread() (unread bool) {
	if conn, err := p.stdin.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { // it fails only if the pipe is closed
			n, err := unix.IoctlGetUint32(int(fd), unix.TIOCINQ)
			unread = err == nil && n > 0
		})
	}
	return unread
}
