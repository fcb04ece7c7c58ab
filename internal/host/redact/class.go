package redact

// A class is a set of ASCII characters.
type class uint16

const (
	digit class = 1 << iota
	upper
	lower
	dash
	underscore
	dot
	plus
	slash
	equals
	tilde
	colon
	at
	urlMark // the other characters of a URL's user and password

	letter    = upper | lower
	alnum     = letter | digit
	base64Std = alnum | plus | slash | equals
	base64URL = alnum | dash | underscore
	token68   = base64Std | base64URL | dot | tilde
	urlUser   = base64URL | dot | plus | equals | tilde | urlMark
)

var classes = [256]class{
	'-': dash, '_': underscore, '.': dot, '+': plus, '/': slash, '=': equals, '~': tilde, ':': colon, '@': at,
	'%': urlMark, '!': urlMark, '$': urlMark, '&': urlMark, '*': urlMark, '^': urlMark, '(': urlMark, ')': urlMark,
}

func (k class) has(c byte) bool { return k&classOf(c) != 0 }

func classOf(c byte) class {
	switch {
	case c-'a' < 26:
		return lower
	case c-'A' < 26:
		return upper
	case c-'0' < 10:
		return digit
	}
	return classes[c]
}

// skip returns the end of the run of k that starts at s[i].
func (k class) skip(s string, i int) int {
	for i < len(s) && k.has(s[i]) {
		i++
	}
	return i
}

// classesIn returns every class that s has a character of.
func classesIn(s string) (k class) {
	for i := range len(s) {
		k |= classOf(s[i])
	}
	return k
}

// lookBehind is how far back startsWord reads.
const lookBehind = len(`\u0000`)

// startsWord reports whether s[i] follows no character of word. The last letter
// of an escape such as \n, %20 or a terminal's colour code does not count.
func startsWord(s string, i int, word class) bool {
	if i == 0 || !word.has(s[i-1]) {
		return true
	}
	back := func(n int) byte {
		if n > i {
			return 0
		}
		return s[i-n]
	}
	return back(2) == '\\' && (back(1) == 'n' || back(1) == 'r' || back(1) == 't') ||
		back(3) == '%' && digit.has(back(2)) ||
		back(6) == '\\' && back(5) == 'u' ||
		back(1) == 'm' && (back(4) == '\x1b' || back(5) == '\x1b')
}
