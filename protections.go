package sandbox

import (
	"context"
	"time"

	"github.com/sandbox/sandbox/internal/host/admit"
	"github.com/sandbox/sandbox/internal/wire"
)

// Protections has a field for each layer, true if it holds. On Linux all of them
// do, except Landlock where Notes says why not.
type Protections struct {
	SeparateProcess  bool // a crash of the engine does not reach the host
	EmptyEnvironment bool // the worker has none of the host's variables
	NoInheritedFiles bool // it has no descriptor but its stream and standard error
	Seccomp          bool // every thread is held to an allowlist of system calls
	NoNewPrivileges  bool // no_new_privs is set
	NoCapabilities   bool // it has no capabilities
	Unprivileged     bool // it is not root
	Landlock         bool // every thread is denied the file system, by a second means
	NoCoreDumps      bool // its memory is not dumped
	NoFileWrites     bool // it cannot write to a file
	NoChildProcesses bool // it cannot start a process
	DiesWithHost     bool // the kernel kills it when the host ends

	Deadline       bool // a script is killed at Timeout, whatever it is doing
	MemoryLimit    bool // Memory is enforced
	CPULimit       bool // CPUTime is enforced
	CPUShare       bool // CPUPercent is enforced
	MemoryPressure bool // Admission can measure the machine's memory, and the run's

	// Problems says why layers that this platform normally has are missing. It is
	// empty unless Process.BestEffort is set.
	Problems []string
	// Notes says why Landlock is missing on Linux, where that refuses no run.
	Notes []string

	// StartCPU is the CPU time that the worker used before it was ready, or zero
	// without a meter. A process for each run costs that much for each run. It grows with
	// the init functions of the host's packages, which a [Process.Command] does not run.
	StartCPU time.Duration
}

// Protections reports the layers that hold, as a real worker measured them. It
// fails with [ErrIsolation] where Run would.
func (s *Sandbox) Protections(ctx context.Context) (Protections, error) {
	if err := s.usable(ctx); err != nil {
		return Protections{}, err
	}
	w, err := s.take(ctx, reuseKey{limits: s.policy.limits})
	if err != nil {
		return Protections{}, err
	}
	defer s.workers.Discard(w)
	has := func(layer wire.Layers) bool { return w.Hello.Layers&layer != 0 }
	return Protections{
		SeparateProcess:  !w.InProcess,
		EmptyEnvironment: has(wire.EmptyEnvironment),
		NoInheritedFiles: has(wire.NoInheritedFiles),
		Seccomp:          has(wire.Seccomp),
		NoNewPrivileges:  has(wire.NoNewPrivileges),
		NoCapabilities:   has(wire.NoCapabilities),
		Unprivileged:     has(wire.Unprivileged),
		Landlock:         has(wire.Landlock),
		NoCoreDumps:      has(wire.NoCoreDumps),
		NoFileWrites:     has(wire.NoFileWrites),
		NoChildProcesses: has(wire.NoChildProcesses),
		DiesWithHost:     has(wire.DiesWithHost),
		Deadline:         !w.InProcess,
		MemoryLimit:      w.Meter != nil,
		CPULimit:         w.Meter != nil,
		CPUShare:         w.Meter != nil && w.Pause != nil,
		MemoryPressure:   admit.PressureReadable() && w.Meter != nil,
		Problems:         w.Hello.Problems,
		Notes:            w.Hello.Notes,
		StartCPU:         w.Born.CPU,
	}, nil
}
