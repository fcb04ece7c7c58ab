package sandbox

import (
	"encoding/json"
	"time"

	"github.com/sandbox/sandbox/internal/host/redact"
)

// A Result is what a run produced. After an error it holds what happened until then.
type Result struct {
	// RunID is [RunInfo.ID], as in the audit trail.
	RunID string
	// Value is the script's value as JSON, or null if it gave none.
	Value json.RawMessage
	// Stdout and Stderr are what the script printed, which need not be UTF-8.
	Stdout, Stderr string
	// Attachments are the files that the script gave to attach, in order.
	Attachments []Attachment
	// Truncated reports that output was dropped for being beyond Limits.OutputSize, or
	// that the run ended before output or an attachment could be redacted.
	Truncated bool
	// Redactions is how many secrets and credentials were removed.
	Redactions int
	// Denials are the first 100 refused requests, whether or not the script caught them.
	Denials []Denial
	// Calls are the tool calls, in the script's order, and how each ended.
	Calls []ToolCall
	Usage Usage

	// These are for Restored.
	tokens     redact.Tokens
	outputSize int64
}

// A Denial is a request that the policy, a limit or Approve refused. It shows no
// host path and no resolved address.
type Denial struct {
	// Resource is "file", "network", "tool", "module" or "stdin".
	Resource string
	// Op is the file operation, the HTTP method, "call", "import" or "read".
	Op string
	// Target is the path as the script sees it, the URL without its query, or the
	// tool's name.
	Target string
	// Code and Reason are the code and the message of the error that was thrown.
	Code, Reason string
	// Limit is the field of Limits that was hit, if any, or of Admission for a call
	// that could not wait for approval.
	Limit string
}

// Decode unmarshals the script's value into v.
func (r *Result) Decode(v any) error { return json.Unmarshal(r.Value, v) }

// Usage is what a run used, as the host measured it.
type Usage struct {
	// Wall is the time that counts against Limits.Timeout.
	Wall time.Duration
	// CPU and PeakMemory are zero where the worker cannot be metered; see
	// [Protections]. PeakMemory is in bytes, on top of the idle worker.
	CPU        time.Duration
	PeakMemory int64
	// The counts leave out requests that were refused because a count was spent.
	FileOps, NetRequests, ToolCalls int
	// HostCPU is the time that the host worked for the run: checking, redacting,
	// tokenizing and searching. It leaves out tools, hooks and waiting. It is read
	// from the clock, so it is too high on a machine that is short of CPU.
	HostCPU time.Duration
}

// An Attachment is a file that a script gave to attach. A run may have 64, of
// Limits.DataSize in all. Each field is the script's choice.
type Attachment struct {
	// Name is at most 255 bytes of visible text, with no slash, backslash or colon, and
	// no leading dot. Two attachments may have the same one.
	Name string
	// MimeType is well formed, and may have parameters. It is not checked against Data.
	MimeType string
	// Data has had Redaction.Secrets removed, as Result.Value has.
	Data []byte
}
