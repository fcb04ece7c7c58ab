//go:build unix && !linux && !darwin

package confine

// forbidChildren does nothing here: RLIMIT_NPROC may count the runtime's threads.
func forbidChildren(*report) {}
