package intl

import (
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/realm/realmtest"
)

func TestWhatIsMissingIsNamed(t *testing.T) {
	r := realm.New(realm.NewCatalog(Library))
	for code, want := range map[string]string{
		`(1).toLocaleString("de-LU")`:                                                                "RangeError: The locale de-LU is not supported. The supported locales are en-US, ",
		`(1).toLocaleString("sr-Latn")`:                                                              "RangeError: The locale sr-Latn ",
		`(1).toLocaleString(["xx", "swa"])`:                                                          "RangeError: The locale swa ",
		`(1).toLocaleString("en-US-posix")`:                                                          "RangeError: The locale en-US-posix ",
		`(1).toLocaleString("ar-EG-u-nu-latn")`:                                                      "RangeError: The locale ar-EG-u-nu-latn ",
		`(1).toLocaleString("bn", {numberingSystem: "latn"})`:                                        "RangeError: Value latn is not supported",
		`"a".localeCompare("b", "fr-CA")`:                                                            "RangeError: The locale fr-CA is not supported for String.prototype.localeCompare",
		`new Intl.DisplayNames("pl", {type: "region"})`:                                              "RangeError: The locale pl is not supported for Intl.DisplayNames",
		`new Intl.Segmenter("el", {granularity: "sentence"})`:                                        "RangeError: The locale el is not supported for sentences",
		`(1).toLocaleString("en-u-nu-arab")`:                                                         "RangeError: The locale en-u-nu-arab ",
		`(1).toLocaleString("en", {numberingSystem: "arab"})`:                                        "RangeError: Value arab is not supported",
		`(1).toLocaleString(Array(1001))`:                                                            "RangeError: A list of more than 1000 locales",
		`(1).toLocaleString("en-x" + "-a".repeat(200))`:                                              "RangeError: Invalid language tag",
		`new Intl.Collator("zh", {collation: "stroke"})`:                                             "RangeError: Value stroke is not supported",
		`new Intl.DisplayNames("en", {type: "calendar"})`:                                            "RangeError: Value calendar is not supported",
		`new Intl.DisplayNames("en", {type: "language"}).of("de-1996")`:                              "RangeError: Intl.DisplayNames does not support language variants",
		`new Intl.Collator("pl", {usage: "search"})`:                                                 "RangeError: The locale pl is not supported for Intl.Collator with usage search",
		`(1).toLocaleString("tr-TR", {style: "currency", currency: "EUR", currencyDisplay: "name"})`: "RangeError: The locale tr-TR is not supported for the names",
		`Intl.supportedValuesOf("currency")`:                                                         `TypeError: Intl.supportedValuesOf("currency") is not supported`,
		`new Intl.Locale("en")`:                                                                      "TypeError: Intl.Locale is not supported",
		`new Intl.NumberFormat().formatRange(1, 2)`:                                                  "TypeError: Intl.NumberFormat.prototype.formatRange is not supported",
		`Array(1001).fill().reduce(a => [a], []).toLocaleString()`:                                   "RangeError: Maximum call stack",
	} {
		if _, err := realmtest.Run(r.VM, code); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", code, err, want)
		}
	}
}

func TestWordsThatNeedADictionaryAreRefused(t *testing.T) {
	r := realm.New(realm.NewCatalog(Library))
	for text, script := range map[string]string{"a 中文": "Chinese or Japanese", "これ": "Japanese", "テスト": "Japanese", "ไทย": "Thai", "ລາວ": "Lao", "ខ្មែរ": "Khmer", "မြန်": "Myanmar"} {
		_, err := realmtest.Run(r.VM, `new Intl.Segmenter("en", {granularity: "word"}).segment("`+text+`")`)
		if want := "RangeError: Intl.Segmenter does not support words in " + script + " text"; err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestEveryRowIsFound(t *testing.T) {
	for _, name := range locale.Supported {
		table := tableOf(name)
		for line := range strings.Lines(string(table)) {
			key, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			if got := strings.Join(table.row(key), "|"); got != want {
				t.Fatalf("%s %s: got %q, want %q", name, key, got, want)
			}
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	var c cache[int, int]
	for i := range 3 * maxCached {
		if got := c.get(i, func(k int) int { return -k }); got != -i || len(c) > maxCached {
			t.Fatalf("key %d gave %d, with %d entries", i, got, len(c))
		}
	}
}

func Benchmark(b *testing.B) {
	catalog := realm.NewCatalog(Library)
	for name, code := range map[string]string{
		"Patch":            `0`,
		"FirstUse":         `new Intl.NumberFormat().format(1)`,
		"SentenceOfSpaces": `new Intl.Segmenter("en", {granularity: "sentence"}).segment("a." + " ".repeat(1e5) + "B")`,
		"1000Currencies":   `for (let i = 0; i < 1000; i++) (i * 77.7).toLocaleString("en-US", {style: "currency", currency: "USD"})`,
		"1000Compares":     `for (let i = 0; i < 1000; i++) "Anderson".localeCompare("Andrews")`,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := realmtest.Run(realm.New(catalog).VM, code); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
