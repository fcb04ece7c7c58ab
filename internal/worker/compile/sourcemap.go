package compile

import (
	"encoding/json"
	"sort"
	"strings"
	"sync"
)

// A segment says that the output from one offset on comes from the input at another.
type segment struct {
	output, input int
	lineEnd       int // a segment says nothing of later lines
}

// mappedText gives esbuild's output for input. The source map is not decoded
// until a position is asked for.
func mappedText(code string, sourceMap []byte, input text) text {
	segments := sync.OnceValue(func() []segment { return decodeSegments(sourceMap, code, input.code) })
	return text{code, func(offset int) int {
		list := segments()
		i := sort.Search(len(list), func(i int) bool { return list[i].output > offset }) - 1
		if i < 0 || offset >= list[i].lineEnd {
			return nowhere
		}
		// Segments mark only the starts of nodes. Where esbuild copied what
		// follows, the position is as exact as it is without esbuild.
		s := list[i]
		if offset < len(code) && strings.HasPrefix(input.code[s.input:], code[s.output:offset+1]) {
			return input.origin(s.input + offset - s.output)
		}
		return input.origin(s.input)
	}}
}

func decodeSegments(sourceMap []byte, output, input string) []segment {
	var m struct {
		Mappings string `json:"mappings"`
	}
	if json.Unmarshal(sourceMap, &m) != nil {
		return nil
	}
	out, in := indexLines(output), indexLines(input)
	var list []segment
	var line, inLine, inColumn int
	for row := range strings.SplitSeq(m.Mappings, ";") {
		column, lineEnd := 0, out.atByte(line+1, 0)
		if lineEnd == nowhere {
			lineEnd = len(output)
		}
		for encoded := range strings.SplitSeq(row, ",") {
			deltas, n := decodeVLQ(encoded)
			column, inLine, inColumn = column+deltas[0], inLine+deltas[2], inColumn+deltas[3]
			s := segment{out.atUnit(line, column), in.atUnit(inLine, inColumn), lineEnd}
			if n == len(deltas) && s.output != nowhere && s.input != nowhere {
				list = append(list, s)
			}
		}
		line++
	}
	return list
}

// decodeVLQ reads the first four numbers of a segment: the changes in output
// column, file, input line and input column.
func decodeVLQ(encoded string) (numbers [4]int, n int) {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	value, shift := 0, 0
	for i := 0; i < len(encoded) && n < len(numbers); i++ {
		digit := strings.IndexByte(digits, encoded[i])
		value |= (digit & 31) << shift
		if digit&32 != 0 {
			shift += 5
			continue
		}
		if numbers[n] = value >> 1; value&1 != 0 {
			numbers[n] = -numbers[n]
		}
		value, shift = 0, 0
		n++
	}
	return numbers, n
}

// withoutSourceMapComments spoils each sourceMappingURL comment in t.
func withoutSourceMapComments(t text) text {
	const pragma = "sourceMappingURL="
	if !strings.Contains(t.code, pragma) {
		return t
	}
	s := scanText(t)
	var edits []edit
	for _, e := range replaceAll(t.code, pragma, " ") {
		next := sort.Search(len(s.list), func(i int) bool { return s.to(i) > e.from })
		if s.from(next) > e.from {
			edits = append(edits, e)
		}
	}
	return t.edit(edits...)
}
