package admit

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// systemPressure is shared by all gates, so that a new one need not find the cgroups again.
var systemPressure = (&recent{read: (&system{root: "/"}).pressure}).pressure

// recent keeps a reading for half of a gate's interval.
type recent struct {
	read func() (float64, bool)

	mu      sync.Mutex
	taken   time.Time
	percent float64
	ok      bool
}

func (r *recent) pressure() (percent float64, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now := time.Now(); now.Sub(r.taken) >= pollInterval/2 {
		r.taken = now
		r.percent, r.ok = r.read()
	}
	return r.percent, r.ok
}

// system reads memory use from the kernel's files. It is not safe for concurrent use.
type system struct {
	root       string
	membership string   // the text of /proc/self/cgroup that groups was found for
	groups     []cgroup // the process's memory cgroup and its visible ancestors
}

// cgroup is a directory, and the names that its version gives to things.
type cgroup struct {
	dir    string
	limits []string // files
	usage  string   // file
	cache  []string // keys of memory.stat
}

// pressure returns the percentage of memory in use on the machine or in the
// fullest enclosing cgroup, whichever is higher.
func (s *system) pressure() (percent float64, ok bool) {
	meminfo := readText(s.root, "proc/meminfo")
	total, _ := field(meminfo, "MemTotal:")
	if available, found := field(meminfo, "MemAvailable:"); found && total > 0 {
		percent, ok = 100*(total-available)/total, true
	}
	// A process can be moved to another cgroup while it runs.
	if membership := readText(s.root, "proc/self/cgroup"); membership != "" && membership != s.membership {
		if mounts := readText(s.root, "proc/self/mountinfo"); mounts != "" {
			s.membership, s.groups = membership, findGroups(s.root, membership, mounts)
		}
	}
	for _, group := range s.groups {
		if used, limited := group.pressure(); limited {
			percent, ok = max(percent, used), true
		}
	}
	return percent, ok
}

func (c cgroup) pressure() (percent float64, limited bool) {
	const unlimited = 1 << 62 // version 1 writes a huge number where version 2 writes "max"
	limit := float64(unlimited)
	for _, name := range c.limits {
		if n, ok := number(readText(c.dir, name)); ok && n > 0 {
			limit = min(limit, n)
		}
	}
	if limit == unlimited {
		return 0, false
	}
	used, ok := number(readText(c.dir, c.usage))
	stat := readText(c.dir, "memory.stat")
	if !ok || stat == "" {
		return 0, false
	}
	// The kernel reclaims both lists of file pages before it kills. Shared
	// memory and tmpfs, which it cannot drop, are on neither.
	for _, key := range c.cache {
		cached, _ := field(stat, key)
		used -= cached
	}
	return 100 * max(used, 0) / limit, true
}

// findGroups lists the memory cgroups that hold the process, given the text of
// /proc/self/cgroup and /proc/self/mountinfo.
func findGroups(root, membership, mounts string) []cgroup {
	var groups []cgroup
	for line := range strings.Lines(membership) {
		parts := strings.SplitN(strings.TrimSuffix(line, "\n"), ":", 3)
		if len(parts) != 3 {
			continue
		}
		var group cgroup
		var fsType string
		switch {
		case parts[1] == "":
			fsType = "cgroup2"
			group = cgroup{limits: []string{"memory.max", "memory.high"}, usage: "memory.current", cache: []string{"active_file", "inactive_file"}}
		case namesMemory(parts[1]):
			fsType = "cgroup"
			group = cgroup{limits: []string{"memory.limit_in_bytes"}, usage: "memory.usage_in_bytes", cache: []string{"total_active_file", "total_inactive_file"}}
		default:
			continue
		}
		mount, below, found := findMount(mounts, fsType, parts[2])
		for ; found; below = filepath.Dir(below) {
			group.dir = filepath.Join(root, mount, below)
			groups = append(groups, group)
			found = below != "."
		}
	}
	return groups
}

// findMount returns the mount that shows the most ancestors of the cgroup at
// path, and the cgroup's place below it. A container often mounts only its own part.
func findMount(mounts, fsType, path string) (mount, below string, found bool) {
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	if slices.Contains(strings.Split(path, "/"), "..") {
		return "", "", false // outside the cgroup namespace
	}
	for line := range strings.Lines(mounts) {
		before, after, _ := strings.Cut(line, " - ")
		place, kind := strings.Fields(before), strings.Fields(after)
		if len(place) < 5 || len(kind) < 3 || kind[0] != fsType || fsType == "cgroup" && !namesMemory(kind[2]) {
			continue
		}
		rel, err := filepath.Rel(unescape.Replace(place[3]), path)
		if err == nil && filepath.IsLocal(rel) && (!found || len(rel) >= len(below)) {
			mount, below, found = unescape.Replace(place[4]), rel, true
		}
	}
	return mount, below, found
}

func namesMemory(list string) bool {
	return slices.Contains(strings.Split(list, ","), "memory")
}

// readText returns a file's text, or nothing: most of these files are optional.
// A run may be waiting, and os.ReadFile makes twice as many system calls.
func readText(dir, name string) string {
	fd, err := unix.Open(filepath.Join(dir, name), unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var text strings.Builder
	for buffer := make([]byte, 4096); ; {
		switch n, err := unix.Read(fd, buffer); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return ""
		case n == 0:
			return text.String()
		default:
			text.Write(buffer[:n])
		}
	}
}

// field returns the number after key, in text that has a key and a number on each line.
func field(text, key string) (float64, bool) {
	for line := range strings.Lines(text) {
		if name, value, _ := strings.Cut(line, " "); name == key {
			return number(strings.TrimSuffix(strings.TrimSpace(value), "kB"))
		}
	}
	return 0, false
}

func number(text string) (float64, bool) {
	n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
	return float64(n), err == nil
}
