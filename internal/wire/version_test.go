package wire

import (
	"bytes"
	"hash/crc32"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
)

// Version is a constant because working it out would add to the start of every worker.
func TestVersionFollowsTheSource(t *testing.T) {
	names, _ := filepath.Glob("*.go")
	sum := crc32.NewIEEE()
	for _, name := range names {
		if name == "version.go" || strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		sum.Write(bytes.ReplaceAll(text, []byte("\r"), nil))
	}
	// It fits an int everywhere, and is never 1, the first release's.
	if want := int(sum.Sum32()>>2) + 2; Version != want {
		t.Errorf("the source has changed: set Version to %d", want)
	}
}

func TestReleaseInBuildInfo(t *testing.T) {
	for _, c := range []struct {
		module debug.Module
		want   string
	}{
		{debug.Module{Path: module, Version: "v1.2.3"}, "v1.2.3"},
		{debug.Module{Path: module, Version: "v1.2.3+dirty"}, ""},
		{debug.Module{Path: module, Version: "(devel)"}, ""},
		{debug.Module{Path: module, Version: "v1.2.3", Replace: &debug.Module{Path: "../copy", Version: "(devel)"}}, ""},
		{debug.Module{Path: module, Version: "v1.2.3", Replace: &debug.Module{Path: module, Version: "v1.2.4"}}, "v1.2.4"},
		{debug.Module{Path: module + "/examples", Version: "v1.2.3"}, ""},
	} {
		for _, info := range []*debug.BuildInfo{{Main: c.module}, {Deps: []*debug.Module{&c.module}}} {
			if got := releaseIn(info); got != c.want {
				t.Errorf("%+v: got %q, want %q", c.module, got, c.want)
			}
		}
	}
}

func TestCheckRelease(t *testing.T) {
	const commit = "v0.0.0-20260102150405-abcdef123456"
	for _, c := range []struct {
		a, b    string
		refused bool
	}{
		{"v1.0.0", "v1.0.0", false}, {"v1.0.0", "v1.0.1", true}, {"v1.0.0-rc.1", "v1.0.0", true},
		{"v1.0.0", "", false}, {commit, "", false}, {commit, "v1.0.0", false},
		{commit, "v1.0.1-0.20260102150405-abcdef123456", false}, {commit, "v0.0.0-20260102150405-123456abcdef", true},
	} {
		for worker, host := range map[string]string{c.a: c.b, c.b: c.a} {
			if err := (&Hello{Version: Version, Release: worker}).CheckRelease(host); (err != nil) != c.refused {
				t.Errorf("worker %q, host %q: got %v", worker, host, err)
			}
		}
	}
}

// These are the frames of the first release, which reads no others.
func TestTheGreetingKeepsItsLayout(t *testing.T) {
	for want, m := range map[string]Message{
		"\x00\x00\x00\x03\x01\x02\x04\x06": &Setup{Version: 1, UID: 2, GID: 3},
		"\x00\x00\x00\x03\x02\x02\x00\x00": &Hello{Version: 1},
	} {
		if got := string(encode(t, m)); got != want {
			t.Errorf("%T is %q, want %q", m, got, want)
		}
	}
}
