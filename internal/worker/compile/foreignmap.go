package compile

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"
)

// MapURL gives the address in the sourceMappingURL comment on a file's last line, or "".
func MapURL(source string) string {
	source = strings.TrimRight(source, " \t\r\n")
	url, ok := strings.CutPrefix(source[strings.LastIndexAny(source, "\r\n")+1:], "//# sourceMappingURL=")
	if !ok {
		return ""
	}
	return url
}

// A SourceMap is one that came with a file, from whatever built it.
type SourceMap struct {
	sources []string
	marks   []mark
}

// A mark says where a line of the built file comes from, from one column on. It counts from 0.
type mark struct {
	line, column                 int
	source, fromLine, fromColumn int
}

func (m mark) compare(n mark) int { return cmp.Or(m.line-n.line, m.column-n.column) }

// ParseSourceMap reads version 3, without sections. Any other text maps nothing. dir is
// where the map is.
func ParseSourceMap(text, dir string) *SourceMap {
	var fields struct {
		SourceRoot, Mappings string
		Sources              []string
	}
	m := new(SourceMap)
	if json.Unmarshal([]byte(text), &fields) != nil {
		return m
	}
	for _, source := range fields.Sources {
		if fields.SourceRoot != "" {
			source = strings.TrimSuffix(fields.SourceRoot, "/") + "/" + source
		}
		if !path.IsAbs(source) && !strings.Contains(source, "://") {
			source = path.Join(dir, source)
		}
		m.sources = append(m.sources, source)
	}
	var at mark
	for row := range strings.SplitSeq(fields.Mappings, ";") {
		for encoded := range strings.SplitSeq(row, ",") {
			deltas, n := decodeVLQ(encoded)
			at = mark{at.line, at.column + deltas[0], at.source + deltas[1], at.fromLine + deltas[2], at.fromColumn + deltas[3]}
			if n == len(deltas) {
				m.marks = append(m.marks, at)
			} else if n > 0 {
				m.marks = append(m.marks, mark{line: at.line, column: at.column, source: -1})
			}
		}
		at.line, at.column = at.line+1, 0
	}
	slices.SortStableFunc(m.marks, mark.compare)
	return m
}

// Origin gives where a place in the built file comes from, or "" for source. It counts from 1.
func (m *SourceMap) Origin(line, column int) (source string, fromLine, fromColumn int) {
	i, exact := slices.BinarySearchFunc(m.marks, mark{line: line - 1, column: column - 1}, mark.compare)
	if !exact {
		i--
	}
	if i < 0 {
		return "", 0, 0
	}
	at := m.marks[i]
	if at.line != line-1 || at.source < 0 || at.source >= len(m.sources) || at.fromLine < 0 || at.fromColumn < 0 {
		return "", 0, 0
	}
	return m.sources[at.source], at.fromLine + 1, at.fromColumn + 1
}
