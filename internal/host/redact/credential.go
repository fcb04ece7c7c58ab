package redact

import (
	"math/bits"
	"strings"
)

// A shapeScanner finds shapes. When the text ends inside what may be one, it
// stops there, and tries again after the next write.
type shapeScanner struct {
	at int // all before it is decided
	// runs remembers the last run that each step of each syntax measured. Without
	// it, prefixes that repeat and writes of one byte would cost quadratic time.
	runs *[len(shapes)][3]span
	pem  pemProgress
}

func (s *shapeScanner) scan(w window, spans []span) []span {
	index := shapeIndex()
	for {
		i, set := index.next(w.text, s.at-w.base)
		if s.at = w.base + i; set == 0 {
			return spans
		}
		next := s.at + 1
		for ; set != 0; set &= set - 1 {
			a := attempt{scanner: s, id: bits.TrailingZeros64(set), w: w, start: s.at, at: s.at}
			found, ok := a.match()
			if a.starved && w.end == open {
				return spans
			}
			if ok {
				spans, next = append(spans, found), found.end
				break
			}
		}
		s.at = next
	}
}

// An attempt reads one shape at one offset.
type attempt struct {
	scanner   *shapeScanner
	id        int
	w         window
	start, at int
	starved   bool // it wanted to read past the end of the window
}

// peek returns the next byte, or 0 at the end.
func (a *attempt) peek() byte {
	if a.at-a.start >= maxMatch {
		return 0
	}
	if a.at == a.w.limit() {
		a.starved = true
		return 0
	}
	return a.w.text[a.at-a.w.base]
}

// take reads text if it is next. With anyCase, text is in lower case.
func (a *attempt) take(text string, anyCase bool) bool {
	from := a.at
	for i := range len(text) {
		c := a.peek()
		if anyCase && upper.has(c) {
			c |= 0x20
		}
		if c != text[i] {
			a.at = from
			return false
		}
		a.at++
	}
	return true
}

// run reads all the characters of k that are next. A syntax gives each of its
// runs another step.
func (a *attempt) run(step int, k class) string {
	if a.scanner.runs == nil {
		a.scanner.runs = new([len(shapes)][3]span)
	}
	from, known := a.at, &a.scanner.runs[a.id][step]
	if from < known.start || from > known.end {
		*known = span{from, from}
	}
	text := a.w.text[:min(len(a.w.text), a.start+maxMatch-a.w.base)]
	a.at = a.w.base + k.skip(text, known.end-a.w.base)
	known.end = a.at
	a.peek()
	return a.w.slice(from, a.at)
}

// waiting reports whether the outcome depends on text that is yet to come.
func (a *attempt) waiting() bool { return a.starved && a.w.end == open }

// lost reports whether the outcome depends on text that was cut off.
func (a *attempt) lost() bool { return a.starved && a.w.end == cutShort }

// minCutBody is how much of a key must precede a cut for it to be taken as one.
const minCutBody = 8

func (a *attempt) match() (span, bool) {
	s := &shapes[a.id]
	word := alnum
	if len(s.prefix) == 3 {
		word = base64URL // so short a prefix turns up in base64 by chance
	}
	if !s.inWord && !startsWord(a.w.text, a.start-a.w.base, word) || !a.take(s.prefix, s.anyCase) {
		return span{}, false
	}
	switch s.syntax {
	case signedJWT:
		return a.signedJWT()
	case privateKey:
		return a.privateKey()
	case bearerToken:
		return a.token(16)
	case authHeader:
		return a.authHeader()
	case urlPassword:
		return a.urlPassword()
	}
	body := a.run(0, s.body)
	if a.waiting() || len(body) > s.max {
		return span{}, false
	}
	ok := len(body) >= s.min && classesIn(body)&s.needs == s.needs || a.lost() && len(body) >= minCutBody
	return span{a.start, a.at}, ok && !alnum.has(a.peek()) && !isPlaceholder(body)
}

func (a *attempt) signedJWT() (span, bool) {
	ok := len(a.run(0, base64URL)) >= 10 && a.take(".", false) &&
		a.run(1, base64URL) != "" && a.take(".", false)
	if !ok {
		return span{}, false
	}
	signature := a.run(2, base64URL)
	return span{a.start, a.at}, len(signature) >= 10 || a.lost() && signature != ""
}

// authHeader reads the value of a header as HTTP, JSON or console.log shows it.
func (a *attempt) authHeader() (span, bool) {
	from := a.at
	for a.at-from < 10 && strings.IndexByte(" \t:=>,\"'\\[", a.peek()) >= 0 {
		a.at++
	}
	if !strings.ContainsAny(a.w.slice(from, a.at), ":=,") ||
		!a.take("bearer ", true) && !a.take("basic ", true) && !a.take("token ", true) {
		return span{}, false
	}
	return a.token(6)
}

// token reads a token of at least the given length that is not made of words.
func (a *attempt) token(shortest int) (span, bool) {
	from := a.at
	token := a.run(0, token68)
	if a.waiting() {
		return span{}, false
	}
	token = strings.TrimRight(token, ".") // the end of a sentence
	if len(token) < shortest && (!a.lost() || len(token) < minCutBody) {
		return span{}, false
	}
	sample := token[:min(len(token), 64)]
	return span{from, from + len(token)}, !isWords(sample) && !isPlaceholder(sample)
}

func (a *attempt) urlPassword() (span, bool) {
	a.run(0, urlUser|at)
	if !a.take(":", false) {
		return span{}, false
	}
	// The password ends at the last @, as it does for a URL parser.
	from := a.at
	rest := a.run(1, urlUser|colon|at)
	if a.waiting() {
		return span{}, false
	}
	end := strings.LastIndexByte(rest, '@')
	if end < 0 && a.lost() && digit.skip(rest, 0) < len(rest) { // digits are a port
		end = len(rest)
	}
	return span{from, from + end}, end > 0 && !isPasswordPlaceholder(rest[:end])
}

// isWords reports whether s reads as prose or a name, such as "token-based" or
// "accessToken": it has no digit, and no more capitals than such text does.
func isWords(s string) bool {
	capitals := 0
	for i := range len(s) {
		if upper.has(s[i]) {
			capitals++
		}
	}
	k := classesIn(s)
	if k&(digit|plus) != 0 || strings.HasSuffix(s, "=") {
		return false
	}
	return k&lower == 0 || capitals*4 <= len(s) && (len(s) < 24 || k&letter != k)
}

// isPlaceholder reports whether s is a stand-in such as "xxxx" or "your-key-here".
func isPlaceholder(s string) bool {
	return strings.Trim(s, "xX*.-_") == "" || strings.HasPrefix(s, "your") || strings.HasPrefix(s, "YOUR")
}

// isPasswordPlaceholder knows the passwords of examples, as in u:p@ and user:$PASS@.
func isPasswordPlaceholder(s string) bool {
	if name, ok := strings.CutPrefix(s, "$"); ok && (upper|underscore).skip(name, 0) == len(name) {
		return true
	}
	return len(s) < MinSecret || isPlaceholder(s) || strings.EqualFold(s, "pass") || strings.EqualFold(s, "password")
}
