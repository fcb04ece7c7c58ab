package datetime

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // The worker cannot open the system's zone files.

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

var (
	// zoneIDs has a line for each zone and alias: the name in lower case, a
	// tab, and the canonical name.
	zoneIDs = sync.OnceValue(func() string { return inflate("zones") })
	// zoneHistories has a line for each zone: "=", its name, a tab, the set of
	// names before 1970, and then spans. A span is "@" and its first second,
	// followed by OFFSET=SET for each offset that the zone has within it.
	zoneHistories = sync.OnceValue(func() string { return inflate("zones.histories") })

	zones     locale.Memo[*zone]
	histories locale.Memo[[]zoneSpan]
	zoneNames locale.Memo[*zoneNameData]
)

type zone struct {
	id       string
	location *time.Location
}

const maxZoneLength = 64

// findZone returns the zone with a name in any case, or an offset; else nil.
func findZone(name string) *zone {
	switch {
	case name == "" || len(name) > maxZoneLength || strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || c > 'z' }):
		return nil
	case name == "UTC":
		return &zone{name, time.UTC}
	case name[0] == '+' || name[0] == '-':
		return offsetZone(name)
	}
	id, ok := locale.Line(zoneIDs(), strings.ToLower(name))
	if !ok {
		return nil
	}
	return zones.Get(id, func(id string) *zone {
		location, err := time.LoadLocation(id)
		if err != nil {
			return nil
		}
		return &zone{id, location}
	})
}

// placeZones lists the canonical names of the zones that stand for a place, in order.
func placeZones() (names []any) {
	var ids []string
	for line := range strings.Lines(zoneIDs()) {
		_, id, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if area, _, ok := strings.Cut(id, "/"); ok && area != "Etc" && area != "SystemV" {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		names = append(names, id)
	}
	return names
}

// offsetZone reads a sign followed by HH, HHMM or HH:MM.
func offsetZone(name string) *zone {
	sign, digits := name[:1], name[1:]
	switch {
	case len(digits) == 2:
		digits += "00"
	case len(digits) == 5 && digits[2] == ':':
		digits = digits[:2] + digits[3:]
	}
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || len(digits) != 4 || n/100 > 23 || n%100 > 59 {
		return nil
	}
	seconds := int(n/100*3600 + n%100*60)
	if n == 0 {
		sign = "+"
	} else if sign == "-" {
		seconds = -seconds
	}
	return &zone{sign + digits[:2] + ":" + digits[2:], time.FixedZone("", seconds)}
}

// A zoneSpan gives the set of names for one offset from some second onward.
type zoneSpan struct {
	from        int64
	offset, set int
}

// loadHistory returns a zone's spans. The first is for all times before 1970.
func loadHistory(id string) []zoneSpan {
	line, _ := locale.Line(zoneHistories(), "="+id)
	var spans []zoneSpan
	var span zoneSpan
	for word := range strings.FieldsSeq(line) {
		if from, ok := strings.CutPrefix(word, "@"); ok {
			span.from, _ = strconv.ParseInt(from, 10, 64)
			continue
		}
		if offset, set, ok := strings.Cut(word, "="); ok {
			span.offset, _ = strconv.Atoi(offset)
			word = set
		}
		span.set, _ = strconv.Atoi(word)
		spans = append(spans, span)
	}
	return spans
}

// nameSet returns the index of the zone's names at t, if it has any.
func (z *zone) nameSet(t time.Time) (set int, ok bool) {
	if z.id != "+00:00" && z.id[0] < 'A' {
		return 0, false
	}
	spans := histories.Get(z.id, loadHistory)
	if t.Unix() < 0 {
		return spans[0].set, true
	}
	_, offset := t.Zone()
	for _, span := range spans[1:] {
		if span.offset == offset && (span.from <= t.Unix() || !ok) {
			set, ok = span.set, true
		}
	}
	return set, ok
}

// zoneNameData is a locale's file of zones. Each set is four indexes
// into names: short, long, shortGeneric and longGeneric. An empty name stands
// for the offset.
type zoneNameData struct {
	sets  table
	names []string
}

func loadZoneNames(locale string) *zoneNameData {
	sets, names, _ := strings.Cut(inflate(locale+".zones"), "\n")
	return &zoneNameData{unpack(sets), strings.Split(names, "\t")}
}

// zoneName names the zone at t in a style, which indexes zoneStyles.
func (f *formatter) zoneName(t time.Time, style int) string {
	long := style%2 == 0
	if column := [...]int{-1, 0, 1, -1, -1, 2, 3}[style]; column >= 0 {
		if set, ok := f.zone.nameSet(t); ok {
			data := zoneNames.Get(f.locale, loadZoneNames)
			if name := data.names[data.sets.at(4*set+column)]; name != "" {
				return name
			}
		}
	}
	_, offset := t.Zone()
	forms := f.data.offsets
	if offset < 0 {
		forms, offset = forms[3:], -offset
	}
	hours, minutes := f.number(offset/3600, numeric), f.number(offset/60%60, twoDigit)
	form := forms[1]
	switch {
	case long:
		form, hours = forms[2], f.number(offset/3600, twoDigit)
	case offset%3600 == 0:
		return strings.Replace(forms[0], "|", hours, 1)
	}
	around := strings.Split(form, "|")
	if offset%60 != 0 {
		minutes += around[1] + f.number(offset%60, twoDigit)
	}
	return around[0] + hours + around[1] + minutes + around[2]
}
