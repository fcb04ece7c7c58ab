package intl

import (
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// numberOptions is the resolved options of a NumberFormat.
type numberOptions struct {
	data, tag                               string
	style                                   string
	currency, currencyDisplay, currencySign string
	unit, unitDisplay                       string
	notation, compactDisplay                string
	grouping, signDisplay                   string
	precision
}

func (s *service) readNumberOptions(method string, locales, options goja.Value) numberOptions {
	r := s.r
	var n numberOptions
	data, tag := s.resolve(locales)
	n.data, n.tag = data, digitsTag(tag)
	o := locale.NewOptions(r, method, options)
	readMatcher(o)
	readNumberingSystem(r, o, data)
	n.style = o.String("style", "decimal", "decimal", "percent", "currency", "unit")

	n.currency = o.String("currency", absentText)
	if n.currency == absentText {
		if n.style == "currency" {
			panic(r.NewError("TypeError", "", "Currency code is required with currency style."))
		}
	} else if len(n.currency) != 3 || strings.Trim(strings.ToUpper(n.currency), "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		panic(r.NewError("RangeError", "", "Invalid currency code : "+n.currency))
	}
	n.currency = strings.ToUpper(n.currency)
	n.currencyDisplay = o.String("currencyDisplay", "symbol", "symbol", "narrowSymbol", "code", "name")
	if n.style == "currency" && n.currencyDisplay == "name" && data == "tr-TR" { // Node mixes the symbol into it.
		panic(locale.Lacks(r, "the names of currencies; tr is", tag))
	}
	n.currencySign = o.String("currencySign", "standard", "standard", "accounting")

	n.unit = o.String("unit", absentText)
	if n.unit == absentText {
		if n.style == "unit" {
			panic(r.NewError("TypeError", "", "Invalid unit argument for "+method+"() ''"))
		}
	} else if !validUnit(tableOf(data), n.unit) {
		panic(r.NewError("RangeError", "", "Invalid unit argument for "+method+"() '"+n.unit+"'"))
	}
	n.unitDisplay = o.String("unitDisplay", "short", "short", "long", "narrow")
	n.notation = readNotation(o)

	minFraction, maxFraction := 0, 3
	switch {
	case n.style == "currency" && n.notation == "standard":
		minFraction, _ = strconv.Atoi(currencyRow(tableOf(data), n.currency)[0])
		maxFraction = minFraction
	case n.style == "percent":
		maxFraction = 0
	}
	n.precision = readPrecision(r, o, minFraction, maxFraction, n.notation == "compact")
	n.compactDisplay = o.String("compactDisplay", "short", "short", "long")
	n.grouping = readGrouping(o, n.notation)
	n.signDisplay = o.String("signDisplay", "auto", "auto", "never", "always", "exceptZero", "negative")
	if n.signDisplay == "never" {
		n.currencySign = "standard" // as in Node
	}
	return n
}

// absentText marks a missing option where the empty string is a bad value. No
// script's string converts to it, since it is not UTF-8.
const absentText = "\xff"

func readMatcher(o locale.Options) { o.String("localeMatcher", "", "lookup", "best fit") }

func readNotation(o locale.Options) string {
	return o.String("notation", "standard", "standard", "scientific", "engineering", "compact")
}

func readNumberingSystem(r *realm.Realm, o locale.Options, data string) {
	own := locale.DigitsOf(data).Name
	switch system := o.String("numberingSystem", own); {
	case len(system) < 3:
		panic(r.NewError("RangeError", "", "Invalid numberingSystem : "+system))
	case system != own:
		panic(o.Unsupported("numberingSystem", system))
	}
}

// digitsTag is the resolved locale of a format that heeds -u-nu.
func digitsTag(tag locale.Tag) string {
	if system := tag.Keyword("nu"); system != "" {
		return tag.Base() + "-u-nu-" + system
	}
	return tag.Base()
}

// readGrouping returns "" for no grouping.
func readGrouping(o locale.Options, notation string) string {
	if v := o.Get("useGrouping"); v != nil {
		if !v.ToBoolean() {
			return ""
		}
		switch text := v.String(); {
		case text == "true" && !goja.IsString(v):
			return "always"
		case text == "always" || text == "auto" || text == "min2":
			return text
		case text != "true" && text != "false":
			panic(o.OutOfRange("useGrouping", text))
		}
	}
	if notation == "compact" {
		return "min2"
	}
	return "auto"
}

func validUnit(t table, unit string) bool {
	top, bottom, compound := strings.Cut(unit, "-per-")
	return t.row("per/long/"+top) != nil && (!compound || t.row("per/long/"+bottom) != nil)
}

func currencyRow(t table, code string) []string {
	if row := t.row("currency/" + code); row != nil {
		return row
	}
	const unknown = "ZZZ"
	row := t.row("currency/" + unknown)
	for i := range row {
		row[i] = strings.Replace(row[i], unknown, code, 1)
	}
	return row
}

func (n *numberOptions) describe(out record) {
	out.put("locale", n.tag)
	out.put("numberingSystem", locale.DigitsOf(n.data).Name)
	out.put("style", n.style)
	switch n.style {
	case "currency":
		out.put("currency", n.currency)
		out.put("currencyDisplay", n.currencyDisplay)
		out.put("currencySign", n.currencySign)
	case "unit":
		out.put("unit", n.unit)
		out.put("unitDisplay", n.unitDisplay)
	}
	n.describeDigits(out)
	if n.grouping == "" {
		out.put("useGrouping", false)
	} else {
		out.put("useGrouping", n.grouping)
	}
	n.describeNotation(out)
	out.put("signDisplay", n.signDisplay)
	n.describeRounding(out)
}

func (n *numberOptions) describeNotation(out record) {
	out.put("notation", n.notation)
	if n.notation == "compact" {
		out.put("compactDisplay", n.compactDisplay)
	}
}
