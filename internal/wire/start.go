package wire

import "math"

// Version is the protocol's version. A separate worker executable must speak
// the same one as its host.
const Version = 1

// WorkerName is argv[0] of a worker that is the host's own executable.
const WorkerName = "sandbox-worker"

// WorkerVariable is set in the environment of every worker process.
const WorkerVariable = "SANDBOX_WORKER"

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

// Setup is the host's first message.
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
}

func (m *Hello) fields(c *codec) {
	number(c, &m.Version)
	number(c, &m.Layers)
	list(c, &m.Problems, 64, text[string])
}

// A Module is one of Config.Modules.
type Module struct{ Name, Source string }

// Prepare asks a worker that has had no job to use its wait.
type Prepare struct{ Modules []Module }

func (m *Prepare) fields(c *codec) {
	list(c, &m.Modules, math.MaxUint16, func(c *codec, v *Module) {
		text(c, &v.Name)
		text(c, &v.Source)
	})
}

// Prepared answers Prepare.
type Prepared struct{}

func (*Prepared) fields(*codec) {}
