package redact

import "strings"

const (
	// pemLine is the shortest run of base64 that is taken for a line of a key.
	pemLine = 16
	// pemGap is the most text between two such lines: quotes, indentation, a
	// logger's prefix, or the headers of an encrypted key.
	pemGap = 160
)

// pemProgress is how far the body of the key at offset start has been read.
type pemProgress struct {
	start, at int
	run       int // the length of the base64 that ends at at
	longest   int // and of the longest so far
	lastLine  int // where the last line of the key ends
}

// privateKey reads a PEM private key, however its lines are quoted. Without an
// END line the key stops after its last line of base64, so that a mention of the
// BEGIN line does not swallow the output that follows.
func (a *attempt) privateKey() (span, bool) {
	if label := a.pemLabel(); !strings.Contains(label, "PRIVATE KEY") {
		return span{}, false
	}
	body, p := a.at, &a.scanner.pem
	if p.start != a.start || p.at == 0 {
		*p = pemProgress{start: a.start, at: body, lastLine: body}
	}
	for a.at = p.at; a.at-p.lastLine <= pemGap; p.at = a.at {
		c := a.peek()
		if c == '-' && a.take("-----END ", false) && a.pemLabel() != "" {
			return span{a.start, a.at}, p.longest >= pemLine/2
		}
		if a.at = p.at; c == 0 || a.starved {
			break
		}
		a.at++
		if p.run++; !base64Std.has(c) {
			p.run = 0
		}
		if p.longest = max(p.longest, p.run); p.run >= pemLine {
			p.lastLine = a.at
		}
	}
	if a.lost() {
		return span{a.start, a.w.limit()}, p.longest > 0
	}
	return span{a.start, p.lastLine}, p.lastLine > body
}

// pemLabel reads the rest of a BEGIN or END line. It returns "" if that is not next.
func (a *attempt) pemLabel() string {
	from := a.at
	for c := a.peek(); a.at-from < 40 && (c == ' ' || (upper | digit).has(c)); c = a.peek() {
		a.at++
	}
	if label := a.w.slice(from, a.at); a.take("-----", false) {
		return label
	}
	return ""
}
