// Package tools is the host's side of Config.Tools: the checked set, its search
// and declarations, and the service through which a run calls it.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/sandbox/sandbox/internal/host/tools/schema"
	"github.com/sandbox/sandbox/internal/wire"
)

// MaxDescription is the most bytes in a tool's description.
const MaxDescription = 64 << 10

// A Definition is a tool as the user gave it.
type Definition struct {
	Name, Description         string
	InputSchema, OutputSchema json.RawMessage
	ReadOnly, Idempotent      bool
	Call                      func(context.Context, json.RawMessage) (json.RawMessage, error)
	// Typed says that Call decodes into Go types, which insist on their formats.
	Typed bool
}

type tool struct {
	name, description           string
	readOnly, idempotent, typed bool
	call                        func(context.Context, json.RawMessage) (json.RawMessage, error)
	input, output               *schema.Schema // nil allows anything
	id                          int32          // its place among the Config's tools
}

// A Set is checked tools. It never changes, and its zero value is empty.
type Set struct {
	tools   []*tool
	byAlias map[string]*tool
	index   func() *index // nil only if there are no tools

	mcpIndexed sync.Once
	byMCPName  map[string]*tool
}

// Compile checks definitions. It tells problemf of each fault, and leaves that tool out.
func Compile(definitions []Definition, problemf func(format string, args ...any)) *Set {
	s := &Set{byAlias: make(map[string]*tool, len(definitions))}
	if len(definitions) > wire.MaxTools {
		problemf("Tools has %d tools; the most is %d", len(definitions), wire.MaxTools)
		return s
	}
	s.index = sync.OnceValue(func() *index { return newIndex(s.tools) })
	claims := make(claims, len(definitions))
	for i, d := range definitions {
		sound := true
		check := func(field string, err error) {
			if err != nil {
				sound = false
				problemf("Tools[%d] (%.80q): %s: %v", i, d.Name, field, err)
			}
		}
		compile := func(field string, text []byte) *schema.Schema {
			if len(text) == 0 {
				return nil
			}
			compiled, err := schema.Compile(text)
			check(field, err)
			return compiled
		}
		if schema.TooLarge(d.OutputSchema) {
			d.OutputSchema = nil // it only describes the reply
		}
		check("Name", claims.claim(d.Name))
		if d.Call == nil {
			check("Call", errors.New("it is nil"))
		}
		if len(d.Description) > MaxDescription {
			check("Description", fmt.Errorf("it has %d bytes; the most is %d", len(d.Description), MaxDescription))
		}
		t := &tool{
			name: d.Name, description: d.Description, readOnly: d.ReadOnly, idempotent: d.Idempotent, typed: d.Typed, call: d.Call, id: int32(len(s.tools)),
			input: compile("InputSchema", d.InputSchema), output: compile("OutputSchema", d.OutputSchema),
		}
		if sound {
			s.add(t)
		}
	}
	return s
}

func (s *Set) add(t *tool) { s.tools, s.byAlias[wire.ToolAlias(t.name)] = append(s.tools, t), t }

// claims maps the alias of each tool and namespace to the first name that needed it.
type claims map[string]string

func (c claims) claim(name string) error {
	if len(name) > wire.MaxToolName {
		return fmt.Errorf("it has %d bytes; the most is %d", len(name), wire.MaxToolName)
	}
	alias, end := wire.ToolAlias(name), -1
	for part := range strings.SplitSeq(alias, ".") {
		end += 1 + len(part)
		switch other, taken := c[alias[:end]]; {
		case part == "" || !schema.IsIdentifier("_"+part):
			return errors.New("it must be ASCII letters, digits, _, $ and -, in parts joined by dots")
		case wire.ReservedToolName(part):
			return fmt.Errorf("%q has a meaning of its own in JavaScript", part)
		case !taken:
			c[alias[:end]] = name
		case end == len(name) || end == len(other) || other[:end] != name[:end]:
			return fmt.Errorf("it collides with %q", other)
		}
	}
	return nil
}

func (s *Set) find(name string) *tool {
	if t := s.byAlias[wire.ToolAlias(name)]; t != nil {
		return t
	}
	return s.findMCP(name)
}

// Has reports whether s has a tool of that name, in any spelling.
func (s *Set) Has(name string) bool { return s.find(name) != nil }

// Names lists the tools, in the order in which they were defined.
func (s *Set) Names() []string {
	names := make([]string, len(s.tools))
	for i, t := range s.tools {
		names[i] = t.name
	}
	return names
}

// Subset returns those of the named tools that s has.
func (s *Set) Subset(names []string) *Set {
	wanted := make(map[*tool]bool, len(names))
	for _, name := range names {
		wanted[s.find(name)] = true
	}
	subset := &Set{byAlias: make(map[string]*tool, len(names)), index: s.index}
	for _, t := range s.tools {
		if wanted[t] {
			subset.add(t)
		}
	}
	return subset
}

// Declarations returns TypeScript declarations of the global tools.
func (s *Set) Declarations() string {
	var d declarer
	d.text.WriteString("declare const tools: {\n")
	d.members(s.tools, 0, "  ")
	d.text.WriteString("};\n")
	return d.text.String() + d.types.Namespace()
}

type declarer struct {
	text  strings.Builder
	types schema.Types
}

// members declares tools, whose names share their first offset bytes.
func (d *declarer) members(tools []*tool, offset int, indent string) {
	var parts []string
	groups := map[string][]*tool{}
	for _, t := range tools {
		part, _, _ := strings.Cut(t.name[offset:], ".")
		if groups[part] == nil {
			parts = append(parts, part)
		}
		groups[part] = append(groups[part], t)
	}
	for _, part := range parts {
		t, end, alias := groups[part][0], offset+len(part), wire.ToolAlias(part)
		if end == len(t.name) {
			parameter := "input"
			if t.input.Optional() {
				parameter += "?"
			}
			fmt.Fprintf(&d.text, "%s%s%s(%s: %s): Promise<%s>;\n", schema.Comment(t.description, indent), indent,
				schema.Key(alias), parameter, d.types.Of(t.input, indent), d.types.Of(t.output, indent))
		} else {
			d.text.WriteString(indent + schema.Key(alias) + ": {\n")
			d.members(groups[part], end+1, indent+"  ")
			d.text.WriteString(indent + "};\n")
		}
		if alias != part {
			fmt.Fprintf(&d.text, "%s%q: %s;\n", indent, part, typeQuery(wire.ToolAlias(t.name[:end])))
		}
	}
}

func typeQuery(path string) string {
	parts := strings.Split(path, ".")
	if slices.ContainsFunc(parts, func(part string) bool { return !schema.IsIdentifier(part) }) {
		return `(typeof tools)["` + strings.Join(parts, `"]["`) + `"]`
	}
	return "typeof tools." + path
}
