package sandboxmcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin"
)

// The description is in the model's context on every turn, so each part is bounded.
const (
	maxInlineDeclarations = 4 << 10
	maxToolSummary        = 1536
	maxDescribedList      = 400
)

const executeInput = `{"type": "object", "additionalProperties": false, "required": ["code"], "properties": {
	"code": {"type": "string", "description": "JavaScript or TypeScript."},
	"input": {"description": "Any JSON value. The script reads it as the global input."},
	"timeout_ms": {"type": "integer", "minimum": 1, "maximum": %d, "description": "A shorter time limit for this run."},
	"tools": {"type": "array", "items": {"type": "string"},
		"description": "Full names of the only tools that this run may call. Omit it for all; [] grants none."}}}`

const executeOutput = `{"type": "object", "required": ["usage"], "properties": {
	"error": {"type": "object", "required": ["kind", "message"], "properties": {"kind": {"type": "string"}, "message": {"type": "string"}}},
	"value": {"description": "What the script returned."},
	"value_preview": {"type": "string", "description": "In place of a value that is too large, the ends of its JSON text."},
	"stdout": {"type": "string"},
	"stderr": {"type": "string"},
	"denials": {"type": "array", "items": {"type": "object"}},
	"cut": {"type": "array", "items": {"type": "string"}, "description": "What was left out of this result."},
	"usage": {"type": "object"}}}`

func (s *Server) executeTool(set *tools.Set) *mcp.Tool {
	description, _ := s.secrets.Text(s.describe(set))
	return &mcp.Tool{
		Name: "execute", Description: description,
		InputSchema:  json.RawMessage(fmt.Sprintf(executeInput, s.limits.Timeout.Milliseconds())),
		OutputSchema: json.RawMessage(executeOutput),
	}
}

// describedLimits fills in the defaults of the limits that a model is told of.
func describedLimits(l sandbox.Limits) sandbox.Limits {
	d := sandbox.Default().Limits
	l.Timeout, l.Memory, l.ToolCalls = cmp.Or(l.Timeout, d.Timeout), cmp.Or(l.Memory, d.Memory), cmp.Or(l.ToolCalls, d.ToolCalls)
	l.CodeSize, l.DataSize = cmp.Or(l.CodeSize, d.CodeSize), cmp.Or(l.DataSize, d.DataSize)
	return l
}

// describe tells a model what a script may do. It shows no host path, header or
// value of Env. Upstream text comes last, and only inside declarations.
func (s *Server) describe(set *tools.Set) string {
	l, cpu := s.limits, ""
	if l.CPUTime > 0 && l.CPUTime < l.Timeout {
		cpu = fmt.Sprintf(" (%v of CPU)", l.CPUTime)
	}
	lines := []string{
		"Runs JavaScript or TypeScript in a sandbox, and returns its value and console output. Top-level await, return and import work; " +
			"without a return, the value is the last expression. Nothing is kept between calls. There is no eval, npm or child process.",
		fmt.Sprintf("Limits: %v%s, %s of memory, %s of code, %s for one input, value or message. The result is cut to %s, so filter data in the script.",
			l.Timeout, cpu, describeSize(l.Memory), describeSize(l.CodeSize), describeSize(l.DataSize), describeSize(int64(s.maxResult))),
		s.describeFiles(), s.describeNetwork(),
	}
	builtIn := slices.DeleteFunc(builtin.Catalog().Modules(), func(name string) bool { return strings.Contains(name, "/") })
	lines = append(lines, "Node modules: "+strings.Join(builtIn, ", ")+".")
	if len(s.config.Modules) > 0 {
		lines = append(lines, "Other modules: "+describeKeys(s.config.Modules)+".")
	}
	if len(s.config.Env) > 0 {
		lines = append(lines, "process.env has: "+describeKeys(s.config.Env)+".")
	}
	if s.config.Redaction.PII {
		lines = append(lines, "Personal data reaches the script as tokens such as [EMAIL_1], which tools accept in its place during that run.")
	}
	return strings.Join(append(lines, s.describeTools(set)), "\n")
}

