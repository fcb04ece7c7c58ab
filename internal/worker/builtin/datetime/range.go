package datetime

import (
	"strings"
	"time"

	"github.com/dop251/goja"
)

// rangeData is the third member of a locale's file. For each mix of date options
// and then each dateStyle, index has three patterns: for dates that differ first
// in the year, the month and the day. Each part of a pattern starts with its
// source: "<" for the start, ">" for the end, or "=".
type rangeData struct {
	index           table
	patterns, lists []string
}

var ranges memo[*rangeData]

func loadRanges(locale string) *rangeData {
	lines := strings.Split(inflate(locale, 2), "\n")
	return &rangeData{table(lines[0]), strings.Split(lines[1], "\t"), strings.Split(lines[2], "\t")}
}

// rangeParts implements formatRangeToParts, for dates without a time of day.
func (n *natives) rangeParts(f *formatter, call goja.FunctionCall) goja.Value {
	if goja.IsUndefined(call.Argument(0)) || goja.IsUndefined(call.Argument(1)) {
		panic(n.NewError("TypeError", "", "formatRange needs a start and an end"))
	}
	start, end := n.moment(call.Argument(0)).In(f.zone.location), n.moment(call.Argument(1)).In(f.zone.location)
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
	data := ranges.get(f.locale, loadRanges)
	for token := range strings.SplitSeq(data.patterns[data.index.at(3*row+column)], "|") {
		switch p := parseField(token[1:], data.lists); token[0] {
		case '<':
			add(&p, start, "startRange")
		case '>':
			add(&p, end, "endRange")
		default:
			add(&p, start, "shared")
		}
	}
	return n.VM.NewArray(parts...)
}
