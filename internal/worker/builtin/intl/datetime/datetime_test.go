package datetime

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

func newRealm() *realm.Realm {
	library := Library
	library.Globals = []string{"DateTimeFormat"}
	return realm.New(realm.NewCatalog(Date, library))
}

func TestWhatIsLackingIsNamed(t *testing.T) {
	for script, want := range map[string]string{
		`DateTimeFormat("en", {calendar: "hebrew"})`:                  "hebrew",
		`new Date(0).toLocaleString("en", {numberingSystem: "arab"})`: "arab",
		`new Date(0).toLocaleDateString("ja-JP-u-ca-japanese")`:       "japanese",
		`DateTimeFormat("fa-IR")`:                                     "persian",
		`DateTimeFormat("th", {calendar: "gregory"})`:                 "gregory",
		`DateTimeFormat("th").format(-2e13)`:                          "1583",
		`DateTimeFormat("ar-EG", {numberingSystem: "latn"})`:          "latn",
		`DateTimeFormat("de-CH", {weekday: "short", era: "short", year: "numeric", month: "numeric", day: "numeric"})`: "de-CH",
		`DateTimeFormat("sw-KE")`:                                   "sw-KE",
		`DateTimeFormat("en", {hour: "numeric"}).formatRange(0, 1)`: "formatRange",
	} {
		_, err := realmtest.Run(newRealm().VM, script)
		if err == nil || !strings.HasPrefix(err.Error(), "RangeError") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want a RangeError with %q", script, err, want)
		}
	}
}

func TestEveryZoneLoadsAndHasNames(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(zoneIDs())) {
		alias, id, _ := strings.Cut(strings.TrimSpace(line), "\t")
		z := findZone(alias)
		if z == nil || z.id != id {
			t.Fatalf("%s: got %v, want %s", alias, z, id)
		}
		if _, ok := z.nameSet(time.Date(2024, 7, 1, 0, 0, 0, 0, z.location)); !ok {
			t.Errorf("%s has no names for its offset", id)
		}
	}
}

// An empty pattern would mean that the generator failed to cut one out.
func TestEveryMixOfOptionsHasAPattern(t *testing.T) {
	for _, name := range locale.Supported {
		if locale.Calendar(name) == "persian" {
			continue
		}
		d := loadLocale(name)
		for i := 1; i < len(d.times); i++ {
			if d.patterns[d.times.at(i)] == "" {
				t.Fatalf("%s lacks time pattern %d", name, i)
			}
		}
		for i := 1; i < len(d.dates)/2; i++ {
			weekdayAlone := i%(4*3*6*3) == 0
			if hasWeekday, hasEra := i/(4*3*6*3) != 0, i/(3*6*3)%4 != 0; name == "de-CH" && hasWeekday && hasEra {
				continue // The generator leaves out those that are faulty.
			}
			if d.patterns[d.dates.at(2*i)] == "" || !weekdayAlone && !strings.Contains(d.patterns[d.dates.at(2*i+1)], "T0") {
				t.Fatalf("%s lacks date pattern %d", name, i)
			}
		}
	}
}

func TestFormatterCacheIsBounded(t *testing.T) {
	r := newRealm()
	n := &natives{Realm: r}
	r.Put(r.VM.GlobalObject(), "create", r.Function("create", 2, n.create))
	_, err := realmtest.Run(r.VM, `for (let h = 10; h < 20; h++) for (let m = 10; m < 60; m++) create("en", {timeZone: "+" + h + m})`)
	if err != nil || len(n.formatters) > maxFormatters {
		t.Errorf("%d formatters are kept; error %v", len(n.formatters), err)
	}
}

func FuzzFindZone(f *testing.F) {
	for _, seed := range []string{"europe/PARIS", "+05:30", "-00", "+", "+1:30", "utc\tUTC", "../UTC"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if z := findZone(name); z != nil && findZone(z.id).id != z.id {
			t.Errorf("%q gives %q, which is not canonical", name, z.id)
		}
	})
}

func FuzzParseDate(f *testing.F) {
	for _, seed := range []string{"-000001-01-01T10:20:30.5+05:30", "Tue Mar 5 2024 1:2:3.4 pm GMT-1 (a (b))", "1:2:3:4.5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if ms := parseDate(text); !math.IsNaN(ms) && (math.Abs(ms) > maxTime || ms != math.Trunc(ms)) {
			t.Errorf("%q gives %v, which is no time value", text, ms)
		}
	})
}

func BenchmarkLoadLocale(b *testing.B) {
	for b.Loop() {
		loadLocale("en-US")
	}
}

func BenchmarkPatch(b *testing.B) {
	for name, catalog := range map[string]*realm.Catalog{"without": realm.NewCatalog(), "with": realm.NewCatalog(Date, Library)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				realm.New(catalog)
			}
		})
	}
}

func BenchmarkToLocaleString(b *testing.B) {
	r := newRealm()
	fn, err := realmtest.Run(r.VM, `() => new Date(1e12).toLocaleString("de-DE", {timeZone: "Europe/Berlin"})`)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		r.Call(fn, nil)
	}
}
