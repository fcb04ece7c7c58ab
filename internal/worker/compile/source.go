package compile

import (
	"strings"
	"sync"
)

// A source is what the caller wrote, less any byte order mark.
type source struct {
	all   string
	body  text // the code: no Markdown fence and no #! line
	lines func() *lineIndex
}

func newSource(all string) *source {
	all = strings.TrimPrefix(all, "\uFEFF")
	from, to := unfence(all)
	if rest := strings.TrimLeft(all[from:to], " \t\r\n"); strings.HasPrefix(rest, "#!") {
		from = to
		if n := strings.IndexAny(rest, lineBreaks); n >= 0 {
			from = to - len(rest) + n
		}
	}
	return &source{
		all: all,
		body: text{all[from:to], func(offset int) int {
			if offset < 0 || offset > to-from {
				return nowhere
			}
			return from + offset
		}},
		lines: sync.OnceValue(func() *lineIndex { return indexLines(all) }),
	}
}

// position gives the caller's line and column for an offset in t, or 0, 0.
func (s *source) position(t text, offset int) (line, column int) {
	if offset = t.origin(offset); offset == nowhere {
		return 0, 0
	}
	return s.lines().position(offset)
}

// unfence gives the bounds of what a Markdown fence around s holds, or of all of s.
func unfence(s string) (from, to int) {
	const blank = " \t\r\n"
	end := len(strings.TrimRight(s, blank))
	block := strings.TrimLeft(s[:end], blank)
	if !strings.HasPrefix(block, "```") && !strings.HasPrefix(block, "~~~") {
		return 0, len(s)
	}
	first, last := strings.IndexAny(block, "\r\n"), strings.LastIndexAny(block, "\r\n")
	if first < 0 {
		return 0, len(s)
	}
	mark := block[:1]
	tag := strings.TrimLeft(block[:first], mark)
	closing := strings.TrimLeft(block[last:], blank)
	if strings.Contains(tag, "`") || len(closing) < first-len(tag) || strings.Trim(closing, mark) != "" {
		return 0, len(s)
	}
	start := end - len(block)
	return start + first, start + last
}
