package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

var windowsSuites = []suite{
	{pkg: "internal/host/files"},
	{pkg: "internal/host/network", run: "^TestAResetIsRecognised$"},
	{
		pkg: "test/api", flags: []string{"-tags=wine", "-ldflags=-s -w -checklinkname=0"},
		run: "^Test(OneShot|StartReadiesSpares|Reuse|ADeadSpare|AnUnmetered|Values|Errors|Hostile|LimitsHold|OutputIsCut|" +
			"Cancel|CloseKillsRuns|FilesBehaveAsInNode|FilesThatAreInTheWay|FilesAreReadOnly|FileLimits|FileStreamThatStarts|NetFetch|NetBodies)",
		// Wine counts no CPU time for a job. On a disk, the two scripts expect Unix's modes,
		// and that a directory can be renamed over another.
		skip: "TestLimitsHold/CPUTime|TestFilesBehaveAsInNode/^(node|descriptors)$/dir",
	},
}

// Go's runtime needs a function that Wine 8 lacks. This library passes it on to an older one.
const randomLibrary = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

func onWindows(dir string) error {
	suites, err := build(dir, windowsSuites, "GOOS=windows", "GOARCH=amd64")
	if err != nil {
		return err
	}
	prefix := filepath.Join(dir, "wine")
	wine := func(name string, args ...string) *exec.Cmd {
		cmd := command("/usr/lib/wine/"+name, args...)
		// Without the last two, Wine would offer to download them.
		cmd.Env = append(os.Environ(), "WINEPREFIX="+prefix, "WINEDEBUG=-all", "LC_ALL=C.UTF-8", "WINEDLLOVERRIDES=mscoree,mshtml=")
		return cmd
	}
	defer func() { _ = wine("wineserver64", "--kill").Run() }() // of this prefix only
	definition := filepath.Join(dir, "random.def")
	if err := errors.Join(
		wine("wine64", "--version").Run(),
		wine("wine64", "wineboot", "--init").Run(),
		os.WriteFile(definition, []byte(randomLibrary), 0o600),
		command("x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", prefix+"/drive_c/windows/system32/bcryptprimitives.dll", definition).Run(),
	); err != nil {
		return fmt.Errorf("setting up Wine: %w", err)
	}
	var failures error
	for _, s := range suites {
		fmt.Println("==", s.pkg)
		cmd := wine("wine64", append([]string{s.executable()}, s.args()...)...)
		cmd.Dir = filepath.Join(dir, s.pkg)
		if err := cmd.Run(); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.pkg, err))
		}
	}
	return failures
}
