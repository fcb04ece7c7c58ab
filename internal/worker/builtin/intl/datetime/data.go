package datetime

import (
	"embed"
	"strconv"
	"strings"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

//go:generate node generate.js

// files holds patterns and names from Unicode CLDR (copyright Unicode, Inc.,
// under the Unicode License v3). Each locale has three files, so that
// those for timeZoneName and formatRange are inflated only when needed.
//
//go:embed data/*.br
var files embed.FS

func inflate(name string) string { return locale.Inflate(files, "data/"+name) }

// A table is a row of numbers.
type table []uint16

// unpack reads entries between commas. Each says how far back the same number last
// stood, which compresses far better than the number. A new one follows "=", or is
// left out if it is one more than the highest so far.
func unpack(text string) table {
	t := make(table, 0, strings.Count(text, ",")+1)
	var highest uint16
	for entry := range strings.SplitSeq(text, ",") {
		n := highest + 1
		if digits, isNew := strings.CutPrefix(entry, "="); digits != "" {
			value, _ := strconv.ParseUint(digits, 10, 16)
			if n = uint16(value); !isNew {
				n = t[len(t)-int(n)]
			}
		}
		t, highest = append(t, n), max(highest, n)
	}
	return t
}

func (t table) at(i int) int { return int(t[i]) }

// localeData is a locale's main file, one field to a line. The
// first three tables give an index into patterns for every mix of options.
type localeData struct {
	dates, times, styles table
	periods              table    // by width, the list of day periods: 24 hours, then noon
	cycles               table    // the usual hour cycle, that for hour12, and that against it
	offsets              []string // for each sign: short with hours, short with minutes, and long; "|" is a number
	patterns             []string
	lists                []string // names, joined by "|"
}

var locales locale.Memo[*localeData]

func loadLocale(name string) *localeData {
	lines := strings.Split(inflate(name), "\n")
	return &localeData{
		unpack(lines[0]), unpack(lines[1]), unpack(lines[2]), unpack(lines[3]), unpack(lines[4]),
		strings.Split(lines[5], "\t"), strings.Split(lines[6], "\t"), strings.Split(lines[7], "\t"),
	}
}

func (s *settings) dateIndex() int { return (((s.weekday*4+s.era)*3+s.year)*6+s.month)*3 + s.day }

// pattern finds the pattern for s. The indexes follow generate.js's loops.
func (d *localeData) pattern(s *settings) string {
	if s.dateStyle != 0 || s.timeStyle != 0 {
		return d.patterns[d.styles.at((s.dateStyle*5+s.timeStyle)*4+s.cycle)]
	}
	date := s.dateIndex()
	time := 0
	if s.hour != 0 {
		time = 1 + (s.hour-1)*4 + s.cycle
	}
	time = ((((time*3+s.minute)*3+s.second)*4+s.fraction)*2+min(s.dayPeriod, 1))*7 + s.zoneName
	const timesPerWeekday = 9 * 3 * 3 * 4 * 2 * 7
	switch {
	case time == 0:
		return d.patterns[d.dates.at(2*date)]
	case s.era+s.year+s.month+s.day == 0:
		// A weekday alone is part of the time's pattern, not joined to it.
		return d.patterns[d.times.at(s.weekday*timesPerWeekday+time)]
	}
	return strings.Replace(d.patterns[d.dates.at(2*date+1)], "T0", d.patterns[d.times.at(time)], 1)
}

// A field is one part of a pattern.
type field struct {
	kind  byte // as in Unicode's date patterns; an apostrophe for a literal
	width int  // an index into the option's values
	text  string
	names []string
}

func parseField(token string, lists []string) field {
	if token[0] == '\'' {
		return field{kind: token[0], text: token[1:]}
	}
	f := field{kind: token[0], width: int(token[1] - '0')}
	if list, err := strconv.Atoi(token[2:]); err == nil {
		f.names = strings.Split(lists[list], "|")
	}
	return f
}

// fields parses the pattern for s. Its parts are joined by "|". Each is a kind
// followed by a literal's text, or else by a width and perhaps a list's index.
func (d *localeData) fields(s *settings) []field {
	var fields []field
	for token := range strings.SplitSeq(d.pattern(s), "|") {
		f := parseField(token, d.lists)
		if last := len(fields) - 1; f.kind == '\'' && last >= 0 && fields[last].kind == '\'' {
			fields[last].text += f.text
			continue
		}
		switch {
		case f.kind == 'B':
			f.width = s.dayPeriod
			f.names = strings.Split(d.lists[d.periods.at(f.width-1)], "|")
		case f.kind == 'S':
			f.width = s.fraction
		case f.kind == 'z' && f.width == 0:
			f.width = s.zoneName
		}
		fields = append(fields, f)
	}
	return fields
}
