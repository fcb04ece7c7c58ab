package redact

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/host/share"
)

// findPersonal reports the personal data in s, and what looks like a token, in order.
// It gives up if shift is stopped.
func findPersonal(shift *share.Shift, s string, report func(kind, span)) {
	// Addresses come first, since one can have a phone number in it.
	done := 0
	for i := 0; ; i++ {
		skip := strings.IndexByte(s[i:], '@')
		if skip < 0 || !shift.Spend(candidateUnits) {
			break
		}
		i += skip
		if found, ok := emailAround(s, done, i); ok {
			findNumbers(shift, s[:found.start], done, report)
			report(email, found)
			done = found.end
		}
	}
	findNumbers(shift, s, done, report)
}

// candidateUnits is about the work of judging what may be an address or a number.
const candidateUnits = 16

// maxEmailPart bounds each side of the @.
const maxEmailPart = 255

// fileTypes are endings, as in logo@2x.png, that are not top-level domains.
var fileTypes = []string{"png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "js", "mjs", "ts", "css", "json", "tgz", "service"}

// emailAround finds the address, from offset floor on, whose @ is s[sign].
func emailAround(s string, floor, sign int) (span, bool) {
	start := sign
	for start > max(floor, sign-maxEmailPart) {
		r, size := utf8.DecodeLastRuneInString(s[floor:start])
		apostrophe := r == '\'' && start-floor > 1 && letter.has(s[start-2])
		if !isNameRune(r) && !strings.ContainsRune("._%+-", r) && !apostrophe {
			break
		}
		start -= size
	}
	if start > 0 && s[start-1] == '\\' { // JSON inside a string must stay valid
		if _, size := (&decoder{escaping: backslashes}).read(s[start-1:sign], closed); size > 0 {
			start += size - 1
		}
	}
	for start < sign && s[start] == '.' {
		start++
	}
	end := 0
	for i, label := sign+1, sign+1; i-sign <= maxEmailPart; {
		r, size := utf8.DecodeRuneInString(s[i:])
		if !isNameRune(r) && label > sign+1 && isTopLevel(s[label:i]) {
			end = i
		}
		if r == '.' && i > label {
			label = i + 1
		} else if !isNameRune(r) && r != '-' {
			break
		}
		i += size
	}
	if start == sign || end == 0 || s[start:sign] == "git" && strings.HasPrefix(s[end:], ":") {
		return span{}, false
	}
	return span{start, end}, true
}

// isNameRune leaves out the scripts that put no space between an address and the next word.
func isNameRune(r rune) bool {
	if r < utf8.RuneSelf {
		return alnum.has(byte(r))
	}
	return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Mn)
}

func isTopLevel(label string) bool {
	return strings.HasPrefix(label, "xn--") ||
		len(label) >= 2 && classesIn(label)&(digit|dash) == 0 && !slices.Contains(fileTypes, label)
}

// layouts are the ways to write a number, longest first. # is any digit, N is one
// from 2 to 9, and a space stands for a no-break space too.
var layouts = [...]struct {
	kind    kind
	pattern string
}{
	{card, "N### #### #### #### ###"},
	{card, "N###-####-####-####-###"},
	{card, "N### #### #### ####"},
	{card, "N###-####-####-####"},
	{card, "N###.####.####.####"},
	{card, "N### #### #### ###"},
	{card, "N###-####-####-###"},
	{card, "N### ###### #####"},
	{card, "N###-######-#####"},
	{card, "N### ###### ####"},
	{card, "N###-######-####"},
	{card, "N###############"},
	{card, "N##############"},
	{card, "N#############"},
	{card, "N############"},
	{phone, "1 (N##) ###-####"},
	{phone, "1-N##-###-####"},
	{phone, "1.N##.###.####"},
	{phone, "1 N##-###-####"},
	{phone, "1 N## ### ####"},
	{phone, "(###) ###-####"},
	{phone, "(###) ### ####"},
	{phone, "(###) ###.####"},
	{phone, "(###)-###-####"},
	{phone, "(###)###-####"},
	{phone, "N##-###-####"},
	{phone, "N##.###.####"},
	{phone, "N## ###-####"},
	{phone, "N## ### ####"},
	{ssn, "###-##-####"},
	{ssn, "### ## ####"},
}

