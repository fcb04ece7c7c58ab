package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/sandbox/sandbox/internal/wire"
)

// command prepares argv, or this executable if argv is empty.
func command(argv []string) (*exec.Cmd, error) {
	if os.Getenv(wire.WorkerVariable) != "" {
		return nil, errors.New("this process was started as a worker (" + wire.WorkerVariable +
			" is set) and cannot start workers: a Process.Command must call sandbox.ServeWorker first")
	}
	var cmd *exec.Cmd
	if len(argv) > 0 {
		cmd = exec.Command(argv[0], argv[1:]...)
	} else {
		if err := checkBuildMode(buildSettings()["-buildmode"]); err != nil {
			return nil, err
		}
		path, err := executable()
		if err != nil {
			return nil, fmt.Errorf("finding this executable: %w", err)
		}
		cmd = &exec.Cmd{Path: path, Args: []string{wire.WorkerName}}
	}
	// On Windows, exec adds SYSTEMROOT.
	cmd.Env = []string{
		wire.WorkerVariable + "=1",
		"GOMAXPROCS=1",
		"MALLOC_ARENA_MAX=1", // or glibc reserves 64 MiB of addresses for each thread
	}
	if len(argv) == 0 && buildSettings()["CGO_ENABLED"] != "0" {
		cmd.Env = append(cmd.Env, libraryPaths...)
	}
	if raceEnabled {
		cmd.Env = append(cmd.Env, "GORACE=atexit_sleep_ms=0") // or each exit takes a second
	}
	return cmd, nil
}

func executable() (string, error) {
	if runtime.GOOS == "linux" {
		// Unlike its path, this is still the running program after an upgrade.
		return "/proc/self/exe", nil
	}
	return os.Executable()
}

var buildSettings = sync.OnceValue(func() map[string]string {
	settings := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			settings[setting.Key] = setting.Value
		}
	}
	return settings
})

// checkBuildMode refuses builds in which the executable is another program,
// which would run its own main rather than become a worker.
func checkBuildMode(mode string) error {
	if mode == "" || mode == "exe" || mode == "pie" {
		if !loadedByPlugin {
			return nil
		}
		mode = "plugin" // a plugin sees the build settings of the program that loaded it
	}
	return fmt.Errorf("a program built with -buildmode=%s cannot be its own worker: "+
		"set Process.Command to an executable that calls sandbox.ServeWorker", mode)
}

// loadedByPlugin is set if package plugin ran this package's initialisers.
// Workers, which start nothing, are spared the search.
var loadedByPlugin = os.Getenv(wire.WorkerVariable) == "" && calledFrom("plugin.open")

func calledFrom(function string) bool {
	var callers [16]uintptr
	return slices.ContainsFunc(callers[:runtime.Callers(2, callers[:])], func(pc uintptr) bool {
		return runtime.FuncForPC(pc-1).Name() == function
	})
}
