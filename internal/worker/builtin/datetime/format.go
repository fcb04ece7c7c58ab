package datetime

import (
	"strconv"
	"strings"
	"time"
)

// A formatter writes times in one locale, pattern and zone.
type formatter struct {
	settings
	data   *localeData
	zone   *zone
	fields []field
}

// width returns the width of the pattern's field of a kind, or 0 without one.
func (f *formatter) width(kind byte) int {
	for i := range f.fields {
		if f.fields[i].kind == kind {
			return f.fields[i].width
		}
	}
	return 0
}

func (f *formatter) format(t time.Time) string {
	t = t.In(f.zone.location)
	var text strings.Builder
	for i := range f.fields {
		_, value := f.part(&f.fields[i], t)
		text.WriteString(value)
	}
	return text.String()
}

// part returns a field's type and text at t, which is in the formatter's zone.
func (f *formatter) part(p *field, t time.Time) (kind, value string) {
	switch p.kind {
	case 'E':
		return "weekday", p.names[t.Weekday()]
	case 'G':
		return "era", p.names[min(max(t.Year(), 0), 1)]
	case 'y':
		year := max(t.Year(), 1-t.Year()) // the year 0 is 1 BC
		if p.width == twoDigit {
			year %= 100
		}
		return "year", p.number(year)
	case 'M':
		return "month", p.names[t.Month()-1]
	case 'd':
		return "day", p.number(t.Day())
	case 'a':
		return "dayPeriod", p.names[t.Hour()/12]
	case 'B':
		// It is noon if the fields that are shown say so.
		if t.Hour() == 12 && (t.Minute() == 0 || f.width('m') == 0) && (t.Second() == 0 || f.width('s') == 0) {
			return "dayPeriod", p.names[24]
		}
		return "dayPeriod", p.names[t.Hour()]
	case 'h':
		return "hour", p.number(clockHour(t.Hour(), f.cycle))
	case 'm':
		return "minute", p.number(t.Minute())
	case 's':
		return "second", p.number(t.Second())
	case 'S':
		return "fractionalSecond", strconv.Itoa(1000 + t.Nanosecond()/1e6)[1 : 1+p.width]
	case 'z':
		return "timeZoneName", f.zoneName(t, p.width)
	}
	return "literal", p.text
}

func (p *field) number(n int) string {
	if p.width == twoDigit && n < 10 {
		return "0" + strconv.Itoa(n)
	}
	return strconv.Itoa(n)
}

func clockHour(hour, cycle int) int {
	switch cycle {
	case h11:
		return hour % 12
	case h12:
		return (hour+11)%12 + 1
	case h24:
		return (hour+23)%24 + 1
	}
	return hour
}
