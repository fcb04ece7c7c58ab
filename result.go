package sandbox

import (
	"encoding/json"
	"time"
)

// A Result is what a run produced. After an error it holds what happened until then.
type Result struct {
	// Value is the script's value as JSON, or null if it gave none.
	Value json.RawMessage
	// Stdout and Stderr are what the script printed.
	Stdout, Stderr string
	// Truncated reports that output beyond Limits.OutputSize was dropped.
	Truncated bool
	Usage     Usage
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
