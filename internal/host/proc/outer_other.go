//go:build !linux

package proc

import "context"

// KilledByFilter reports false: only Linux has system call filters.
func KilledByFilter(error) bool { return false }

// Learn reports false.
func (*Process) Learn(context.Context, error) bool { return false }

func avoidance([]string) []string { return nil }
