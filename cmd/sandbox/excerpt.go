package main

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/width"
)

// A long line is cut to this many characters on each side of the caret.
const excerptBefore, excerptAfter = 60, 40

// excerpt shows a line of source with a caret under column, which counts UTF-16
// units from 1, as JavaScript does. It is empty if there is no such line.
func excerpt(source string, line, column int) string {
	breaks := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n")
	lines := strings.Split(breaks.Replace(source), "\n")
	if line < 1 || line > len(lines) {
		return ""
	}
	text, at := []rune(lines[line-1]), 0
	for units := 1; at < len(text) && units < column; at++ {
		units += utf16.RuneLen(text[at])
	}
	before, after := string(text[max(at-excerptBefore, 0):at]), string(text[at:min(at+excerptAfter, len(text))])
	if at > excerptBefore {
		before = "..." + before
	}
	if at+excerptAfter < len(text) {
		after += "..."
	}
	show := func(s string) string { return inert(strings.ReplaceAll(s, "\t", "    ")) }
	before, number := show(before), strconv.Itoa(line)
	return fmt.Sprintf("  %s | %s%s\n  %*s | %*s^\n", number, before, show(after), len(number), "", cells(before), "")
}

// cells is how many columns of a terminal s takes.
func cells(s string) (n int) {
	for _, r := range s {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf):
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}

// inert escapes what could move a terminal's cursor, change its state or reorder
// its text. It keeps line feeds and tabs. JSON stays the same JSON.
func inert(s string) string {
	var b strings.Builder
	for _, r := range s {
		if isControl(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isControl(r rune) bool {
	return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// indented is inert, and also keeps further lines from passing for the command's own.
func indented(s string) string {
	return strings.ReplaceAll(inert(strings.TrimRight(s, "\n")), "\n", "\n    ")
}
