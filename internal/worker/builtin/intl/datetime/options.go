package datetime

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// The values of each option, in the order that generate.js has them.
var (
	textWidths  = []string{"", "narrow", "short", "long"}
	digitWidths = []string{"", "2-digit", "numeric"}
	monthWidths = []string{"", "2-digit", "numeric", "narrow", "short", "long"}
	zoneStyles  = []string{"", "short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric"}
	styles      = []string{"", "full", "long", "medium", "short"}
	cycles      = []string{"h11", "h12", "h23", "h24"}
)

const (
	twoDigit = 1
	numeric  = 2
)

const (
	h11 = iota
	h12
	h23
	h24
)

// settings is all that decides a formatter. Its numbers index the lists above,
// except fraction, which counts digits.
type settings struct {
	locale, tag, timeZone string

	weekday, era, year, month, day            int
	dayPeriod, hour, minute, second, fraction int
	zoneName, cycle, dateStyle, timeStyle     int
}

// A caller is one of the functions that take locales and options.
type caller struct {
	name string
	// An option for the date (or time) keeps the defaults from being added.
	needsDate, needsTime bool
	addsDate, addsTime   bool
}

// readSettings reads options in the order that Node does.
func readSettings(r *realm.Realm, c caller, tags, options goja.Value) settings {
	name, tag := locale.ResolveTag(r, tags, "hc")
	if locale.Calendar(name) == "persian" {
		panic(locale.Lacks(r, "dates, since its calendar is persian", tag))
	}
	s := settings{locale: name, tag: tag.Base()}
	o := locale.NewOptions(r, c.name, options)
	choose := func(option string, values []string) int {
		return slices.Index(values, o.String(option, "", values[1:]...))
	}
	var keywords string
	only := func(option, key, value string) {
		if got := o.String(option, value); !strings.EqualFold(got, value) {
			panic(o.Unsupported(option, got))
		}
		if tag.Keyword(key) != "" {
			keywords += "-" + key + "-" + value
		}
	}
	o.String("localeMatcher", "", "lookup", "best fit")
	only("calendar", "ca", locale.Calendar(name))
	calendar := keywords
	keywords = ""
	only("numberingSystem", "nu", locale.DigitsOf(name).Name)

	hour12, hasHour12 := o.Bool("hour12")
	asked := slices.Index(cycles, o.String("hourCycle", "", cycles...))
	tagged := slices.Index(cycles, tag.Keyword("hc"))
	usual := locales.Get(name, loadLocale).cycles
	// natural is the locale's own 12-hour or 24-hour cycle.
	natural := func(twelve bool) int {
		switch {
		case tagged >= 0 && twelve == (tagged <= h12):
			return tagged
		case twelve:
			return usual.at(1)
		}
		return usual.at(2)
	}
	switch {
	case hasHour12 && hour12 && tag.Region == "" && tagged != h11:
		s.cycle = h12 // It is Japan that prefers h11, not Japanese.
	case hasHour12:
		s.cycle = natural(hour12)
	case asked >= 0:
		s.cycle = asked
	case tagged >= 0:
		s.cycle = tagged
	default:
		s.cycle = usual.at(0)
	}

	s.timeZone = o.String("timeZone", "UTC")
	s.weekday = choose("weekday", textWidths)
	s.era = choose("era", textWidths)
	s.year = choose("year", digitWidths)
	s.month = choose("month", monthWidths)
	s.day = choose("day", digitWidths)
	s.dayPeriod = choose("dayPeriod", textWidths)
	s.hour = choose("hour", digitWidths)
	s.minute = choose("minute", digitWidths)
	s.second = choose("second", digitWidths)
	s.fraction = o.Int("fractionalSecondDigits", 1, 3, 0)
	s.zoneName = choose("timeZoneName", zoneStyles)
	o.String("formatMatcher", "", "basic", "best fit")
	s.dateStyle = choose("dateStyle", styles)
	s.timeStyle = choose("timeStyle", styles)
	hasHour := s.hour != 0 || s.timeStyle != 0
	if s.cycle == tagged && (hasHour || !hasHour12 && asked < 0) {
		keywords = "-hc-" + cycles[tagged] + keywords
	}
	if keywords = calendar + keywords; keywords != "" {
		s.tag += "-u" + keywords
	}
	if !hasHour {
		// For an hour that is added by default, Node heeds only 12 against 24.
		s.cycle = natural(s.cycle <= h12)
	}
	if conflict := s.addDefaults(c); conflict != "" {
		panic(r.NewError("TypeError", "", "Invalid option : "+conflict))
	}
	return s
}

// addDefaults completes s, or names what conflicts as Node's error does.
func (s *settings) addDefaults(c caller) (conflict string) {
	hasDate := s.weekday+s.year+s.month+s.day != 0
	hasTime := s.dayPeriod+s.hour+s.minute+s.second+s.fraction != 0
	switch {
	case s.dateStyle+s.timeStyle != 0:
		switch {
		case hasDate || hasTime || s.era+s.zoneName != 0:
			return "option"
		case s.timeStyle != 0 && !c.needsTime:
			return "timeStyle"
		case s.dateStyle != 0 && !c.needsDate:
			return "dateStyle"
		}
	case c.needsDate && hasDate || c.needsTime && hasTime:
	default:
		if c.addsDate {
			s.year, s.month, s.day = numeric, numeric, numeric
		}
		if c.addsTime {
			s.hour, s.minute, s.second = numeric, numeric, numeric
		}
	}
	return ""
}

// resolvedOptions reports the widths that the pattern has, which need not be
// those that were asked for.
func (f *formatter) resolvedOptions(r *realm.Realm) *goja.Object {
	o := r.VM.NewObject()
	put := func(name, value string) {
		if value != "" {
			r.Put(o, name, r.VM.ToValue(value))
		}
	}
	put("locale", f.tag)
	put("calendar", locale.Calendar(f.locale))
	put("numberingSystem", f.digits.Name)
	put("timeZone", f.zone.id)
	if f.width('h') != 0 {
		put("hourCycle", cycles[f.cycle])
		r.Put(o, "hour12", r.VM.ToValue(f.cycle <= h12))
	}
	if f.dateStyle+f.timeStyle != 0 {
		put("dateStyle", styles[f.dateStyle])
		put("timeStyle", styles[f.timeStyle])
		return o
	}
	put("weekday", textWidths[f.width('E')])
	put("era", textWidths[f.width('G')])
	put("year", digitWidths[f.width('y')])
	put("month", monthWidths[f.width('M')])
	put("day", digitWidths[f.width('d')])
	put("dayPeriod", textWidths[f.width('B')])
	put("hour", digitWidths[f.width('h')])
	put("minute", digitWidths[f.width('m')])
	put("second", digitWidths[f.width('s')])
	if digits := f.width('S'); digits != 0 {
		r.Put(o, "fractionalSecondDigits", r.VM.ToValue(digits))
	}
	put("timeZoneName", zoneStyles[f.width('z')])
	return o
}
