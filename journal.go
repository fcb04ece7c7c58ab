package sandbox

import (
	"context"
	"iter"

	"github.com/sandbox/sandbox/internal/host/journal"
)

// A Journal stores one run's entries, which are opaque to it and as sensitive as the run's
// data. The library calls it from one goroutine at a time. See docs/journal.md.
type Journal interface {
	// Read gives the entries in order, and none if the run is new.
	Read(context.Context) iter.Seq2[[]byte, error]
	// Append returns once the entry is durable. It fails unless index is the number of entries so far,
	// so that of two hosts that resume one run, only one goes on. It may keep entry.
	Append(ctx context.Context, index int, entry []byte) error
}

// FileJournal returns the Journal in a file, which is made on the first Append, for its owner
// alone. Each entry is synced, and several processes may use the file at once. A last entry
// that a crash has torn is dropped. Other damage is an [ErrJournal], and is left as it is.
func FileJournal(path string) Journal { return &journal.File{Path: path} }

// WithJournal makes the run durable. An empty journal starts it, and an unfinished one resumes
// it: the script runs again, and the calls that had finished are answered from the record. A
// finished journal gives its result, and nothing runs. The code, the input and the arguments
// must be the same each time, or the run fails with [ErrDiverged].
//
// It is for [Sandbox.Run], [Program.Run], [Sandbox.RunProject] and [Plugin.Call], which then
// has an instance of its own.
func WithJournal(j Journal) RunOption { return withJournal(j, false) }

// WithReplay runs the script against the record in j alone. It reaches no tool, host or file,
// waits for no timer, and appends nothing. The code may differ, as by added logging, as long as
// it makes the same calls. The input and the arguments are the record's, unless they are given.
func WithReplay(j Journal) RunOption { return withJournal(j, true) }

func withJournal(j Journal, replay bool) RunOption {
	return func(o *options) {
		if j == nil || o.journal != nil {
			o.problems.addf("WithJournal and WithReplay need a Journal, and a run can have only one")
		}
		o.journal, o.replay = j, replay
	}
}

func misplacedJournal() *Error {
	return &Error{Kind: ErrConfig, Message: "a journal is for one run or one call; a Session or Load cannot have one"}
}
