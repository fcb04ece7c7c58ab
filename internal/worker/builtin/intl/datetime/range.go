package datetime

import (
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

// rangeData is a locale's file of ranges. For each mix of date options
// and then each dateStyle, index has three patterns: for dates that differ first
// in the year, the month and the day. Each part of a pattern starts with its
// source: "<" for the start, ">" for the end, or "=".
type rangeData struct {
	index           table
	patterns, lists []string
}

var ranges locale.Memo[*rangeData]

func loadRanges(locale string) *rangeData {
	lines := strings.Split(inflate(locale+".ranges"), "\n")
	return &rangeData{unpack(lines[0]), strings.Split(lines[1], "\t"), strings.Split(lines[2], "\t")}
}

// rangeParts implements formatRangeToParts, for dates without a time of day.
func (n *natives) rangeParts(f *formatter, call goja.FunctionCall) goja.Value {
	if goja.IsUndefined(call.Argument(0)) || goja.IsUndefined(call.Argument(1)) {
		panic(n.NewError("TypeError", "", "formatRange needs a start and an end"))
	}
	start, end := n.moment(f, call.Argument(0)), n.moment(f, call.Argument(1))
	if f.timeStyle+f.dayPeriod+f.hour+f.minute+f.second+f.fraction+f.settings.zoneName != 0 || min(start.Year(), end.Year()) < 1 {
		panic(n.NewError("RangeError", "", "formatRange is not supported with a time of day, a timeZoneName or a year BC"))
	}
	var parts []any
	add := func(p *field, t time.Time, source string) {
		part := n.newPart(f.part(p, t))
		n.Put(part, "source", n.VM.ToValue(source))
		parts = append(parts, part)
	}
	row := f.dateIndex()
	if f.dateStyle != 0 {
		row = 4*4*3*6*3 + f.dateStyle - 1
	}
	column := 0
	switch {
	case start.Year() != end.Year():
	case start.Month() != end.Month():
		column = 1
	case start.Day() != end.Day():
		column = 2
	default:
		for i := range f.fields {
			add(&f.fields[i], start, "shared")
		}
		return n.VM.NewArray(parts...)
	}
	data := ranges.Get(f.locale, loadRanges)
	atEnd := false
	for token := range strings.SplitSeq(data.patterns[data.index.at(3*row+column)], "|") {
		switch p := parseField(token[1:], data.lists); token[0] {
		case '<':
			add(&p, start, "startRange")
		case '>':
			atEnd = true
			add(&p, end, "endRange")
		default:
			t := start
			if atEnd && p.kind == 'M' && column < 2 {
				// Node shows only the end's month here, which the generator lists under the month before.
				t = time.Date(end.Year(), end.Month()-1, 1, 0, 0, 0, 0, time.UTC)
			}
			add(&p, t, "shared")
		}
	}
	return n.VM.NewArray(parts...)
}
