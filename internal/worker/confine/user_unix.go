//go:build unix

package confine

import (
	"errors"
	"fmt"
	"math"
	"syscall"
)

// dropRoot makes a root process uid and gid, with no supplementary groups. It
// uses package syscall, whose calls reach every thread with and without cgo.
func dropRoot(uid, gid int) error {
	if syscall.Getuid() != 0 && syscall.Geteuid() != 0 {
		return nil
	}
	// The kernel takes 32 bits, of which all ones mean "no change".
	if uid <= 0 || gid <= 0 || int64(uid) >= math.MaxUint32 || int64(gid) >= math.MaxUint32 {
		return fmt.Errorf("user %d and group %d are not an unprivileged identity", uid, gid)
	}
	// A user namespace may forbid setgroups even when there is nothing to drop.
	if groups, err := syscall.Getgroups(); err != nil || len(groups) > 0 {
		if err := syscall.Setgroups(nil); err != nil {
			return fmt.Errorf("leaving root's groups: %w", err)
		}
	}
	if err := setIdentity(uid, gid); err != nil {
		return fmt.Errorf("changing from root to user %d and group %d: %w", uid, gid, err)
	}
	if syscall.Getuid() != uid || syscall.Geteuid() != uid || syscall.Getgid() != gid || syscall.Getegid() != gid {
		return errors.New("the change of user had no effect")
	}
	return nil
}
