package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// installer has Debian's kernel, and a root with BusyBox and the C library.
const installer = "/usr/lib/debian-installer/images/12/arm64/text/debian-installer/arm64/"

var arm64Suites = []suite{
	{pkg: "internal/worker/confine"},
	{pkg: "internal/worker/confine", cgo: true},
	{pkg: "internal/host/proc"},
	{pkg: "test/api", run: "^Test(InACgroup|UnderAnOuterFilter|AFailedStart|StartCPU|Protections|Command|Reuse|ADeadSpare|AnUnmetered|" +
		"Hostile|LimitsHold|TheCompilerIsInside|InputLimits|OutputIsCut|GarbageIsNotKilled|CPUShare|ClockStep|Cancel|CloseKillsRuns)"},
	// The other five settings differ only in what the host grants and checks.
	{pkg: "test/security", skip: "/^(Restrictive|Permissive)$|/Default/validator=true"},
}

const (
	guestPrelude = `#!/bin/sh
export PATH=/bin:/sbin:/usr/bin:/usr/sbin SANDBOX_TEST_CGROUP=/sys/fs/cgroup
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs dev /dev
mount -t tmpfs tmp /tmp
mount -t cgroup2 cgroup /sys/fs/cgroup
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
ip link set lo up
uname -a
`
	guestPassed = "the guest saw no failure"
)

func onARM64(dir string) error {
	suites, err := build(filepath.Join(dir, "guest"), arm64Suites, "GOOS=linux", "GOARCH=arm64", "CC=aarch64-linux-gnu-gcc")
	if err != nil {
		return err
	}
	script := guestPrelude
	for _, s := range suites {
		path := s.pkg + "/" + s.executable()
		script += fmt.Sprintf("echo == %s; cd /guest/%s && /guest/%[1]s '%[3]s' || failed=1\n", path, s.pkg, strings.Join(s.args(), "' '"))
	}
	script += `[ "$failed" ] || echo ` + guestPassed + "\npoweroff -f\n"
	if err := os.WriteFile(filepath.Join(dir, "guest/init"), []byte(script), 0o755); err != nil {
		return err
	}
	// The kernel unpacks one archive after the other. Tests also run as other users.
	pack := command("sh", "-ec", `chmod -R a+rX guest; find guest | cpio --quiet -o -H newc -R 0:0 >initrd; cat "$0" >>initrd`, installer+"initrd.gz")
	pack.Dir = dir
	if err := pack.Run(); err != nil {
		return fmt.Errorf("packing the guest's files: %w", err)
	}

	// With -icount the guest's clock counts instructions, a nanosecond each. So its
	// deadlines mean what they would on a slow machine, however slow the emulation is.
	qemu := command("qemu-system-aarch64", "-nodefaults", "-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot",
		"-machine", "virt", "-cpu", "neoverse-n1", "-m", "3G", "-icount", "shift=0,sleep=off",
		"-kernel", installer+"linux", "-initrd", filepath.Join(dir, "initrd"), "-append", "console=ttyAMA0 rdinit=/guest/init panic=-1 loglevel=1")
	var console bytes.Buffer
	qemu.Stdout = io.MultiWriter(os.Stdout, &console)
	if err := qemu.Run(); err != nil {
		return err
	}
	if !strings.Contains(console.String(), guestPassed) {
		return errors.New("a suite failed, or the guest did not finish")
	}
	return nil
}
