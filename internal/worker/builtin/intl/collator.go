package intl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dop251/goja"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

// collatorOptions is the resolved options of a Collator.
type collatorOptions struct {
	language, usage, sensitivity, collation, caseFirst string
	numeric, ignorePunctuation                         bool
}

// A collator takes the order of letters and accents from x/text, and does the
// rest itself: x/text has no caseFirst, and mishandles zeros, ignored
// punctuation, and case without accents.
type collator struct {
	collatorOptions
	coarse, fine *collate.Collator // without and with case; made on first need
	script       *scriptOrder      // nil if the language keeps the scripts in their usual order
}

// collates reports whether x/text's tables give Node's order for a locale.
func collates(data, usage string) bool {
	switch locale.Language(data) {
	case "de", "en", "es", "fr", "id", "it", "ja", "ko", "ms", "nl", "pt", "sv", "zh":
		return data != "fr-CA" && data != "zh-TW" && data != "zh-HK"
	case "pl", "ro", "bg", "el", "he", "hi", "ru", "sr", "uk":
		return usage == "sort"
	}
	return usage == "sort" && reordersASCII(locale.Language(data))
}

// reordersASCII reports whether a language departs from asciiOrder, as Czech does with "ch".
func reordersASCII(language string) bool {
	switch language {
	case "cs", "sk", "hu", "hr", "tr", "da", "nb", "fi", "vi", "fil":
		return true
	}
	return false
}

func (s *service) readCollator(method string, locales, options goja.Value) (*collator, locale.Tag) {
	data, tag := s.resolve(locales, "co", "kf", "kn")
	o := locale.NewOptions(s.r, method, options)
	c := collatorOptions{language: locale.Language(data), usage: o.String("usage", "sort", "sort", "search")}
	if !collates(data, c.usage) {
		panic(locale.Lacks(s.r, method+" with usage "+c.usage, tag))
	}
	readMatcher(o)
	usual := "default"
	if c.language == "zh" && c.usage == "sort" {
		usual = "pinyin"
	}
	c.collation = o.String("collation", cmp.Or(tag.Keyword("co"), usual))
	if c.collation == "default" {
		c.collation = usual
	}
	if c.collation != usual && (c.language != "de" || data == "de-AT" || c.collation != "phonebk") {
		panic(o.Unsupported("collation", c.collation))
	}
	var given bool
	if c.numeric, given = o.Bool("numeric"); !given {
		c.numeric = tag.Keyword("kn") == "true"
	}
	if c.caseFirst = "false"; c.language == "da" {
		c.caseFirst = "upper"
	}
	if first := tag.Keyword("kf"); first == "upper" || first == "lower" || first == "false" {
		c.caseFirst = first
	}
	c.caseFirst = o.String("caseFirst", c.caseFirst, "upper", "lower", "false")
	c.sensitivity = o.String("sensitivity", "variant", "base", "accent", "case", "variant")
	c.ignorePunctuation, _ = o.Bool("ignorePunctuation")
	return s.collators.get(c, func(c collatorOptions) *collator { return &collator{collatorOptions: c} }), tag
}

func (s *service) newCollator(call goja.FunctionCall) goja.Value {
	c, tag := s.readCollator("Intl.Collator", call.Argument(0), call.Argument(1))
	return s.instance(func(out record) {
		out.put("locale", c.resolvedTag(tag))
		out.put("usage", c.usage)
		out.put("sensitivity", c.sensitivity)
		out.put("ignorePunctuation", c.ignorePunctuation)
		out.put("collation", c.collation)
		out.put("numeric", c.numeric)
		out.put("caseFirst", c.caseFirst)
	}, method{"compare", 2, func(call goja.FunctionCall) goja.Value {
		return s.r.VM.ToValue(c.compare(call.Argument(0).ToString().String(), call.Argument(1).ToString().String()))
	}})
}

// resolvedTag keeps the keywords that no option overruled.
func (c *collator) resolvedTag(tag locale.Tag) string {
	var keywords string
	for _, k := range [...][2]string{{"co", c.collation}, {"kf", c.caseFirst}, {"kn", strconv.FormatBool(c.numeric)}} {
		if tag.Keyword(k[0]) == k[1] {
			keywords += strings.TrimSuffix("-"+k[0]+"-"+k[1], "-true")
		}
	}
	if keywords == "" {
		return tag.Base()
	}
	return tag.Base() + "-u" + keywords
}

