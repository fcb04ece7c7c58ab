package intl

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

// The rules here are those of Unicode CLDR. x/text's predate the "many" of the
// Romance languages, and know nothing of compact numbers.

// operands is what the rules ask about a number, named as in CLDR.
type operands struct {
	i, f  int  // the digits before and after the point
	v     int  // how many are shown after it
	whole bool // all of those are zeros
}

func (g figure) operands() operands {
	// The rules look at the last six digits, and at whether there are more.
	number := func(digits string) int {
		if digits = strings.TrimLeft(digits, "0"); len(digits) > 6 {
			digits = "1" + digits[len(digits)-6:]
		}
		n, _ := strconv.Atoi("0" + digits)
		return n
	}
	whole, fraction := g.rounded.shift(g.exponent).split(1, g.minFraction-g.exponent)
	f := number(fraction)
	return operands{i: number(whole), f: f, v: len(fraction), whole: f == 0}
}

// is reports whether the number equals one of values.
func (n operands) is(values ...int) bool { return n.whole && slices.Contains(values, n.i) }

// endsIn reports whether the last digit of n is from low to high, and n is no teen.
func endsIn(n, low, high int) bool { return n%10 >= low && n%10 <= high && n%100/10 != 1 }

// A rule has the condition of each category that a language has.
type rule struct{ zero, one, two, few, many bool }

func (r rule) category() string {
	switch {
	case r.zero:
		return "zero"
	case r.one:
		return "one"
	case r.two:
		return "two"
	case r.few:
		return "few"
	case r.many:
		return "many"
	}
	return "other"
}

func cardinal(data string, g figure) string {
	if !g.rounded.finite() {
		return "other"
	}
	n := g.operands()
	i, f, bare := n.i, n.f, n.v == 0
	millions := g.exponent == 0 && bare && i != 0 && i%1e6 == 0 || g.exponent < 0 || g.exponent > 5
	r := rule{one: bare && i == 1}
	switch locale.Language(data) {
	case "id", "ja", "ko", "ms", "th", "vi", "zh":
		r.one = false
	case "bg", "el", "hu", "nb", "tr":
		r.one = n.is(1)
	case "bn", "fa", "hi":
		r.one = i == 0 || n.is(1)
	case "da":
		r.one = n.is(1) || !n.whole && i <= 1
	case "es":
		r.one, r.many = n.is(1), millions
	case "fr", "pt":
		r.one, r.many = r.one || i <= 1 && data != "pt-PT" && !millions, millions
	case "it":
		r.many = millions
	case "pl":
		r.few, r.many = bare && endsIn(i, 2, 4), bare
	case "ru", "uk":
		r = rule{one: bare && endsIn(i, 1, 1), few: bare && endsIn(i, 2, 4), many: bare}
	case "cs", "sk":
		r.few, r.many = bare && i >= 2 && i <= 4, !bare
	case "hr", "sr":
		r = rule{one: bare && endsIn(i, 1, 1) || endsIn(f, 1, 1), few: bare && endsIn(i, 2, 4) || endsIn(f, 2, 4)}
	case "ro":
		r.few = !bare || i == 0 || i%100 >= 1 && i%100 <= 19
	case "fil":
		if bare {
			f = i
		}
		r.one = f%10 != 4 && f%10 != 6 && f%10 != 9
	case "he":
		r.one, r.two = r.one || i == 0 && !bare, bare && i == 2
	case "ar":
		r = rule{zero: n.is(0), one: n.is(1), two: n.is(2), few: n.whole && i%100 >= 3 && i%100 <= 10, many: n.whole && i%100 >= 11}
	}
	return r.category()
}

func ordinal(data string, g figure) string {
	if !g.rounded.finite() {
		return "other"
	}
	n := g.operands()
	ends := func(low, high int) bool { return n.whole && endsIn(n.i, low, high) }
	var r rule
	switch locale.Language(data) {
	case "en":
		r = rule{one: ends(1, 1), two: ends(2, 2), few: ends(3, 3)}
	case "sv":
		r.one = ends(1, 2)
	case "uk":
		r.few = ends(3, 3)
	case "fil", "fr", "ms", "ro", "vi":
		r.one = n.is(1)
	case "hu":
		r.one = n.is(1, 5)
	case "it":
		r.many = n.is(8, 11, 80, 800)
	case "hi":
		r = rule{one: n.is(1), two: n.is(2, 3), few: n.is(4), many: n.is(6)}
	case "bn":
		r = rule{one: n.is(1, 5, 7, 8, 9, 10), two: n.is(2, 3), few: n.is(4), many: n.is(6)}
	}
	return r.category()
}

func (s *service) newPluralRules(call goja.FunctionCall) goja.Value {
	data, tag := s.resolve(call.Argument(0))
	o := locale.NewOptions(s.r, "Intl.PluralRules", call.Argument(1))
	readMatcher(o)
	kind := o.String("type", "cardinal", "cardinal", "ordinal")
	n := numberOptions{data: data, notation: readNotation(o)}
	n.compactDisplay = o.String("compactDisplay", "short", "short", "long")
	n.precision = readPrecision(s.r, o, 0, 3, n.notation == "compact")
	f, choose := s.numberFormat(n), cardinal
	if kind == "ordinal" {
		choose = ordinal
	}
	return s.instance(func(out record) {
		out.put("locale", tag.Base())
		out.put("type", kind)
		n.describeNotation(out)
		n.describeDigits(out)
		var names []any
		for _, name := range f.table.row(kind) {
			names = append(names, name)
		}
		out.put("pluralCategories", s.r.VM.NewArray(names...))
		n.describeRounding(out)
	}, method{"select", 1, func(call goja.FunctionCall) goja.Value {
		return s.r.VM.ToValue(choose(data, f.figure(fromFloat(call.Argument(0).ToFloat()))))
	}})
}
