package sandboxmcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin"
)

// The description is in the model's context on every turn, so each part is bounded.
const (
	maxInlineDeclarations = 4 << 10
	maxToolSummary        = 1400
	maxPackageList        = 1536
	maxDescribedList      = 400
	maxDescribedAdvice    = 2 << 10 // of all upstreams' instructions
)

const executeInput = `{"type": "object", "additionalProperties": false, "required": ["code"], "properties": {
	"code": {"type": "string", "description": "JavaScript or TypeScript."},
	"input": {"description": "Any JSON value. The script reads it as the global input."},
	"session": {"type": "string", "minLength": 1, "maxLength": 64, "description": "A name of your choice. Calls with the same one share top-level variables."},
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
	"effects": {"type": "array", "items": {"type": "object"}, "description": "If the script failed, its tool calls that may have changed something. Nothing is undone."},
	"attachments": {"type": "array", "items": {"type": "object"}},
	"session": {"type": "object", "description": "new: it started empty. ended: its variables are gone."},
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
// value of Env. Upstream text comes last, and only as quoted text or inside declarations.
func (s *Server) describe(set *tools.Set) string {
	l, cpu := s.limits, ""
	if l.CPUTime > 0 && l.CPUTime < l.Timeout {
		cpu = fmt.Sprintf(" (%v of CPU)", l.CPUTime)
	}
	lacks := "eval, npm or child process"
	if s.config.AllowEval {
		lacks = "npm or child process"
	}
	lines := []string{
		"Runs JavaScript or TypeScript in a sandbox. You get only its value and console output, so return or save all that was asked for. " +
			"Top-level await, return and import work; otherwise the value is the last expression. There is no " + lacks + ".",
		fmt.Sprintf("Nothing is kept between calls, unless they name the same session: then top-level variables and functions stay, and may be declared again. "+
			"A session ends after %v idle, or a timeout; session.new in the result says that it started empty.", s.sessions.idle),
		"attach(data, {name, mimeType}) sends a string or bytes with the result: PNG, JPEG, GIF and WebP as an image, all else as a file. " +
			"An image block that the script returns is shown too, but its base64 may fill the result, so prefer attach.",
		fmt.Sprintf("Limits: %v%s, %s of memory, %s of code, %s for one input, value or message. The result is cut to %s, so filter data in the script.",
			l.Timeout, cpu, plaintext.Size(l.Memory), plaintext.Size(l.CodeSize), plaintext.Size(l.DataSize), plaintext.Size(int64(s.maxResult))),
		s.describeFiles(), s.describeNetwork(),
	}
	builtIn := slices.DeleteFunc(builtin.Catalog().Modules(), func(name string) bool { return strings.Contains(name, "/") })
	lines = append(lines, "Node modules: "+strings.Join(builtIn, ", ")+".")
	if len(s.config.Modules) > 0 {
		lines = append(lines, "Other modules: "+describeKeys(s.config.Modules)+".")
	}
	if s.config.Packages != nil {
		lines = append(lines, "Installed packages, to import by name: "+describePackages(s.config.Packages)+". "+
			"They may be newer than you know, so prefer named imports. A large one takes seconds and much memory to load.")
		if !s.config.AllowEval {
			lines[len(lines)-1] += " Those that build code from strings, such as ajv, handlebars and ejs, throw."
		}
	}
	if len(s.config.Env) > 0 {
		lines = append(lines, "process.env has: "+describeKeys(s.config.Env)+".")
	}
	if s.config.Redaction.PII {
		lines = append(lines, "Personal data reaches the script as tokens such as [EMAIL_1], which tools accept in its place during that run.")
	}
	if asked := slices.DeleteFunc(set.Names(), func(name string) bool { return !s.ask.Match(name) }); len(asked) > 0 {
		lines = append(lines, "The user is asked before each call of these, which throws if not approved: "+
			listWithin(asked, maxDescribedList)+".")
	}
	if s.client != nil && len(set.Names()) > 0 {
		lines = append(lines, "An MCP tool gives its structured content, or else its text, parsed if it is JSON. "+
			"With a second argument {raw: true} it gives {content: [blocks], structuredContent}, with every image and resource_link. "+
			"Await each write: a server may lose parallel ones. A server has its own paths and network.")
	}
	lines = append(lines, s.describeTools(set))
	if s.client != nil && s.limits.ToolCalls > 0 {
		lines = append(lines, s.describeInstructions(s.client.instructions())...)
	}
	return strings.Join(lines, "\n")
}

// describeInstructions gives each upstream one quoted line. What the short ones leave of the budget goes to the others.
func (s *Server) describeInstructions(told map[string]string) (lines []string) {
	const leastText = 40
	names := slices.SortedFunc(maps.Keys(told), func(a, b string) int { return cmp.Or(len(told[a])-len(told[b]), cmp.Compare(a, b)) })
	left := maxDescribedAdvice
	for i, name := range names {
		head := "The server behind tools." + wire.ToolAlias(name) + " says: "
		room := max(left/(len(names)-i)-len(head), leastText)
		text, _ := s.secrets.Text(told[name]) // before a cut can split one
		quoted := strconv.Quote(text)
		for size := room; len(quoted) > room; size -= size/16 + 1 {
			quoted = strconv.Quote(plaintext.Clip(text, size) + "…")
		}
		if left -= len(head) + len(quoted); left < 0 {
			return append(lines, fmt.Sprintf("The instructions of %d more servers do not fit.", len(names)-i))
		}
		lines = append(lines, head+quoted)
	}
	return lines
}

func describePackages(packages fs.FS) string {
	names, _ := fs.Glob(packages, "[^.@]*") // only a bad pattern is an error
	scoped, _ := fs.Glob(packages, "@*/*")
	return cmp.Or(listWithin(append(names, scoped...), maxPackageList), "none")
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
	return fmt.Sprintf("Files, through node:fs, %d operations a run: %s. The first is the working directory. Stream a file that is over %s, as in "+
		"`for await (const chunk of fs.createReadStream(path).pipe(zlib.createGunzip()))`.",
		s.limits.FileOps, listWithin(mounts, maxDescribedList), plaintext.Size(s.limits.DataSize))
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
