package proc

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// libraryPaths are the variables with which the system's loader found this executable's
// shared libraries, and without which it might not start again. They are read before main
// can change them or the working directory. Those that inject code, as LD_PRELOAD does,
// are not among them.
var libraryPaths = func() (env []string) {
	names := []string{"LD_LIBRARY_PATH"}
	switch runtime.GOOS {
	case "darwin":
		names = []string{"DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH", "DYLD_FRAMEWORK_PATH", "DYLD_FALLBACK_FRAMEWORK_PATH"}
	case "windows":
		names = []string{"PATH"}
	}
	for _, name := range names {
		if dirs := pinned(os.Getenv(name)); dirs != "" {
			env = append(env, name+"="+dirs)
		}
	}
	return env
}()

// pinned makes a search path independent of the working directory, in which scripts may
// later be allowed to write. An empty entry means that directory, by accident as a rule.
func pinned(list string) string {
	if runtime.GOOS == "linux" {
		list = strings.ReplaceAll(list, ";", ":") // glibc takes both
	}
	var dirs []string
	for _, dir := range filepath.SplitList(list) {
		if dir == "" {
			continue
		}
		if filepath.IsAbs(dir) || strings.HasPrefix(dir, "$ORIGIN") || strings.HasPrefix(dir, "${ORIGIN}") {
			dirs = append(dirs, dir)
		} else if absolute, err := filepath.Abs(dir); err == nil {
			dirs = append(dirs, absolute)
		}
	}
	return strings.Join(dirs, string(filepath.ListSeparator))
}
