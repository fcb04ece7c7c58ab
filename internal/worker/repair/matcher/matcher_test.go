package matcher

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
)

func units(s string) []uint16 { return utf16.Encode([]rune(s)) }

func TestLimits(t *testing.T) {
	for source, want := range map[string]string{
		strings.Repeat("a", maxSource+1):                                  "Regular expression too large",
		strings.Repeat(`\p{L}`, 4000):                                     "Regular expression too large",
		strings.Repeat("(", maxDepth) + strings.Repeat(")", maxDepth):     "Regular expression too deeply nested",
		strings.Repeat("[", maxDepth) + strings.Repeat("]", maxDepth):     "Regular expression too deeply nested",
		strings.Repeat("()", maxGroups+1):                                 "Too many captures",
		strings.Repeat("(", maxDepth-1) + strings.Repeat(")", maxDepth-1): "<nil>",
	} {
		if _, err := Compile(units(source), UnicodeSets); fmt.Sprint(err) != want {
			t.Errorf("%.20s… gave %v, want %s", source, err, want)
		}
	}
}

func TestEveryPropertyIsASet(t *testing.T) {
	for _, line := range strings.Split(strings.TrimSpace(tables), "\n")[3:] {
		name := strings.Fields(line)[0]
		c, ok := property(name)
		if !ok || len(c.set)+len(c.strings) == 0 || !slices.Equal(c.set, c.set.complement().complement()) {
			t.Errorf("%s is missing, empty or out of order", name)
		}
	}
}

// Unicode only adds to the rings of cases, so Go's older ones must be within ours.
func TestFoldingAgreesWithGo(t *testing.T) {
	f := unicodeFolding()
	for c := range rune(0x1F000) {
		if other := unicode.SimpleFold(c); f.canonical(c) != f.canonical(other) {
			t.Errorf("%U does not match %U", c, other)
		}
	}
}

func TestOrdinaryLoopsLeaveNoChoices(t *testing.T) {
	text := []byte(`"` + strings.Repeat(`ab\n`, 1000) + `"`)
	for _, source := range []string{`"(?:[^"\\]|\\.)*"`, `".*"`, `".*?"`} {
		p, _ := Compile(units(source), 0)
		var m Machine
		if spans := m.Find(p, Text{ASCII: text}, 0, true); len(spans) != 2 || int(spans[1]) != len(text) || m.stack != nil && cap(m.stack) > 4 {
			t.Errorf("%s gave %v with a stack of %d", source, spans, cap(m.stack))
		}
	}
}

// FuzzCompile also requires that the shortcuts change no result.
func FuzzCompile(f *testing.F) {
	for _, source := range []string{
		`^(?<a>a|b)*?\k<a>(?=c)(?<!d)$`, `[\p{L}--[a-z]\q{ab|}]`, `[\w&&[^\d]]{2,3}`, `(?i-s:\u{1F600}\cJ)\b`, `([ab]+)c`, `a*?b$`, `ab+(c?)\1\07[\d-x]`,
	} {
		f.Add(source, uint8(0), "abbc")
		f.Add(source, uint8(IgnoreCase|UnicodeSets), "aé😀")
	}
	f.Fuzz(func(t *testing.T, source string, bits uint8, subject string) {
		flags, ok := ParseFlags(Flags(bits).String())
		if !ok {
			return
		}
		p, err := Compile(units(source), flags)
		// Only short patterns without counts are sure to end soon.
		if err != nil || len(source) > 24 || len(subject) > 6 || strings.Contains(source, "{") {
			return
		}
		plain := *p
		plain.code, plain.first, plain.prefix, plain.opening, plain.anchored = slices.Clone(p.code), passAll, nil, nil, false
		for n := range plain.code {
			i := &plain.code[n]
			if i.other, i.possessive = &passAll, false; i.op == opSplit {
				i.first = &passAll
			}
		}
		text := Text{Units: units(subject)}
		want := new(Machine).Find(&plain, text, 0, false)
		if len(text.Units) == len(subject) && !strings.ContainsRune(subject, unicode.ReplacementChar) {
			text = Text{ASCII: []byte(subject)}
		}
		if got := new(Machine).Find(p, text, 0, false); !slices.Equal(got, want) {
			t.Errorf("got %v, and without shortcuts %v", got, want)
		}
	})
}
