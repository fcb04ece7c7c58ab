package datetime

import (
	"math"
	"strings"
	"time"
)

const unset = math.MinInt

// A dateParser reads dates as Node does. The engine's own parser takes text such
// as "0000-00-00" or a Unix timestamp for a date, where Node gives NaN.
type dateParser struct {
	scanner
	date, clock []int // the numbers read so far, in order
	monthName   int   // from 1; 0 without one
	halfDay     int   // 0 for AM, 12 for PM

	zoneSign, zoneHour, zoneMinute int

	iso, sawNumber bool
}

// parseDate returns milliseconds from 1970, or NaN.
func parseDate(text string) float64 {
	p := dateParser{
		scanner: scanner{rest: text}, date: make([]int, 0, 3), clock: make([]int, 0, 4),
		halfDay: unset, zoneHour: unset, zoneMinute: unset,
	}
	p.next()
	ok := p.isoDate()
	p.sawNumber = len(p.date) > 0
	for ok && p.ahead.kind != endToken {
		ok = p.loose(p.next())
	}
	year, month, day, dateOK := p.calendarDay()
	sinceMidnight, clockOK := p.timeOfDay()
	if !ok || !dateOK || !clockOK {
		return math.NaN()
	}
	offset := float64(p.zoneSign) * (float64(max(p.zoneHour, 0))*60 + float64(max(p.zoneMinute, 0))) * 60e3
	ms := float64(time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix())*1e3 + float64(sinceMidnight) - offset
	if math.Abs(ms) > maxTime {
		return math.NaN()
	}
	return ms
}

// take appends the next token to list if it is a number of that length and range.
func (p *dateParser) take(list *[]int, length, low, high int) bool {
	if t := p.ahead; t.kind != numberToken || len(t.text) != length || t.value < low || t.value > high {
		return false
	}
	*list = append(*list, p.next().value)
	return true
}

// isoDate reads as much as is in ISO 8601 form, and leaves the rest for loose.
// After a "T" there is no such way back, and it may report failure.
func (p *dateParser) isoDate() bool {
	if sign := p.ahead.sign(); sign != 0 {
		p.next()
		if !p.take(&p.date, 6, 0, 999999) {
			return true
		}
		if p.date[0] *= sign; p.date[0] == 0 && sign < 0 {
			return false
		}
	} else if !p.take(&p.date, 4, 0, 9999) {
		return true
	}
	for _, high := range [...]int{12, 31} {
		if p.skip('-') && !p.take(&p.date, 2, 1, high) {
			return true
		}
	}
	if p.ahead.is("t") {
		p.next()
		p.iso = true
		return p.isoClock() && p.isoZone() && p.ahead.kind == endToken
	}
	p.iso = p.ahead.kind == endToken
	return true
}

func (p *dateParser) isoClock() bool {
	if !p.take(&p.clock, 2, 0, 24) || !p.skip(':') || !p.take(&p.clock, 2, 0, 59) {
		return false
	}
	if !p.skip(':') {
		return true
	}
	return p.take(&p.clock, 2, 0, 59) && (!p.skip('.') || p.fraction())
}

func (p *dateParser) isoZone() bool {
	if p.ahead.is("z") {
		p.next()
		return true
	}
	if p.zoneSign = p.ahead.sign(); p.zoneSign == 0 {
		return true
	}
	p.next()
	var n []int
	switch {
	case p.take(&n, 4, 0, 2359):
		p.zoneHour, p.zoneMinute = n[0]/100, n[0]%100
	case p.take(&n, 2, 0, 23) && p.skip(':') && p.take(&n, 2, 0, 59):
		p.zoneHour, p.zoneMinute = n[0], n[1]
	default:
		return false
	}
	return p.zoneMinute < 60
}

func (p *dateParser) fraction() bool {
	t := p.next()
	if t.kind != numberToken {
		return false
	}
	ms := int64(t.value) * 1000
	for range min(len(t.text), maxDigits) {
		ms /= 10
	}
	p.endClock(int(ms))
	return true
}

// endClock adds the time's last number, and leaves no room for more.
func (p *dateParser) endClock(n int) {
	p.clock = append(p.clock, n, 0, 0)[:4]
}

