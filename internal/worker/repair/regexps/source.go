package regexps

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
)

func (w *world) flagGetter(name string, flag matcher.Flags) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		if call.This == goja.Value(w.prototype) {
			return goja.Undefined()
		}
		return w.VM.ToValue(patternOf(w.regExpReceiver(call, name)).flags.Has(flag))
	}
}

func (w *world) flagsGetter(call goja.FunctionCall) goja.Value {
	re := w.receiver(call, "flags")
	var flags matcher.Flags
	for i, name := range flagProperties[:len(matcher.Letters)] {
		if get(re, name).ToBoolean() {
			flags |= 1 << i
		}
	}
	return w.VM.ToValue(flags.String())
}

// flagsOf reads re.flags, which may be any text.
func (w *world) flagsOf(re *goja.Object) (text goja.String, flags matcher.Flags) {
	text = w.toString(get(re, "flags"))
	for i, letter := range matcher.Letters {
		if strings.ContainsRune(text.String(), letter) {
			flags |= 1 << i
		}
	}
	return text, flags
}

var lineBreakEscapes = map[uint16]string{'\n': `\n`, '\r': `\r`, 0x2028: `\u2028`, 0x2029: `\u2029`}

// sourceGetter spells the pattern so that it could stand between slashes.
func (w *world) sourceGetter(call goja.FunctionCall) goja.Value {
	if call.This == goja.Value(w.prototype) || patternOf(w.regExpReceiver(call, "source")).Length() == 0 {
		return w.VM.ToValue("(?:)")
	}
	source := patternOf(call.This).sourceText
	var b goja.StringBuilder
	copied, escaped, inClass := 0, false, false
	for i := range source.Length() {
		c, spelling := source.CharAt(i), ""
		switch {
		case c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029:
			if spelling = lineBreakEscapes[c]; escaped {
				spelling = spelling[1:]
			}
		case escaped:
		case c == '/' && !inClass:
			spelling = `\/`
		case c == '[' || c == ']':
			inClass = c == '['
		}
		if escaped = c == '\\' && !escaped; spelling != "" {
			b.WriteSubstring(source, copied, i)
			b.WriteUTF8String(spelling)
			copied = i + 1
		}
	}
	b.WriteSubstring(source, copied, source.Length())
	return b.String()
}

func (w *world) toStringMethod(call goja.FunctionCall) goja.Value {
	re := w.receiver(call, "toString")
	var b goja.StringBuilder
	for _, name := range [...]string{"source", "flags"} {
		b.WriteRune('/')
		b.WriteString(w.toString(get(re, name)))
	}
	return b.String()
}

func (w *world) escape(call goja.FunctionCall) goja.Value {
	if !goja.IsString(call.Argument(0)) {
		panic(w.VM.NewTypeError("input must be a string"))
	}
	s := w.subject(call.Argument(0))
	var b goja.StringBuilder
	for i := 0; i < s.Len(); i = s.Next(i, true) {
		switch c := rune(s.value.CharAt(i)); {
		case s.Next(i, true) > i+1:
			b.WriteSubstring(s.value, i, i+2)
		case strings.ContainsRune(`^$\.*+?()[]{}|/`, c):
			b.WriteUTF8String(`\` + string(c))
		case '\t' <= c && c <= '\r':
			b.WriteUTF8String(`\` + string("tnvfr"[c-'\t']))
		case i == 0 && c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)),
			strings.ContainsRune(",-=<>#&!%:;@~'`\"", c), c <= 0xFF && matcher.IsSpace(c):
			b.WriteUTF8String(fmt.Sprintf(`\x%02x`, c))
		case matcher.IsSpace(c) || utf16.IsSurrogate(c):
			b.WriteUTF8String(fmt.Sprintf(`\u%04x`, c))
		default:
			b.WriteRune(c)
		}
	}
	return b.String()
}