// findNumbers reports what is in s from offset i on, but for addresses.
func findNumbers(shift *share.Shift, s string, i int, report func(kind, span)) {
	for ; i < len(s) && shift.Spend(1); i++ {
		k, n := literal, 0
		switch c := s[i]; {
		case c == '[':
			n = tokenLength(s[i:])
		case c == '+' && startsWord(s, i, alnum):
			k, n = phone, internationalLength(s[i:])
		case c == '(' || digit.has(c) && startsNumber(s, i):
			if shift.Spend(candidateUnits) {
				k, n = layoutLength(s[i:])
			}
		}
		if n > 0 {
			report(k, span{i, i + n})
			i += n - 1
		}
	}
}

// startsNumber is false inside an id, a decimal, a version or a UUID.
func startsNumber(s string, i int) bool {
	if i >= 2 && (s[i-1] == '-' && alnum.has(s[i-2]) || s[i-1] == '.' && digit.has(s[i-2])) {
		return false
	}
	return startsWord(s, i, alnum|underscore)
}

// endsNumber is the like of startsNumber for the text after a number.
func endsNumber(rest string) bool {
	if len(rest) >= 2 && ((dash | dot).has(rest[0]) || rest[0] == 'x') && digit.has(rest[1]) {
		return rest[0] == 'x' // an extension
	}
	return rest == "" || !(alnum | underscore).has(rest[0])
}

func layoutLength(s string) (kind, int) {
	for _, layout := range layouts {
		n := fit(s, layout.pattern)
		if n > 0 && endsNumber(s[n:]) && (layout.kind != card || isCard(digitsOf(s[:n]))) && (layout.kind != ssn || isSSN(digitsOf(s[:n]))) {
			return layout.kind, n
		}
	}
	return 0, 0
}

// fit measures the text of the given pattern that s starts with.
func fit(s, pattern string) (n int) {
	if len(s) < len(pattern) {
		return 0
	}
	for i := range len(pattern) {
		switch p := pattern[i]; {
		case n == len(s):
			return 0
		case p == '#' && digit.has(s[n]), p == 'N' && '2' <= s[n] && s[n] <= '9', p == s[n] && p != '#' && p != 'N':
			n++
		case p == ' ' && strings.HasPrefix(s[n:], "\u00a0"):
			n += len("\u00a0")
		default:
			return 0
		}
	}
	return n
}

func digitsOf(s string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, s)
}

// internationalLength measures the phone number that s, which starts with a plus, starts with.
func internationalLength(s string) (n int) {
	if len(s) < 2 || s[1] < '1' || s[1] > '9' {
		return 0
	}
	fewest, most := 9, 15
	if s[1] == '1' {
		fewest, most = 11, 11
	}
	for i, digits := 1, 0; ; {
		end := digit.skip(s, i)
		if digits += end - i; end == i || digits > most {
			return n
		}
		// One dot makes a signed decimal.
		if text := s[:end]; digits >= fewest && endsNumber(s[end:]) && strings.Count(text, ".") != 1 &&
			strings.Count(text, "(") == strings.Count(text, ")") {
			n = end
		}
		i = end
		for _, separator := range [...]string{" (", ") ", ")-", "-(", " ", "\u00a0", "-", ".", "(", ")"} {
			if strings.HasPrefix(s[end:], separator) {
				i += len(separator)
				break
			}
		}
	}
}

// issuers are the ranges of a card's first four digits, and its lengths.
var issuers = [...]struct {
	from, to          string
	shortest, longest int
}{
	{"4000", "4999", 16, 19}, // Visa
	{"4000", "4999", 13, 13},
	{"5100", "5599", 16, 16}, // Mastercard
	{"2221", "2720", 16, 16},
	{"3400", "3499", 15, 15}, // American Express
	{"3700", "3799", 15, 15},
	{"6011", "6011", 16, 19}, // Discover
	{"6440", "6599", 16, 19},
	{"3528", "3589", 16, 19}, // JCB
	{"3000", "3059", 14, 16}, // Diners Club
	{"3600", "3699", 14, 16},
	{"3800", "3999", 14, 16},
	{"6200", "6299", 16, 19}, // UnionPay
	{"2200", "2204", 16, 19}, // Mir
}

func isCard(digits string) bool {
	luhn := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = d*2%10 + d/5
		}
		luhn += d
	}
	for _, issuer := range issuers {
		if issuer.from <= digits[:4] && digits[:4] <= issuer.to && issuer.shortest <= len(digits) && len(digits) <= issuer.longest {
			return luhn%10 == 0
		}
	}
	return false
}

// isSSN accepts the numbers from 900 on too, which are taxpayer numbers.
func isSSN(digits string) bool {
	return digits[:3] != "000" && digits[:3] != "666" && digits[3:5] != "00" && digits[5:] != "0000"
}
