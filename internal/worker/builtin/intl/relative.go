package intl

import (
	"math"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

func (s *service) newRelativeTimeFormat(call goja.FunctionCall) goja.Value {
	r := s.r
	data, tag := s.resolve(call.Argument(0))
	o := locale.NewOptions(r, "Intl.RelativeTimeFormat", call.Argument(1))
	readMatcher(o)
	readNumberingSystem(r, o, data)
	style := o.String("style", "long", "long", "short", "narrow")
	numeric := o.String("numeric", "always", "always", "auto")
	numbers := s.numberFormat(numberOptions{
		data: data, notation: "standard", grouping: "auto", signDisplay: "never",
		precision: precision{minInteger: 1, maxFraction: 3, byFraction: true, increment: 1, mode: "halfEven"},
	})

	format := func(name string, call goja.FunctionCall) parts {
		value, given := call.Argument(0).ToFloat(), call.Argument(1).String()
		name = "Intl.RelativeTimeFormat.prototype." + name + "()"
		if math.IsNaN(value) || math.IsInf(value, 0) {
			panic(r.NewError("RangeError", "", "Value need to be finite number for "+name))
		}
		unit := strings.TrimSuffix(given, "s")
		key := "relative/" + style + "/" + unit
		words := numbers.table.row(key)
		if words == nil || strings.Contains(unit, "/") {
			panic(r.NewError("RangeError", "", "Invalid unit argument for "+name+" '"+given+"'"))
		}
		// As in Node, a value that is whole to two places gets the word.
		if n := math.Round(value*100) / 100; numeric == "auto" && math.Abs(n) <= 2 && n == math.Trunc(n) && words[int(n)+2] != "" {
			return parts{}.add("literal", words[int(n)+2])
		}
		tense := "/future"
		if math.Signbit(value) {
			tense = "/past"
		}
		g := numbers.figure(fromFloat(value))
		before, after, numbered := strings.Cut(pluralForm(numbers.table.row(key+tense), cardinal(data, g)), "{0}")
		if !numbered {
			return parts{}.add("literal", before)
		}
		digits := numbers.addNumber(nil, g)
		for i := range digits {
			digits[i].unit = unit
		}
		return append(parts{}.add("literal", before), digits...).add("literal", after)
	}
	return s.instance(func(out record) {
		out.put("locale", digitsTag(tag))
		out.put("style", style)
		out.put("numeric", numeric)
		out.put("numberingSystem", numbers.digits.Name)
	}, method{"format", 2, func(call goja.FunctionCall) goja.Value {
		return format("format", call).text(r)
	}}, method{"formatToParts", 2, func(call goja.FunctionCall) goja.Value {
		return format("formatToParts", call).array(r)
	}})
}
