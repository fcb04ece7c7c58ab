package proc

import (
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// children lists the children of a process, or none if it has gone.
func children(pid int) ([]int, error) {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return scanForChildren(pid) // a kernel without CONFIG_PROC_CHILDREN
	}
	tasks := "/proc/" + strconv.Itoa(pid) + "/task/"
	threads, err := os.ReadDir(tasks)
	if err != nil {
		// It has gone, or hidepid hides it because it is a confined worker,
		// which has no children.
		if errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.ESRCH) {
			return nil, nil
		}
		return nil, err
	}
	var pids []int
	for _, thread := range threads {
		list, _ := os.ReadFile(tasks + thread.Name() + "/children") // the thread may have ended
		for field := range strings.FieldsSeq(string(list)) {
			if child, err := strconv.Atoi(field); err == nil {
				pids = append(pids, child)
			}
		}
	}
	return pids, nil
}

// scanForChildren asks every process for its parent.
func scanForChildren(pid int) ([]int, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var pids []int
	for _, entry := range entries {
		candidate, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		g := openGauge(candidate)
		if parent, err := g.parent(); err == nil && parent == pid {
			pids = append(pids, candidate)
		}
		g.close()
	}
	return pids, nil
}