// loose takes one token of a date in any other form.
func (p *dateParser) loose(t token) bool {
	switch {
	case t.kind == numberToken:
		p.sawNumber = true
		return p.number(t.value)
	case t.kind == wordToken:
		return p.word(t)
	case t.sign() != 0 && (len(p.clock) > 0 || p.zoneHour == 0 && p.zoneMinute == 0):
		p.zoneSign, p.sawNumber = t.sign(), true
		return p.offset()
	}
	return !p.sawNumber || t.sign() == 0 && t.kind != ')'
}

func (p *dateParser) number(n int) bool {
	have := len(p.clock)
	fitsClock := (have == 1 || have == 2) && n < 60 || have == 3 && n < 1000
	switch {
	case p.skip(':'):
		p.clock = append(p.clock, n)
		if p.skip(':') {
			p.clock = append(p.clock, 0)
			return have == 0
		}
		p.skip('.')
		return have < 4
	case p.skip('.') && fitsClock:
		p.clock = append(p.clock, n)
		return p.fraction()
	case p.zoneHour != unset && p.zoneMinute == unset && n < 60:
		p.zoneMinute = n
		return true
	case fitsClock:
		p.endClock(n)
		return p.ahead.kind == endToken || p.ahead.kind == ' ' || p.ahead.is("z") || p.ahead.sign() != 0
	}
	p.date = append(p.date, n)
	p.skip('-')
	return len(p.date) <= 3
}

func (p *dateParser) word(t token) bool {
	const months = "janfebmaraprmayjunjulaugsepoctnovdec"
	word := strings.ToLower(t.text)
	for i := range 12 {
		if strings.HasPrefix(word, months[3*i:3*i+3]) {
			p.monthName = i + 1
			p.skip('-')
			return true
		}
	}
	switch west, isZone := hoursWest[word]; {
	case word == "am" && len(p.clock) > 0:
		p.halfDay = 0
	case word == "pm" && len(p.clock) > 0:
		p.halfDay = 12
	case isZone && p.sawNumber:
		p.zoneSign, p.zoneHour, p.zoneMinute = -1, west, 0
	default:
		// Other words, such as a weekday, may only come first.
		return !p.sawNumber && p.ahead.kind != numberToken
	}
	return true
}

var hoursWest = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0,
	"edt": 4, "est": 5, "cdt": 5, "cst": 6, "mdt": 6, "mst": 7, "pdt": 7, "pst": 8,
}

func (p *dateParser) offset() bool {
	var t token
	if p.ahead.kind == numberToken {
		t = p.next()
	}
	switch length := len(t.text); {
	case p.ahead.kind == ':':
		p.zoneHour, p.zoneMinute = t.value, unset
	case length == 1 || length == 2:
		p.zoneHour, p.zoneMinute = t.value, 0
	case length == 3 || length == 4:
		p.zoneHour, p.zoneMinute = t.value/100, t.value%100
	default:
		return false
	}
	return true
}

// calendarDay decides which number is which. One that is missing counts as 1.
func (p *dateParser) calendarDay() (year, month, day int, ok bool) {
	n := [...]int{1, 1, 1}
	copy(n[:], p.date)
	switch yearFirst := n[0] < 1 || n[0] > 31; {
	case p.monthName != 0 && yearFirst:
		year, month, day = n[0], p.monthName, n[1]
	case p.monthName != 0:
		year, month, day = n[1], p.monthName, n[0]
	case p.iso || yearFirst:
		year, month, day = n[0], n[1], n[2]
	default:
		year, month, day = n[2], n[0], n[1]
	}
	if !p.iso && year >= 0 && year < 100 {
		year = 1950 + (year+50)%100
	}
	return year, month, day, len(p.date) > 0 && month >= 1 && month <= 12 && day >= 1 && day <= 31
}

func (p *dateParser) timeOfDay() (ms int, ok bool) {
	var n [4]int
	copy(n[:], p.clock)
	if p.halfDay != unset {
		if n[0] > 12 {
			return 0, false
		}
		n[0] = n[0]%12 + p.halfDay
	}
	ok = n[0] < 24 && n[1] < 60 && n[2] < 60 && n[3] < 1000 || n == [...]int{24, 0, 0, 0}
	return ((n[0]*60+n[1])*60+n[2])*1000 + n[3], ok
}
