package wire

import "math"

// WorkerName is argv[0] of a worker that is the host's own executable.
const WorkerName = "sandbox-worker"

// WorkerVariable is set in the environment of every worker process.
const WorkerVariable = "SANDBOX_WORKER"

// A system call filter around the host, such as systemd's, may kill a process for a call
// that it does not allow. These are the calls that a worker can start without.
const (
	CloseRangeCalls = "close_range"
	LandlockCalls   = "landlock"
	SeccompCalls    = "seccomp"
)

const (
	// TryVariable names one of those for a worker to call, after which it exits.
	TryVariable = "SANDBOX_WORKER_TRY"
	// AvoidVariable lists those that a worker died of trying, between commas.
	AvoidVariable = "SANDBOX_WORKER_AVOID"
)

// Layers is a set of protections that a worker applied to itself.
type Layers int

// The members of Layers.
const (
	EmptyEnvironment Layers = 1 << iota
	NoInheritedFiles
	Seccomp
	NoNewPrivileges
	NoCapabilities
	Unprivileged
	Landlock
	NoCoreDumps
	NoFileWrites
	NoChildProcesses
	DiesWithHost
)

// Setup is the host's first message. Every release must be able to read it, to say
// that it is of another release, so its fields never change.
type Setup struct {
	Version  int
	UID, GID int // whom a worker that starts as root becomes
}

func (m *Setup) fields(c *codec) {
	number(c, &m.Version)
	number(c, &m.UID)
	number(c, &m.GID)
}

// Hello is the worker's first message. It is sent before the worker has seen
// any script, which is why the host may believe it.
type Hello struct {
	Version  int
	Layers   Layers
	Problems []string // protections that this platform normally has, but that failed

	Release string
	// Unsupported, if set, says why the goja or esbuild that the worker was built
	// with cannot be used. The host then refuses the worker.
	Unsupported string
	Notes       []string // why layers that not every machine has are absent
}

// The first three fields never change, and a Hello that sets no other ends after them.
// That is the answer to a Setup of another Version, which every release can read.
func (m *Hello) fields(c *codec) {
	number(c, &m.Version)
	number(c, &m.Layers)
	list(c, &m.Problems, 64, text[string])
	if m.Release != "" || m.Unsupported != "" || len(m.Notes) > 0 || c.decoding && len(c.buf) > 0 {
		text(c, &m.Release)
		text(c, &m.Unsupported)
		list(c, &m.Notes, 64, text[string])
	}
}

// A Module is one of Config.Modules, or a HeldFile.
type Module struct{ Name, Source string }

// Weight is m's share of what it costs to compile several modules together.
func (m Module) Weight() int64 { return int64(len(m.Source)) + 256 }

// A Step is one piece of preparing. The host measures the worker between them.
type Step int

// The values of Step.
const (
	Rehearse Step = iota // run throwaway scripts
	Compile              // compile Prepare.Modules, and hold them
	Trim                 // give free memory back to the system
)

// Prepare asks a worker that has had no job to use its wait.
type Prepare struct {
	Step    Step
	Modules []Module
}

func (m *Prepare) fields(c *codec) {
	number(c, &m.Step)
	list(c, &m.Modules, math.MaxUint16, func(c *codec, m *Module) {
		text(c, &m.Name)
		text(c, &m.Source)
	})
}

// Prepared answers Prepare.
type Prepared struct{}

func (*Prepared) fields(*codec) {}
