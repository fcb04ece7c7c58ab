package intl

import (
	"cmp"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

// ownLetters gives the letters that sort first and last in a language's script, if it puts that before Latin.
func ownLetters(language string) (first, last string) {
	switch language {
	case "bg", "ru", "sr", "uk":
		return "а", "ӏ"
	case "el":
		return "α", "ϸ"
	case "he":
		return "א", "ת"
	case "hi":
		return "ॐ", "्"
	case "zh":
		return "阿", "" // by pinyin, and nothing sorts after these
	case "ko":
		return "ᄀ", "ᇿ"
	}
	return "", ""
}

// A scriptOrder compares base letters with one script moved before Latin, which x/text cannot do.
type scriptOrder struct {
	letters            *collate.Collator // its keys are the weights of base letters, and nothing else
	buffer             collate.Buffer
	latin, first, last string // weights
}

func newScriptOrder(name string, tag language.Tag) *scriptOrder {
	first, last := ownLetters(name)
	if first == "" {
		return nil
	}
	s := &scriptOrder{letters: collate.New(tag, collate.Loose)}
	s.latin, s.first, s.last = s.key("a"), s.key(first), s.key(last)
	return s
}

func (s *scriptOrder) key(text string) string {
	s.buffer.Reset()
	return string(s.letters.KeyFromString(&s.buffer, text))
}

func (s *scriptOrder) compare(a, b string) int {
	for a, b = s.key(a), s.key(b); a != "" && b != ""; {
		x, y := firstWeight(a), firstWeight(b)
		if x != y {
			return cmp.Or(cmp.Compare(s.group(x), s.group(y)), cmp.Compare(x, y))
		}
		a, b = a[len(x):], b[len(y):]
	}
	return cmp.Compare(len(a), len(b))
}

// firstWeight gives two bytes of a key, or three if the top bit is set.
func firstWeight(key string) string { return key[:min(2+int(key[0]>>7), len(key))] }

// group is 0 for spaces, signs and digits, 1 for the language's own letters, and 2 for other letters.
func (s *scriptOrder) group(weight string) int {
	switch {
	case weight < s.latin:
		return 0
	case s.first <= weight && (s.last == "" || weight <= s.last):
		return 1
	}
	return 2
}