func (s *Server) describeFiles() string {
	if len(s.config.FS.Mounts) == 0 || s.limits.FileOps <= 0 {
		return "Files: none."
	}
	var mounts []string
	for _, m := range s.config.FS.Mounts {
		access := "read-only"
		if m.Scratch {
			access = "writable, empty in each run"
		} else if m.Writable {
			access = "writable"
		}
		mounts = append(mounts, fmt.Sprintf("%q (%s)", m.Path, access))
	}
	return fmt.Sprintf("Files, through node:fs, %d operations a run: %s. The first is the working directory.",
		s.limits.FileOps, listWithin(mounts, maxDescribedList))
}

func (s *Server) describeNetwork() string {
	net := s.config.Net
	if len(net.Allow) == 0 || s.limits.NetRequests <= 0 {
		return "Network: none."
	}
	how := "https"
	if net.AllowHTTP {
		how = "http or https"
	}
	if net.Methods != nil {
		how += ", only " + listWithin(net.Methods, maxDescribedList)
	}
	return fmt.Sprintf("Network, through fetch (%s), %d requests a run: %s.", how, s.limits.NetRequests, listWithin(net.Allow, maxDescribedList))
}

func (s *Server) describeTools(set *tools.Set) string {
	names := set.Names()
	if len(names) == 0 || s.limits.ToolCalls <= 0 {
		return "Tools: none."
	}
	text := fmt.Sprintf("Tools, %d calls a run: chain them in one script, as in `await tools.%s({…})`. A tool returns plain data, or throws.",
		s.limits.ToolCalls, wire.ToolAlias(names[0]))
	if declarations := set.Declarations(); len(declarations) <= maxInlineDeclarations {
		return text + " The comments below are the tools' own text.\n" + declarations
	}
	return text + " Call search_tools for their declarations first.\n" + strings.Join(summarizeTools(names, maxToolSummary), "\n")
}

// summarizeTools returns a line for each server, in about limit bytes.
func summarizeTools(names []string, limit int) []string {
	var servers []string
	members := map[string][]string{}
	for _, name := range names {
		prefix := name[:strings.IndexByte(name, '.')+1]
		if members[prefix] == nil {
			servers = append(servers, prefix)
		}
		members[prefix] = append(members[prefix], name[len(prefix):])
	}
	var lines []string
	for i, prefix := range servers {
		line := fmt.Sprintf("tools.%s* (%d)", prefix, len(members[prefix]))
		if share := limit/(len(servers)-i) - len(line) - len(": , and 9999 more"); share >= len(members[prefix][0]) {
			line += ": " + listWithin(members[prefix], share)
		}
		if limit -= len(line) + 1; limit < 0 {
			return append(lines, fmt.Sprintf("and %d more servers", len(servers)-i))
		}
		lines = append(lines, line)
	}
	return lines
}

// listWithin joins as many items as fit in limit bytes, and counts the rest.
func listWithin(items []string, limit int) string {
	for i, item := range items {
		if limit -= len(item); limit < 0 {
			if i == 0 {
				return strconv.Itoa(len(items)) + " not listed"
			}
			return fmt.Sprintf("%s, and %d more", strings.Join(items[:i], ", "), len(items)-i)
		}
		limit -= len(", ")
	}
	return strings.Join(items, ", ")
}

func describeKeys(m map[string]string) string {
	return listWithin(slices.Sorted(maps.Keys(m)), maxDescribedList)
}

func describeSize(n int64) string {
	switch {
	case n%(1<<20) == 0:
		return fmt.Sprintf("%d MiB", n>>20)
	case n%(1<<10) == 0:
		return fmt.Sprintf("%d KiB", n>>10)
	}
	return fmt.Sprintf("%d bytes", n)
}
