package sandboxmcp

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
)

// A runReport is the result of execute. Its keys are part of the API.
type runReport struct {
	Error        *runFailure     `json:"error,omitempty"`
	Value        json.RawMessage `json:"value,omitempty"`
	ValuePreview string          `json:"value_preview,omitempty"`
	Stdout       string          `json:"stdout,omitempty"`
	Stderr       string          `json:"stderr,omitempty"`
	Denials      []runDenial     `json:"denials,omitempty"`
	Effects      []runEffect     `json:"effects,omitempty"`
	Attachments  []runAttachment `json:"attachments,omitempty"`
	Session      *runSession     `json:"session,omitempty"`
	Cut          []string        `json:"cut,omitempty"`
	Usage        runUsage        `json:"usage"`

	attached []sandbox.Attachment
}

type runDenial struct {
	Resource string `json:"resource"`
	Op       string `json:"op"`
	Target   string `json:"target"`
	Code     string `json:"code"`
	Reason   string `json:"reason"`
}

type runUsage struct {
	WallMS      int64 `json:"wall_ms"`
	CPUMS       int64 `json:"cpu_ms"`
	PeakMemory  int64 `json:"peak_memory"`
	FileOps     int   `json:"file_ops"`
	NetRequests int   `json:"net_requests"`
	ToolCalls   int   `json:"tool_calls"`
}

// newRunReport puts what earlier attempts did before res.
func newRunReport(res *sandbox.Result, earlier runReport) runReport {
	u := res.Usage
	r := runReport{
		Value: res.Value, Stdout: earlier.Stdout + res.Stdout, Stderr: earlier.Stderr + res.Stderr,
		Denials: earlier.Denials, Cut: earlier.Cut, attached: res.Attachments,
		Usage: runUsage{u.Wall.Milliseconds(), u.CPU.Milliseconds(), u.PeakMemory, u.FileOps, u.NetRequests, u.ToolCalls},
	}
	for _, d := range res.Denials {
		if denial := (runDenial{d.Resource, d.Op, d.Target, d.Code, d.Reason}); !slices.Contains(r.Denials, denial) {
			r.Denials = append(r.Denials, denial)
		}
	}
	for _, a := range res.Attachments {
		r.Attachments = append(r.Attachments, runAttachment{a.Name, a.MimeType, len(a.Data)})
	}
	if res.Truncated {
		r.Cut = append(r.Cut, "output: the script printed more than the server keeps, and the end was dropped")
	}
	return r
}

// result gives the same JSON as structured content and as text, since some
// clients show a model only one of them. Images and attachments follow it.
func (r runReport) result(limit int) (*mcp.CallToolResult, error) {
	var images []mcp.Content
	images, r.Value = returnedImages(r.Value, limit)
	text, err := r.fit(limit)
	if err != nil {
		return nil, err
	}
	return &mcp.CallToolResult{
		Content:           slices.Concat([]mcp.Content{&mcp.TextContent{Text: string(text)}}, attachmentBlocks(r.attached, limit-len(text)), images),
		StructuredContent: json.RawMessage(text), IsError: r.Error != nil,
	}, nil
}

const leastShare = 256

// fit encodes r in at most limit bytes. All parts get the same share, the largest
// that fits, so the longest are cut first. The value is spared while the others
// can have leastShare.
func (r runReport) fit(limit int) ([]byte, error) {
	if len(r.Value)+len(r.Stdout)+len(r.Stderr) <= limit {
		if text, err := schema.Marshal(r); err != nil || len(text) <= limit {
			return text, err
		}
	}
	keepValue := len(r.Value) <= limit
	if keepValue {
		text, err := schema.Marshal(r.cutTo(leastShare, true))
		keepValue = err == nil && len(text) <= limit
	}
	best, err := schema.Marshal(r.cutTo(0, keepValue && len(r.Value) < leastShare)) // fits in leastMaxResult
	for low, high := 1, limit; low <= high && err == nil; {
		share := low + (high-low)/2
		var text []byte
		if text, err = schema.Marshal(r.cutTo(share, keepValue)); len(text) <= limit {
			best, low = text, share+1
		} else {
			high = share - 1
		}
	}
	return best, err
}

// cutTo returns a copy in which each part has about share bytes, and Cut says
// what is missing.
func (r runReport) cutTo(share int, keepValue bool) runReport {
	r.Cut = slices.Clone(r.Cut)
	if share < leastShare && len(r.Cut) > 1 { // each earlier attempt may have added some
		r.Cut = []string{"output, denials and effects: some were dropped"}
	}
	text := func(name string, field *string) {
		if len(*field) > share {
			r.Cut = append(r.Cut, fmt.Sprintf("%s: kept %d of %d bytes", name, share, len(*field)))
			*field = keepEnds(*field, share)
		}
	}
	// Part of a value would pass for the whole, so it moves to another key.
	if !keepValue && len(r.Value) > share {
		r.Cut = append(r.Cut, fmt.Sprintf("value: its %d bytes do not fit; return less, or a page at a time", len(r.Value)))
		r.Value, r.ValuePreview = nil, keepEnds(r.Value, share)
	}
	text("stdout", &r.Stdout)
	text("stderr", &r.Stderr)
	r.Denials = keepFirst(&r, "denials", r.Denials, share, func(d runDenial) int { return len(d.Op) + len(d.Target) + len(d.Code) + len(d.Reason) })
	r.Effects = keepFirst(&r, "effects", r.Effects, share, func(e runEffect) int { return len(e.Tool) + len(e.Input) })
	r.Attachments = keepFirst(&r, "attachments (all are sent)", r.Attachments, share, func(a runAttachment) int { return len(a.Name) + len(a.MimeType) })
	if r.Error != nil {
		e := *r.Error
		r.Error = &e
		text("error.name", &e.Name)
		text("error.message", &e.Message)
		text("error.file", &e.File)
		text("error.source", &e.Source)
		text("error.hint", &e.Hint)
		text("error.stack", &e.Stack)
		e.Findings = keepFirst(&r, "error.findings", e.Findings, share, func(f runFinding) int { return len(f.Message) + len(f.Hint) })
	}
	return r
}

func keepFirst[T any](r *runReport, name string, list []T, share int, size func(T) int) []T {
	const keys = 64
	for i, item := range list {
		if share -= keys + size(item); share < 0 {
			r.Cut = append(r.Cut, fmt.Sprintf("%s: kept the first %d of %d", name, i, len(list)))
			return list[:i]
		}
	}
	return list
}

// keepEnds keeps n bytes of text, which is longer: a log's end matters as well as its start.
func keepEnds[T ~string | ~[]byte](text T, n int) string {
	head, tail := text[:n-n/3], text[len(text)-n/3:]
	return strings.ToValidUTF8(string(head)+"[… cut …]"+string(tail), "\uFFFD")
}
