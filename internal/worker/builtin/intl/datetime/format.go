package datetime

import (
	"strconv"
	"strings"
	"time"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// A formatter writes times in one locale, pattern and zone.
type formatter struct {
	settings
	data     *localeData
	zone     *zone
	digits   locale.Digits
	buddhist bool
	fields   []field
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

// local gives t in the formatter's zone, as format and part need it.
func (f *formatter) local(r *realm.Realm, t time.Time) time.Time {
	if t = t.In(f.zone.location); f.buddhist && t.Year() < 1583 { // Node's has Julian months until then.
		panic(r.NewError("RangeError", "", "The buddhist calendar is not supported before 1583"))
	}
	return t
}

func (f *formatter) format(t time.Time) string {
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
		if f.buddhist {
			year += 543
		}
		if p.width == twoDigit {
			year %= 100
		}
		return "year", f.number(year, p.width)
	case 'M':
		return "month", p.names[t.Month()-1]
	case 'd':
		return "day", f.number(t.Day(), p.width)
	case 'a', 'B':
		// It is noon if the fields that are shown say so.
		if t.Hour() == 12 && (t.Minute() == 0 || f.width('m') == 0) && (t.Second() == 0 || f.width('s') == 0) {
			return "dayPeriod", p.names[24]
		}
		return "dayPeriod", p.names[t.Hour()]
	case 'h':
		return "hour", f.number(clockHour(t.Hour(), f.cycle), p.width)
	case 'm':
		return "minute", f.number(t.Minute(), p.width)
	case 's':
		return "second", f.number(t.Second(), p.width)
	case 'S':
		return "fractionalSecond", f.digits.Spell(strconv.Itoa(1000 + t.Nanosecond()/1e6)[1 : 1+p.width])
	case 'z':
		return "timeZoneName", f.zoneName(t, p.width)
	}
	return "literal", p.text
}

func (f *formatter) number(n, width int) string {
	if width == twoDigit && n < 10 {
		return f.digits.Spell("0" + strconv.Itoa(n))
	}
	return f.digits.Spell(strconv.Itoa(n))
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