func (c *collator) compare(a, b string) int {
	if a == b {
		return 0
	}
	if c.numeric {
		a, b = countDigits(a), countDigits(b)
	}
	if c.ignorePunctuation {
		a, b = strings.Map(dropPunctuation, a), strings.Map(dropPunctuation, b)
	}
	cased := c.sensitivity == "case" || c.sensitivity == "variant"
	if printable(a) && printable(b) && !reordersASCII(c.language) {
		order, caseOrder := compareASCII(a, b)
		if order != 0 || !cased {
			return order
		}
		return c.orient(caseOrder)
	}
	if c.coarse == nil {
		c.loadTables()
	}
	if c.script != nil {
		if order := c.script.compare(a, b); order != 0 {
			return order
		}
	}
	order := c.coarse.CompareString(a, b)
	if order != 0 || !cased {
		return order
	}
	if c.sensitivity == "case" || c.caseFirst != "false" {
		order = c.orient(slices.Compare(letterCases(a), letterCases(b)))
	}
	if order != 0 || c.sensitivity == "case" {
		return order
	}
	return c.fine.CompareString(a, b)
}

func (c *collator) orient(caseOrder int) int {
	if c.caseFirst == "upper" {
		return -caseOrder
	}
	return caseOrder
}

func (c *collator) loadTables() {
	tag := language.Make(c.language)
	if c.language == "nb" {
		tag = language.Make("nn") // The order is the same, and x/text finds no table for nb.
	}
	if c.language == "de" && (c.collation == "phonebk" || c.usage == "search") {
		tag = language.Make("de-u-co-phonebk")
	}
	options := []collate.Option{collate.IgnoreCase}
	if c.sensitivity == "base" || c.sensitivity == "case" {
		options = append(options, collate.IgnoreDiacritics)
	}
	c.coarse, c.fine = collate.New(tag, options...), collate.New(tag)
	c.script = newScriptOrder(c.language, tag)
}

func printable(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// asciiOrder is the order of printable ASCII in most languages.
const asciiOrder = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"

// compareASCII compares without case, and by the first difference in case.
func compareASCII(a, b string) (order, caseOrder int) {
	rank := func(c byte) int { return strings.IndexByte(asciiOrder, byte(unicode.ToLower(rune(c)))) }
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			continue
		}
		if order = cmp.Compare(rank(a[i]), rank(b[i])); order != 0 {
			return order, 0
		}
		caseOrder = cmp.Or(caseOrder, cmp.Compare(b[i], a[i]))
	}
	return cmp.Compare(len(a), len(b)), caseOrder
}

// letterCases has a 1 for each capital and a 0 for each other base character.
func letterCases(s string) (cases []byte) {
	for _, c := range norm.NFKD.String(s) {
		switch {
		case unicode.In(c, unicode.Mn, unicode.Cf), unicode.IsControl(c) && !unicode.IsSpace(c):
		case c == 'ß' || c == 'æ' || c == 'œ': // each sorts as two letters
			cases = append(cases, 0, 0)
		case c == 'ẞ' || c == 'Æ' || c == 'Œ':
			cases = append(cases, 1, 1)
		case unicode.IsUpper(c):
			cases = append(cases, 1)
		default:
			cases = append(cases, 0)
		}
	}
	return cases
}

func dropPunctuation(c rune) rune {
	if unicode.IsPunct(c) || unicode.IsSpace(c) {
		return -1
	}
	return c
}

// countDigits replaces each run of digits by one that sorts by its value: the
// length of its length, its length, then its digits without leading zeros.
func countDigits(s string) string {
	var out []byte
	for {
		start := strings.IndexFunc(s, unicode.IsDigit)
		if start < 0 {
			if out == nil {
				return s
			}
			return string(append(out, s...))
		}
		rest := strings.TrimLeftFunc(s[start:], unicode.IsDigit)
		digits := strings.TrimLeft(s[start:len(s)-len(rest)], "0０")
		length := strconv.Itoa(utf8.RuneCountInString(digits))
		out = append(slices.Grow(out, len(s)+8), s[:start]...)
		out = append(append(append(out, byte('0'+len(length))), length...), digits...)
		s = rest
	}
}
