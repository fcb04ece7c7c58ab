package intl

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/locale"
)

// The rules here are those of Unicode CLDR. x/text's predate the "many" of the
// Romance languages, and know nothing of compact numbers.

func (g figure) operands() (whole, fraction string) {
	shift := max(g.exponent, 0)
	return g.rounded.shift(shift).split(1, g.minFraction-shift)
}

func cardinal(data string, g figure) string {
	if !g.rounded.finite() {
		return "other"
	}
	whole, fraction := g.operands()
	one := whole == "1" && fraction == ""
	switch data[:2] {
	case "ja", "ko", "zh":
		return "other"
	case "es":
		one = whole == "1" && strings.Trim(fraction, "0") == ""
	case "fr", "pt":
		one = whole == "0" || whole == "1"
	}
	one = one && (g.exponent >= 0 || data[:2] == "fr" || data[:2] == "pt")
	millions := g.exponent == 0 && fraction == "" && strings.HasSuffix(whole, "000000")
	switch {
	case one:
		return "one"
	case hasMany(data) && (millions || g.exponent < 0 || g.exponent > 5):
		return "many"
	}
	return "other"
}

func hasMany(data string) bool {
	language := data[:2]
	return language == "es" || language == "fr" || language == "it" || language == "pt"
}

func ordinal(data string, g figure) string {
	whole, fraction := g.operands()
	if !g.rounded.finite() || strings.Trim(fraction, "0") != "" {
		return "other"
	}
	last := whole[len(whole)-1]
	teen := len(whole) > 1 && whole[len(whole)-2] == '1'
	switch language := data[:2]; {
	case language == "en" && !teen && last >= '1' && last <= '3':
		return [...]string{"one", "two", "few"}[last-'1']
	case language == "sv" && !teen && (last == '1' || last == '2'), language == "fr" && whole == "1":
		return "one"
	case language == "it" && (whole == "8" || whole == "11" || whole == "80" || whole == "800"):
		return "many"
	}
	return "other"
}

func categories(data, kind string) []string {
	switch language := data[:2]; {
	case kind == "cardinal" && hasMany(data):
		return []string{"one", "many", "other"}
	case kind == "cardinal" && language != "ja" && language != "ko" && language != "zh",
		language == "fr", language == "sv":
		return []string{"one", "other"}
	case language == "en":
		return []string{"one", "two", "few", "other"}
	case language == "it":
		return []string{"many", "other"}
	}
	return []string{"other"}
}

func (s *service) newPluralRules(call goja.FunctionCall) goja.Value {
	data, tag := s.resolve(call.Argument(0))
	o := locale.NewOptions(s.r, "Intl.PluralRules", call.Argument(1))
	readMatcher(o)
	kind := o.String("type", "cardinal", "cardinal", "ordinal")
	n := numberOptions{data: data, notation: readNotation(o)}
	n.compactDisplay = o.String("compactDisplay", "short", "short", "long")
	n.precision = readPrecision(s.r, o, 0, 3, n.notation == "compact")
	f, rule := s.numberFormat(n), cardinal
	if kind == "ordinal" {
		rule = ordinal
	}
	return s.instance(func(out record) {
		out.text("locale", tag.Base())
		out.text("type", kind)
		n.describeNotation(out)
		n.describeDigits(out)
		out.list("pluralCategories", categories(data, kind))
		n.describeRounding(out)
	}, method{"select", 1, func(call goja.FunctionCall) goja.Value {
		return s.r.VM.ToValue(rule(data, f.figure(fromFloat(call.Argument(0).ToFloat()))))
	}})
}
