package wire

import (
	"log/slog"
	"math"
	"time"
)

const (
	// MaxErrorText bounds each text field of a Failure, in bytes. The host keeps
	// less, after it has redacted the whole.
	MaxErrorText = 24 << 10
	// MaxOutputChunk bounds the text of one Output, in bytes.
	MaxOutputChunk = 32 << 10
	// MaxErrorData bounds Failure.Data, in bytes.
	MaxErrorData = 8 << 10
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

// Wants reports whether a is to be sent.
func (r Review) Wants(a *Analysis) bool {
	return r == ReviewAlways || r == ReviewFindings && len(a.Findings) > 0
}

// A Task is what a job is to do.
type Task int

// The values of Task.
const (
	RunScript  Task = iota // run Job.Source
	RunProject             // run Job.Entry
	Load                   // likewise, and keep it; the value is the names of the functions that it exports, or of Job.Export if that is set
	CallExport             // call Job.Export of what was loaded
)

// A Variable is one entry of process.env.
type Variable struct{ Name, Value string }

// Job asks a worker to compile a script and run it.
type Job struct {
	Task      Task
	Entry     string // from the project's root; empty if the worker is to find it
	Export    string
	Source    string
	Extension string // of the file that Source came from, if that is known
	Input     []byte // JSON; empty if there is none
	Env       []Variable
	// Modules names Config.Modules, in order.
	Modules []string
	// Packages says that there is a Config.Packages.
	Packages bool
	// Dir is the working directory, a virtual path.
	Dir string
	// TempDir is the path of the first scratch mount, or empty.
	TempDir string
	Args    []string // process.argv from index 2
	Review  Review
	// Lint asks for the findings of RuleUnavailableAPI too, for a script that will not be run.
	Lint bool
	// AllowEval lets the script make code from strings.
	AllowEval bool
	// Console asks for the position of each Output.
	Console bool
	// Session keeps the realm, and a script's top-level declarations, for the next job.
	Session bool
	Last    bool // no job will follow, so the worker need not prepare for one

	Durable Durable

	Memory, DataSize, OutputSize int64
	ClockStep                    time.Duration
}

func (m *Job) fields(c *codec) {
	number(c, &m.Task)
	text(c, &m.Entry)
	text(c, &m.Export)
	text(c, &m.Source)
	text(c, &m.Extension)
	text(c, &m.Input)
	list(c, &m.Env, math.MaxUint16, func(c *codec, v *Variable) {
		text(c, &v.Name)
		text(c, &v.Value)
	})
	list(c, &m.Modules, math.MaxUint16, text[string])
	flag(c, &m.Packages)
	text(c, &m.Dir)
	text(c, &m.TempDir)
	list(c, &m.Args, math.MaxUint16, text[string])
	number(c, &m.Review)
	flag(c, &m.Lint)
	flag(c, &m.AllowEval)
	flag(c, &m.Console)
	flag(c, &m.Session)
	flag(c, &m.Last)
	m.Durable.fields(c)
	number(c, &m.Memory)
	number(c, &m.DataSize)
	number(c, &m.OutputSize)
	number(c, &m.ClockStep)
}

// Proceed answers an Analysis. Unless Run is set, the job ends with an empty Done.
type Proceed struct{ Run bool }

func (m *Proceed) fields(c *codec) { flag(c, &m.Run) }

// A Position is a place in the caller's source, from 1. File is empty for a script.
type Position struct {
	File         string
	Line, Column int
}

func (m *Position) fields(c *codec) {
	text(c, &m.File)
	number(c, &m.Line)
	number(c, &m.Column)
}

// Output is text that the script printed.
type Output struct {
	Stderr bool
	Text   []byte
	More   bool // the same call printed the next Output too

	// These are set only for Job.Console.
	Level slog.Level
	Position
}

func (m *Output) fields(c *codec) {
	flag(c, &m.Stderr)
	text(c, &m.Text)
	flag(c, &m.More)
	number(c, &m.Level)
	m.Position.fields(c)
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
	File                       string // empty for a script
	Line, Column               int
	Code                       string
	Data                       []byte // a JSON object, or nothing
	// Call is the ID of the Call whose refusal went uncaught, or 0.
	Call int
	// Exit is 0 unless the script chose to exit.
	Exit ExitCode
}

// An ExitCode is what a script gave to process.exit or process.exitCode. It is the
// cause of that run's error.
type ExitCode int

func (ExitCode) Error() string { return "the script exited" }

// Done ends a job.
type Done struct {
	Outcome Outcome
	Value   []byte // JSON, if the job succeeded and gave a value
	Failure Failure
	// Spent says that a plugin's instance must not be called again: in Node, its process would have ended.
	Spent bool
}

func (m *Done) fields(c *codec) {
	number(c, &m.Outcome)
	text(c, &m.Value)
	text(c, &m.Failure.Name)
	text(c, &m.Failure.Message)
	text(c, &m.Failure.Hint)
	text(c, &m.Failure.Stack)
	text(c, &m.Failure.Code)
	text(c, &m.Failure.Data)
	text(c, &m.Failure.File)
	number(c, &m.Failure.Line)
	number(c, &m.Failure.Column)
	number(c, &m.Failure.Call)
	number(c, &m.Failure.Exit)
	flag(c, &m.Spent)
}
