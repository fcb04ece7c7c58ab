package wire

import (
	"fmt"
	"runtime/debug"
	"strings"
)

const module = "github.com/sandbox/sandbox"

// Version identifies the protocol. It is a checksum of this package's other source files, and
// a test gives its new value whenever they change. It catches a mistake, and authenticates nothing.
const Version = 48784648

// Release returns the version of this module that the program was built from, or ""
// if the build does not say, as with a local copy or one that has been edited.
func Release() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	return releaseIn(info)
}

func releaseIn(info *debug.BuildInfo) string {
	for _, m := range append(info.Deps, &info.Main) {
		if m.Path != module {
			continue
		}
		if m.Replace != nil {
			m = m.Replace
		}
		if strings.HasPrefix(m.Version, "v") && !strings.HasSuffix(m.Version, "+dirty") {
			return m.Version
		}
	}
	return ""
}

// CheckRelease refuses a worker that is known not to be built from the same source as
// a host whose Release is host.
func (m *Hello) CheckRelease(host string) error {
	if m.Version != Version {
		return fmt.Errorf("the worker speaks protocol %d and the host %d: build both from one release", m.Version, Version)
	}
	if differentReleases(m.Release, host) {
		return fmt.Errorf("the worker is release %.80q and the host %q: build both from one release", m.Release, host)
	}
	return nil
}

// differentReleases compares tags with tags and commits with commits: one commit has
// a tag or one of several pseudo-versions, by the tags that its builder could see.
func differentReleases(a, b string) bool {
	commitA, commitB := commitOf(a), commitOf(b)
	if commitA != "" || commitB != "" {
		return commitA != "" && commitB != "" && commitA != commitB
	}
	return a != "" && b != "" && a != b
}

// commitOf returns the commit that a pseudo-version ends in, or "" for a tag.
func commitOf(version string) string {
	const commit, stamp = len("abcdef123456"), len("20060102150405-")
	if at := strings.LastIndexByte(version, '-') + 1; at > stamp && len(version)-at == commit {
		return version[at:]
	}
	return ""
}
