// Package journal records a run, and answers a later attempt at it from the record. The host
// writes all of it. What the worker contributes is its tape, which the host does not read, and
// which can spoil only that run's replay.
package journal

import (
	"context"
	"encoding/json"
	"iter"
	"time"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/wire"
)

// Version is that of the entries' format, which docs/journal.md describes. It covers the
// payloads of package wire and the worker's tape too, since entries hold them.
const Version = 1

// A Store is a sandbox.Journal.
type Store interface {
	Read(context.Context) iter.Seq2[[]byte, error]
	Append(ctx context.Context, index int, entry []byte) error
}

// An Entry is all that has happened since the one before it.
type Entry struct {
	Index int   `json:"index"`
	Time  int64 `json:"time"` // in microseconds since 1970

	Start     *Start         `json:"start,omitempty"` // in the first entry, and no other
	Imports   []Import       `json:"imports,omitempty"`
	Tape      []byte         `json:"tape,omitempty"`
	Calls     []Call         `json:"calls,omitempty"`
	Begun     []int          `json:"begun,omitempty"`     // calls whose effect is about to start
	Suspended []int          `json:"suspended,omitempty"` // calls that have had none after all
	Replies   []Reply        `json:"replies,omitempty"`
	Tokens    []redact.Token `json:"tokens,omitempty"`
	Delivered *Delivered     `json:"delivered,omitempty"`
	Stop      string         `json:"stop,omitempty"` // the outcome of an attempt that ends here
	End       *End           `json:"end,omitempty"`
}

// Start is what the run began from.
type Start struct {
	Version int `json:"version"`
	Program
	ID        string        `json:"id"`
	Seed      []byte        `json:"seed"`
	Origin    int64         `json:"origin"` // as Entry.Time
	Dir       string        `json:"dir"`
	TempDir   string        `json:"tempDir,omitempty"`
	ClockStep time.Duration `json:"clockStep"`
}

// A Program is what every attempt must have in common.
type Program struct {
	Code      string   `json:"code,omitempty"` // which has compiled, so it is UTF-8
	Extension string   `json:"extension,omitempty"`
	Project   bool     `json:"project,omitempty"`
	Entry     string   `json:"entry,omitempty"`
	Export    string   `json:"export,omitempty"`
	Input     []byte   `json:"input,omitempty"`
	Args      [][]byte `json:"args,omitempty"`
	PII       bool     `json:"pii,omitempty"`
}

// An Import is a call for source, and the sum of its answer.
type Import struct {
	Service wire.Service `json:"service"`
	Args    []byte       `json:"args"`
	Sum     []byte       `json:"sum"`
}

// A Call is known by its sum. Op, Target and Input are for people, and are redacted.
type Call struct {
	ID      int          `json:"id"`
	Service wire.Service `json:"service"`
	Sum     []byte       `json:"sum"`
	Op      string       `json:"op,omitempty"`
	Target  string       `json:"target,omitempty"`
	Input   string       `json:"input,omitempty"` // the start of a tool's argument
	Handle  int          `json:"handle,omitempty"`
	Closes  bool         `json:"closes,omitempty"`
}

// A Reply is a broker.Answer.
type Reply struct {
	ID      int      `json:"id"`
	Code    string   `json:"code,omitempty"`
	Message string   `json:"message,omitempty"`
	Hint    string   `json:"hint,omitempty"`
	Denied  bool     `json:"denied,omitempty"`
	Limit   string   `json:"limit,omitempty"`
	Result  []byte   `json:"result,omitempty"`
	Body    []byte   `json:"body,omitempty"`
	Counts  [2]int64 `json:"counts,omitzero"`
	Saved   []byte   `json:"saved,omitempty"`
}

// Delivered counts what callers have been given, in all attempts: bytes of standard output and
// of standard error, and console records.
type Delivered [3]int

// The places in Delivered.
const (
	Stdout = iota
	Stderr
	Console
)

// End is the result of a run that has finished.
type End struct {
	Value       json.RawMessage `json:"value"`
	Stdout      []byte          `json:"stdout,omitempty"`
	Stderr      []byte          `json:"stderr,omitempty"`
	Attachments []Attachment    `json:"attachments,omitempty"`
	Truncated   bool            `json:"truncated,omitempty"`
	Redactions  int             `json:"redactions,omitempty"`
	FileOps     int             `json:"fileOps,omitempty"`
	NetRequests int             `json:"netRequests,omitempty"`
	ToolCalls   int             `json:"toolCalls,omitempty"`
	Calls       []ToolCall      `json:"calls,omitempty"`
	Denials     []Denial        `json:"denials,omitempty"`
	Error       *Failure        `json:"error,omitempty"`
}

// Attachment mirrors sandbox.Attachment.
type Attachment struct {
	Name     string `json:"name"`
	MimeType string `json:"mimeType"`
	Data     []byte `json:"data,omitempty"`
}

// ToolCall mirrors sandbox.ToolCall.
type ToolCall struct {
	Name  string          `json:"name"`
	Key   string          `json:"key"`
	Input json.RawMessage `json:"input,omitempty"`
	Err   *string         `json:"error,omitempty"`
}

// Denial mirrors sandbox.Denial.
type Denial struct {
	Resource string `json:"resource"`
	Op       string `json:"op"`
	Target   string `json:"target"`
	Code     string `json:"code"`
	Reason   string `json:"reason"`
	Limit    string `json:"limit,omitempty"`
}

// Failure mirrors sandbox.Error.
type Failure struct {
	Kind    string          `json:"kind"`
	Name    string          `json:"name,omitempty"`
	Message string          `json:"message,omitempty"`
	Hint    string          `json:"hint,omitempty"`
	Stack   string          `json:"stack,omitempty"`
	File    string          `json:"file,omitempty"`
	Line    int             `json:"line,omitempty"`
	Column  int             `json:"column,omitempty"`
	Code    string          `json:"code,omitempty"`
	Data    json.RawMessage `json:"data,omitempty"`
	Limit   string          `json:"limit,omitempty"`
	Exit    int             `json:"exit,omitempty"`
}
