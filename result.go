package sandbox

import (
	"encoding/json"
	"time"

	"github.com/sandbox/sandbox/internal/host/redact"
)

// A Result is what a run produced. After an error it holds what happened until then.
type Result struct {
	// Value is the script's value as JSON, or null if it gave none.
	Value json.RawMessage
	// Stdout and Stderr are what the script printed.
	Stdout, Stderr string
	// Truncated reports that output beyond Limits.OutputSize was dropped.
	Truncated bool
	// Redactions is how many secrets and credentials were removed.
	Redactions int
	// Denials are the first 100 refused requests, whether or not the script caught them.
	Denials []Denial
	// Calls are the tool calls, in the script's order, and how each ended.
	Calls []ToolCall
	Usage Usage

	vault *redact.Vault // nil without Redaction.PII
}

// A Denial is a request that the policy, a limit or Approve refused. It shows no
// host path and no resolved address.
type Denial struct {
	// Resource is "file", "network" or "tool".
	Resource string
	// Op is the file operation, the HTTP method, or "call".
	Op string
	// Target is the path as the script sees it, the URL without its query, or the
	// tool's name.
	Target string
	// Code and Reason are the code and the message of the error that was thrown.
	Code, Reason string
	// Limit is the field of Limits that was hit, if any.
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
}
