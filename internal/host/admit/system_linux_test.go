package admit

import (
	"maps"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"
)

const (
	mountV2 = "30 20 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw\n"
	mountV1 = "31 20 0:27 / /cpu rw - cgroup cgroup rw,cpu\n32 20 0:28 /pod /c\\040g rw - cgroup cgroup rw,memory\n"
)

func TestSystemPressure(t *testing.T) {
	type files = map[string]string
	v2 := files{
		"proc/self/cgroup": "0::/a/b\n", "proc/self/mountinfo": mountV2,
		"cg/a/b/memory.max": "1000\n", "cg/a/b/memory.current": "900\n",
		"cg/a/b/memory.stat": "file 500\nactive_file 100\ninactive_file 200\n",
	}
	v1 := files{
		"proc/self/cgroup": "3:cpu:/x\n2:memory:/pod/a\n0::/\n", "proc/self/mountinfo": mountV1,
		"c g/a/memory.limit_in_bytes": "9223372036854771712\n", "c g/memory.limit_in_bytes": "1000\n",
		"c g/memory.usage_in_bytes": "950\n", "c g/memory.stat": "inactive_file 1\ntotal_inactive_file 250\n",
	}
	for name, test := range map[string]struct {
		base, change files
		want         float64
	}{
		"machine":       {nil, nil, 25},
		"v2":            {v2, nil, 60},
		"v2 high":       {v2, files{"cg/a/b/memory.high": "800\n"}, 75},
		"v2 no limit":   {v2, files{"cg/a/b/memory.max": "max\n"}, 25},
		"v2 ancestor":   {v2, files{"cg/a/memory.max": "2000", "cg/a/memory.current": "1800", "cg/a/memory.stat": "anon 1800"}, 90},
		"machine worse": {v2, files{"cg/a/b/memory.current": "1"}, 25},
		"out of view":   {v2, files{"proc/self/cgroup": "0::/../a/b\n"}, 25},
		"v1 ancestor":   {v1, nil, 70},
		"unreadable":    {nil, files{"proc/meminfo": "MemTotal: x\n"}, 0},
	} {
		root := t.TempDir()
		all := files{"proc/meminfo": "MemTotal:   1000 kB\nMemFree:  1 kB\nMemAvailable:    750 kB\n"}
		maps.Copy(all, test.base)
		maps.Copy(all, test.change)
		for path, text := range all {
			path = filepath.Join(root, path)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, ok := (&system{root: root}).pressure(); got != test.want || ok != (test.want > 0) {
			t.Errorf("%s: got %v, %v, want %v", name, got, ok, test.want)
		}
	}
}

func TestASharedReadingStaysRecent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var readings float64
		r := recent{read: func() (float64, bool) { readings++; return readings, true }}
		for _, step := range []struct {
			wait time.Duration
			want float64
		}{{0, 1}, {pollInterval/2 - 1, 1}, {1, 2}, {pollInterval, 3}} {
			time.Sleep(step.wait)
			if got, _ := r.pressure(); got != step.want {
				t.Errorf("got reading %v, want %v", got, step.want)
			}
		}
	})
}

func TestPressureIsReadableHere(t *testing.T) {
	if !PressureReadable() {
		t.Fatal("memory pressure cannot be read")
	}
}

func FuzzFindGroups(f *testing.F) {
	f.Add("0::/a/b\n", mountV2)
	f.Add("2:memory:/pod/a\n", mountV1)
	f.Fuzz(func(t *testing.T, membership, mounts string) {
		if groups := findGroups("/", membership, mounts); len(groups) > len(membership) {
			t.Fatalf("%d groups", len(groups))
		}
	})
}
