package locale

import (
	"cmp"
	"embed"
	"slices"
	"strings"
	"sync"
)

// Supported lists the locales that have data. The first of each language stands
// for the bare language. The generators read this list.
var Supported = [...]string{
	"en-US", "en-GB", "en-CA", "en-IN", "en-AU", "en-NZ", "en-SG", "en-IE", "en-ZA", "en-PH", "en-NG",
	"de-DE", "de-AT", "de-CH", "fr-FR", "fr-CA", "fr-BE", "fr-CH", "it-IT", "nl-NL", "nl-BE", "pt-BR", "pt-PT",
	"es-ES", "es-MX", "es-419", "es-US", "es-AR", "es-CO", "es-CL", "sv-SE", "da-DK", "nb", "fi-FI",
	"pl-PL", "cs-CZ", "sk-SK", "hu-HU", "ro-RO", "bg-BG", "el-GR", "hr-HR", "sr-RS", "ru-RU", "uk-UA", "tr", "tr-TR",
	"ja-JP", "zh-CN", "zh-TW", "zh-HK", "ko-KR", "id-ID", "ms-MY", "vi-VN", "th-TH", "fil-PH",
	"hi-IN", "bn-BD", "ur-PK", "fa-IR", "he-IL", "ar", "ar-AE", "ar-EG", "ar-SA",
}

// synonyms are Node's other names for members of Supported.
var synonyms = [...][2]string{
	{"zh-Hans", "zh-CN"}, {"zh-Hans-CN", "zh-CN"}, {"zh-Hant", "zh-TW"}, {"zh-Hant-TW", "zh-TW"}, {"zh-Hant-HK", "zh-HK"},
	{"sr-Cyrl", "sr-RS"}, {"sr-Cyrl-RS", "sr-RS"}, {"no", "nb"}, {"no-NO", "nb"},
}

// Language returns the language of a member of Supported.
func Language(data string) string {
	language, _, _ := strings.Cut(data, "-")
	return language
}

// Calendar names the calendar of a member of Supported.
func Calendar(data string) string {
	switch data {
	case "th-TH":
		return "buddhist"
	case "fa-IR":
		return "persian"
	}
	return "gregory"
}

// Digits is a numbering system.
type Digits struct {
	Name string
	zero rune
}

// DigitsOf returns the numbering system of a member of Supported.
func DigitsOf(data string) Digits {
	switch data {
	case "ar-EG", "ar-SA":
		return Digits{"arab", '\u0660'}
	case "fa-IR":
		return Digits{"arabext", '\u06f0'}
	case "bn-BD":
		return Digits{"beng", '\u09e6'}
	}
	return Digits{"latn", '0'}
}

// Spell rewrites a run of ASCII digits.
func (d Digits) Spell(number string) string {
	if d.zero == '0' {
		return number
	}
	return strings.Map(func(c rune) rune { return c - '0' + d.zero }, number)
}

// tagFiles are written by generate-names.mjs. The first has a line for each locale
// that Node has, and the second for each outdated language or region code.
//
//go:embed tags.br aliases.br
var tagFiles embed.FS

var (
	nodeLocales = sync.OnceValue(func() string { return Inflate(tagFiles, "tags") })
	aliases     = sync.OnceValue(func() string { return Inflate(tagFiles, "aliases") })
)

// Modern replaces an outdated language or region by today's.
func (t Tag) Modern() Tag {
	if text, ok := Line(aliases(), t.Language); ok {
		modern, _ := parse(text)
		t.Language, t.Script, t.Region = modern.Language, cmp.Or(t.Script, modern.Script), cmp.Or(t.Region, modern.Region)
	}
	if region, ok := Line(aliases(), t.Region); ok {
		t.Region = region
	}
	return t
}

// lookUp drops parts from the end of t until it names a locale that Node has.
func (t Tag) lookUp() (found Tag, known bool) {
	// Node reads the variant posix as a keyword, which changes its formats.
	if t.member() != "" || t.Language == "en" && strings.Contains(t.variants, "-posix") {
		return t, true
	}
	t = t.Modern()
	for _, part := range [...]*string{&t.variants, &t.Region, &t.Script} {
		*part = ""
		if _, ok := Line(nodeLocales(), t.Base()); ok {
			return t, true
		}
	}
	return t, false
}

// member returns the member of Supported that t names, or "".
func (t Tag) member() string {
	base := t.Base()
	for _, name := range Supported {
		if name == base || Language(name) == base {
			return name
		}
	}
	for _, pair := range synonyms {
		if pair[0] == base {
			return pair[1]
		}
	}
	return ""
}

// data is member, unless t has a keyword that is neither among keys nor what
// the locale does anyway.
func (t Tag) data(keys []string) string {
	name := t.member()
	for key, value := range t.keywords() {
		isDefault := key == "nu" && value == DigitsOf(name).Name || key == "ca" && value == Calendar(name)
		if !isDefault && !slices.Contains(keys, key) {
			return ""
		}
	}
	return name
}
