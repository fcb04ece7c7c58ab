package sandbox

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"github.com/sandbox/sandbox/internal/plaintext"
)

// None, as the value of FileOps, NetRequests or ToolCalls, allows none.
const None = -1

// Limits bounds one run. A zero field means the value in [Default].
type Limits struct {
	// Timeout is wall-clock time, with compiling and host calls, but without the
	// time spent queueing or waiting for approval.
	Timeout time.Duration
	// CPUTime is the worker's CPU time. Zero means the same as Timeout.
	CPUTime time.Duration
	// CPUPercent is the share of one core that a run may sustain. The first 100 ms
	// of CPU time are not throttled, and 100 switches throttling off.
	CPUPercent int
	// Memory is in bytes, on top of the idle worker. The least is 4 MiB.
	Memory int64

	// FileOps is the number of file operations.
	FileOps int
	// NetRequests is the number of requests. Each redirect counts.
	NetRequests int
	// ToolCalls is the number of tool calls.
	ToolCalls int

	// CodeSize is the script's length in bytes.
	CodeSize int64
	// ProjectSize is the bytes that one run, or one instance of a Plugin, may load from a
	// Project, its node_modules included. Source maps have as many again.
	ProjectSize int64
	// DataSize is the size in bytes of one input, value or tool message, of a file or
	// a body that is held whole, and of a run's attachments together.
	DataSize int64
	// StreamSize is the bytes that a run may move as streams: of files that it reads, of
	// uploads, of response bodies after decompression, and of standard input.
	StreamSize int64
	// OutputSize is the bytes of console output that are kept. The rest is
	// dropped, and Result.Truncated is set.
	OutputSize int64
	// DiskWrite is the bytes that a run may write, scratch mounts included.
	DiskWrite int64
	// JournalSize is the bytes in a run's Journal past which it starts no call.
	JournalSize int64

	// ClockStep is the resolution of every clock that the script can read.
	ClockStep time.Duration
}

const (
	kib = 1 << 10
	mib = 1 << 20
	gib = 1 << 30
)

var (
	restrictiveLimits = Limits{
		Timeout: 3 * time.Second, CPUPercent: 30, Memory: 64 * mib, ToolCalls: 100,
		CodeSize: 100 * kib, ProjectSize: 4 * mib, DataSize: 1 * mib, StreamSize: 16 * mib,
		OutputSize: 64 * kib, DiskWrite: 1 * mib, JournalSize: 16 * mib, ClockStep: 10 * time.Millisecond,
	}
	defaultLimits = Limits{
		Timeout: 5 * time.Second, CPUPercent: 50, Memory: 128 * mib, ToolCalls: 1_000,
		CodeSize: 100 * kib, ProjectSize: 16 * mib, DataSize: 4 * mib, StreamSize: 1 * gib,
		OutputSize: 1 * mib, DiskWrite: 16 * mib, JournalSize: 64 * mib, ClockStep: time.Millisecond,
	}
	permissiveLimits = Limits{
		Timeout: 10 * time.Second, CPUPercent: 80, Memory: 256 * mib, FileOps: 100, NetRequests: 10, ToolCalls: 10_000,
		CodeSize: 100 * kib, ProjectSize: 64 * mib, DataSize: 8 * mib, StreamSize: 4 * gib,
		OutputSize: 4 * mib, DiskWrite: 64 * mib, JournalSize: 256 * mib, ClockStep: time.Millisecond,
	}
)

// over returns l with its zero fields taken from base.
func (l Limits) over(base Limits) Limits {
	return Limits{
		Timeout:     cmp.Or(l.Timeout, base.Timeout),
		CPUTime:     cmp.Or(l.CPUTime, base.CPUTime),
		CPUPercent:  cmp.Or(l.CPUPercent, base.CPUPercent),
		Memory:      cmp.Or(l.Memory, base.Memory),
		FileOps:     cmp.Or(l.FileOps, base.FileOps),
		NetRequests: cmp.Or(l.NetRequests, base.NetRequests),
		ToolCalls:   cmp.Or(l.ToolCalls, base.ToolCalls),
		CodeSize:    cmp.Or(l.CodeSize, base.CodeSize),
		ProjectSize: cmp.Or(l.ProjectSize, base.ProjectSize),
		DataSize:    cmp.Or(l.DataSize, base.DataSize),
		StreamSize:  cmp.Or(l.StreamSize, base.StreamSize),
		OutputSize:  cmp.Or(l.OutputSize, base.OutputSize),
		DiskWrite:   cmp.Or(l.DiskWrite, base.DiskWrite),
		JournalSize: cmp.Or(l.JournalSize, base.JournalSize),
		ClockStep:   cmp.Or(l.ClockStep, base.ClockStep),
	}
}

func (l Limits) cpuTime() time.Duration { return cmp.Or(l.CPUTime, l.Timeout) }

// A limitField is one field of Limits, and the range that it must be in.
type limitField struct {
	name               string
	value, least, most int64
	format             func(int64) string
}

func (l Limits) fields() [15]limitField {
	const year = int64(365 * 24 * time.Hour)
	duration := func(n int64) string { return time.Duration(n).String() }
	count := func(n int64) string { return strconv.FormatInt(n, 10) }
	return [...]limitField{
		{"Timeout", int64(l.Timeout), int64(time.Millisecond), year, duration},
		{"CPUTime", int64(l.CPUTime), int64(time.Millisecond), year, duration},
		{"CPUPercent", int64(l.CPUPercent), 1, 100, count},
		{"Memory", l.Memory, 4 * mib, 1024 * gib, plaintext.Size},
		{"FileOps", int64(l.FileOps), None, math.MaxInt64, count},
		{"NetRequests", int64(l.NetRequests), None, math.MaxInt64, count},
		{"ToolCalls", int64(l.ToolCalls), None, math.MaxInt64, count},
		{"CodeSize", l.CodeSize, 1, gib, plaintext.Size},
		{"ProjectSize", l.ProjectSize, 1, gib, plaintext.Size},
		{"DataSize", l.DataSize, 1, gib, plaintext.Size},
		{"StreamSize", l.StreamSize, 1, 1024 * gib, plaintext.Size},
		{"OutputSize", l.OutputSize, 1, gib, plaintext.Size},
		{"DiskWrite", l.DiskWrite, 1, 1024 * gib, plaintext.Size},
		{"JournalSize", l.JournalSize, 1, gib, plaintext.Size},
		{"ClockStep", int64(l.ClockStep), 1, int64(24 * time.Hour), duration},
	}
}

func (l Limits) check(p *problems) {
	for _, f := range l.fields() {
		if f.value != 0 && f.value < f.least {
			p.addf("Limits.%s is %s; the least is %s", f.name, f.format(f.value), f.format(f.least))
		} else if f.value > f.most {
			p.addf("Limits.%s is %s; the most is %s", f.name, f.format(f.value), f.format(f.most))
		}
	}
}

// narrow returns l with the non-zero fields of tighter, none of which may allow more.
func (l Limits) narrow(tighter Limits, p *problems) Limits {
	tighter.check(p)
	ceiling := l
	ceiling.CPUTime = l.cpuTime()
	granted := ceiling.fields()
	for i, f := range tighter.fields() {
		looser := f.value > max(granted[i].value, 0)
		if f.name == "ClockStep" { // a finer clock tells more
			looser = f.value > 0 && f.value < granted[i].value
		}
		if looser {
			p.addf("WithLimits cannot loosen Limits.%s from %s to %s", f.name, f.format(granted[i].value), f.format(f.value))
		}
	}
	return tighter.over(l)
}
