package tools

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
	"github.com/sandbox/sandbox/internal/wire"
)

// Other code executors spell the tool "server.tool" as "mcp__server__tool".
const mcpPrefix = "mcp__"

// NamePart maps a name from elsewhere to one of the dotted parts of a tool's name.
func NamePart(name string) string {
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '$' || r == '-' {
			return r
		}
		return '_'
	}, name)
	if wire.ReservedToolName(wire.ToolAlias(name)) {
		name += "_"
	}
	return name
}

func mcpName(name string) string {
	if server, tool, ok := strings.Cut(name, "."); ok {
		return mcpPrefix + server + "__" + tool
	}
	return name
}

// findMCP finds a tool by its MCP name, before or after NamePart. A name that
// two tools could have finds neither.
func (s *Set) findMCP(name string) *tool {
	if !strings.HasPrefix(name, mcpPrefix) {
		return nil
	}
	key := func(name string) string { return wire.ToolAlias(NamePart(name)) }
	s.mcpIndexed.Do(func() {
		s.byMCPName = make(map[string]*tool, len(s.tools))
		for _, t := range s.tools {
			names := []string{t.name}
			if stem, ok := strings.CutSuffix(t.name, "_"); ok && wire.ReservedToolName(stem[strings.LastIndex(stem, ".")+1:]) {
				names = append(names, stem)
			}
			for _, name := range names {
				k := key(mcpName(name))
				if _, taken := s.byMCPName[k]; taken {
					s.byMCPName[k] = nil
				} else {
					s.byMCPName[k] = t
				}
			}
		}
	})
	return s.byMCPName[key(name)]
}

// A discovery is an item of what discoverMCPTools returns.
type discovery struct {
	Match
	Parameters   json.RawMessage `json:"parameters"`
	OutputSchema json.RawMessage `json:"outputSchema,omitempty"`
}

// discover lists, as JSON, the tools whose name or description holds any line of
// keywords, or all if there are none. It gives up once it is over limit bytes, or
// shift is stopped.
func (s *Set) discover(shift *share.Shift, keywords string, limit int64) (list []byte, ok bool) {
	terms := strings.Split(strings.ToLower(keywords), "\n")
	terms = terms[:min(len(terms), wire.MaxToolKeywords)]
	list = []byte("[")
	for _, t := range s.tools {
		d := discovery{Match{mcpName(t.name), t.description}, t.input.JSON(), t.output.JSON()}
		text := s.index().lower[t.id]
		if !shift.Spend(len(text) * len(terms)) {
			return nil, false
		}
		if !slices.ContainsFunc(terms, func(term string) bool { return strings.Contains(text, term) }) {
			continue
		}
		if s.find(d.Name) != t {
			d.Name = t.name
		}
		if d.Parameters == nil {
			d.Parameters = json.RawMessage("{}")
		}
		if len(list) > 1 {
			list = append(list, ',')
		}
		item, _ := schema.Marshal(d) // strings and checked schemas always have a JSON form
		if list = append(list, item...); int64(len(list)) >= limit || !shift.Spend(len(item)) {
			return nil, false
		}
	}
	return append(list, ']'), true
}
