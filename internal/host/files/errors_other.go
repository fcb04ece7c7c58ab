//go:build !windows

package files

import "syscall"

const errNotDir = syscall.ENOTDIR

func portable(err error) error { return err }
