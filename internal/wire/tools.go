package wire

import "strings"

// Bounds on what a ToolRequest and a ToolList hold.
const (
	MaxTools = 4096
	// MaxToolName is the most bytes in a tool's name.
	MaxToolName = 128
	// MaxToolText is the most bytes in ToolRequest.Text.
	MaxToolText = 256
	// MaxToolKeywords is the most lines in the Text of DiscoverTools.
	MaxToolKeywords = 16
)

// ToolOp says what a ToolRequest asks for.
type ToolOp int

// The values of ToolOp.
const (
	// CallTool has the argument as the call's Body, which is empty if none was
	// given, and the tool's JSON as the reply's.
	CallTool ToolOp = iota + 1
	// CallToolOversized is a CallTool whose argument, over Job.DataSize, was not sent.
	CallToolOversized
	ListTools     // the reply's Result is a ToolList
	SearchTools   // the reply's Body is JSON
	DescribeTool  // likewise
	DiscoverTools // likewise; Text has a keyword on each line
	CallToolRaw   // a CallTool that wants an MCP tool's content blocks
)

// ToolRequest is the Args of a call for Tools.
type ToolRequest struct {
	Op   ToolOp
	Text string // a tool's name, or a query
}

func (m *ToolRequest) fields(c *codec) {
	number(c, &m.Op)
	text(c, &m.Text)
}

// ToolList is the tools that a run may call.
type ToolList struct{ Names []string }

func (m *ToolList) fields(c *codec) { list(c, &m.Names, MaxTools, text[string]) }

// ToolAlias returns the spelling of a tool's name that needs no brackets.
func ToolAlias(name string) string { return strings.ReplaceAll(name, "-", "_") }

// ReservedToolName reports whether the language gives a meaning to a property of
// this name, so that it cannot be one of the dotted parts of a tool's name.
func ReservedToolName(part string) bool {
	switch part {
	case "__proto__", "constructor", "prototype", "then", "toJSON", "toString", "toLocaleString", "valueOf",
		"hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable",
		"__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__":
		return true
	}
	return false
}
