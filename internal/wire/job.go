package wire

import (
	"math"
	"time"
)

const (
	// MaxErrorText bounds each text field of a Failure, in bytes. The host keeps
	// less, after it has redacted the whole.
	MaxErrorText = 24 << 10
	// MaxOutputChunk bounds the text of one Output, in bytes.
	MaxOutputChunk = 32 << 10
	// Overhead is how much a worker's frame may hold beyond Job.DataSize.
	Overhead = 512 << 10
	// MaxJSONDepth bounds the nesting of a value that crosses, either way.
	MaxJSONDepth = 1000
)

// Review says when a worker sends an Analysis and waits for Proceed.
type Review int

// The values of Review.
const (
	ReviewAlways   Review = iota
	ReviewFindings        // only if there are findings, which saves most runs a round trip
	ReviewNever           // the host has accepted this source before
)

// A Variable is one entry of process.env.
type Variable struct{ Name, Value string }

// Job asks a worker to compile a script and run it.
type Job struct {
	Source string
	Input  []byte // JSON; empty if there is none
	Env    []Variable
	// Modules names Config.Modules, in order.
	Modules []string
	// Dir is the working directory, a virtual path.
	Dir    string
	Review Review
	// Session keeps the realm, and the top-level declarations, for the next job.
	Session bool
	Last    bool // no job will follow, so the worker need not prepare for one

	Memory, DataSize, OutputSize int64
	ClockStep                    time.Duration
}

func (m *Job) fields(c *codec) {
	text(c, &m.Source)
	text(c, &m.Input)
	list(c, &m.Env, math.MaxUint16, func(c *codec, v *Variable) {
		text(c, &v.Name)
		text(c, &v.Value)
	})
	list(c, &m.Modules, math.MaxUint16, text[string])
	text(c, &m.Dir)
	number(c, &m.Review)
	flag(c, &m.Session)
	flag(c, &m.Last)
	number(c, &m.Memory)
	number(c, &m.DataSize)
	number(c, &m.OutputSize)
	number(c, &m.ClockStep)
}

// Proceed answers an Analysis. Unless Run is set, the job ends with an empty Done.
type Proceed struct{ Run bool }

func (m *Proceed) fields(c *codec) { flag(c, &m.Run) }

// Output is text that the script printed.
type Output struct {
	Stderr bool
	Text   []byte
}

func (m *Output) fields(c *codec) {
	flag(c, &m.Stderr)
	text(c, &m.Text)
}

// Interrupt asks the worker to stop the script and say where it was. It is a
// courtesy: the kill follows whether or not the worker answers.
type Interrupt struct{}

func (*Interrupt) fields(*codec) {}

// Outcome is the worker's account of how a job ended.
type Outcome int

// The values of Outcome.
const (
	Succeeded Outcome = iota
	SyntaxError
	Exception
	ValueTooLarge
	TooDeep // the call stack, or the nesting of the value
	OutOfMemory
	Interrupted
	Crashed // a Go panic inside the engine
)

// A Failure describes why a job did not succeed.
type Failure struct {
	Name, Message, Hint, Stack string
	Line, Column               int
	// Call is the ID of the Call whose refusal went uncaught, or 0.
	Call int
}

// Done ends a job.
type Done struct {
	Outcome Outcome
	Value   []byte // JSON, if the job succeeded and gave a value
	Failure Failure
}

func (m *Done) fields(c *codec) {
	number(c, &m.Outcome)
	text(c, &m.Value)
	text(c, &m.Failure.Name)
	text(c, &m.Failure.Message)
	text(c, &m.Failure.Hint)
	text(c, &m.Failure.Stack)
	number(c, &m.Failure.Line)
	number(c, &m.Failure.Column)
	number(c, &m.Failure.Call)
}
