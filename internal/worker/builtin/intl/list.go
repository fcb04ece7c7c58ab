package intl

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

func (s *service) newListFormat(call goja.FunctionCall) goja.Value {
	data, tag := s.resolve(call.Argument(0))
	o := s.objectOptions("Intl.ListFormat", call.Argument(1))
	kind := o.String("type", "conjunction", "conjunction", "disjunction", "unit")
	style := o.String("style", "long", "long", "short", "narrow")
	separators := tableOf(data).row("list/" + style + "/" + kind)

	format := func(list goja.Value) (out parts) {
		items := s.readStrings(list)
		for i, item := range items {
			separator := adjustSeparator(data, separatorBefore(separators, i, len(items)), item)
			out = out.add("literal", separator).add("element", item)
		}
		return out
	}
	return s.instance(func(out record) {
		out.put("locale", tag.Base())
		out.put("type", kind)
		out.put("style", style)
	}, s.formats(format)...)
}

// separatorBefore picks from a list row what precedes item i of n.
func separatorBefore(separators []string, i, n int) string {
	switch {
	case i == 0:
		return ""
	case n == 2:
		return separators[0]
	case i == 1:
		return separators[1]
	case i == n-1:
		return separators[3]
	}
	return separators[2]
}

// objectOptions reads the options of the newer classes, which refuse primitives.
func (s *service) objectOptions(class string, v goja.Value) locale.Options {
	if _, ok := v.(*goja.Object); !ok && !goja.IsUndefined(v) {
		panic(s.r.NewError("TypeError", "", "invalid_argument"))
	}
	o := locale.NewOptions(s.r, class, v)
	readMatcher(o)
	return o
}

func (s *service) readStrings(list goja.Value) (items []string) {
	if goja.IsUndefined(list) {
		return nil
	}
	s.r.VM.ForOf(list, func(v goja.Value) bool {
		if !goja.IsString(v) {
			panic(s.r.NewError("TypeError", "", "Iterable yielded "+v.String()+" which is not a string"))
		}
		items = append(items, v.String())
		return true
	})
	return items
}

// adjustSeparator fits a separator to the item after it.
func adjustSeparator(data, separator, next string) string {
	switch first, _ := utf8.DecodeRuneInString(next); locale.Language(data) {
	case "es":
		return spanishSeparator(separator, next)
	case "he":
		if separator == " \u05d5" && next != "" && !unicode.Is(unicode.Hebrew, first) {
			return separator + "-"
		}
	}
	return separator
}

// spanishSeparator turns "y" into "e" and "o" into "u" before the same sound.
func spanishSeparator(separator, next string) string {
	next = strings.ToLower(next)
	starts := func(prefix string) bool { return strings.HasPrefix(next, prefix) }
	switch {
	case separator == " y " && (starts("i") || starts("hi") && !starts("hia") && !starts("hie")):
		return " e "
	case separator == " o " && (starts("o") || starts("ho") || starts("8") || next == "11" || starts("11 ")):
		return " u "
	}
	return separator
}
