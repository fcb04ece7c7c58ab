package intl

import (
	"cmp"
	"strconv"
	"strings"
)

// maxCompactMagnitude is the last magnitude in the tables. Larger numbers use its row.
const maxCompactMagnitude = 20

// The positions of the templates in SIGNS.
const (
	unsigned = iota
	minusSigned
	plusSigned
)

// A numberFormat is numberOptions with the patterns that they select.
type numberFormat struct {
	numberOptions
	table table

	point, group, minus, plus, exponent, nan string
	minGrouping, groupSize                   int

	signs      []string // SIGNS
	symbol     string   // of the currency, if signs shows one
	compactKey string   // lacks the magnitude
	names      []string // PLURALS of the unit or the currency's name, if shown
}

func newNumberFormat(n numberOptions) *numberFormat {
	t := tableOf(n.data)
	symbols := t.row("symbols")
	f := &numberFormat{
		numberOptions: n, table: t,
		point: symbols[0], group: symbols[1], minus: symbols[2], plus: symbols[3], exponent: symbols[4], nan: symbols[5],
		signs:      []string{"{0}", "{-}{0}", "{+}{0}"},
		compactKey: "compact/" + n.compactDisplay + "/",
	}
	f.minGrouping, _ = strconv.Atoi(symbols[6])
	f.groupSize, _ = strconv.Atoi(symbols[7])
	switch n.grouping {
	case "always":
		f.minGrouping = 1
	case "min2":
		f.minGrouping = 2
	}
	switch n.style {
	case "currency":
		f.selectCurrency()
	case "percent":
		f.selectUnit("percent", "short")
	case "unit":
		f.selectUnit(n.unit, n.unitDisplay)
	}
	return f
}

func (f *numberFormat) selectCurrency() {
	row := currencyRow(f.table, f.currency)
	switch f.currencyDisplay {
	case "name":
		f.names = row[7:]
		layout := f.table.row("layout/" + row[6])
		f.point, f.group = layout[6], layout[7]
		return
	case "symbol":
		row = row[1:]
	case "narrowSymbol":
		row = row[3:]
	case "code":
		row = row[5:]
	}
	layout := f.table.row("layout/" + row[1])
	f.symbol, f.compactKey = cmp.Or(row[0], f.currency), "layout/"+row[1]+"/"
	f.signs, f.point, f.group = layout[:3], layout[6], layout[7]
	if f.currencySign == "accounting" {
		f.signs = layout[3:6]
		f.groupSize, _ = strconv.Atoi(layout[8])
	}
}

func (f *numberFormat) selectUnit(unit, width string) {
	// As in Node, this pattern leaves out what a percentage is "per".
	if strings.HasPrefix(unit, "percent") && width != "long" && f.notation != "compact" {
		f.signs = f.table.row("percent")
		return
	}
	if f.names = f.table.row("unit/" + width + "/" + unit); f.names != nil {
		return
	}
	top, bottom, _ := strings.Cut(unit, "-per-")
	f.names = f.table.row("unit/" + width + "/" + top)
	per := f.table.row("per/" + width + "/" + bottom)[0]
	for i, name := range f.names {
		if name != "" {
			f.names[i] = strings.Replace(per, "{0}", name, 1)
		}
	}
}

// A figure is a number as it is shown: rounded × 10^exponent.
type figure struct {
	rounded     decimal
	minFraction int
	exponent    int
	compact     []string // the templates of its magnitude, if it has a suffix
}

// figure scales d for the notation, and rounds it.
func (f *numberFormat) figure(d decimal) figure {
	if !d.finite() {
		return figure{rounded: d}
	}
	g := f.figureAt(d, d.magnitude())
	if f.notation != "standard" && !g.rounded.zero() && g.rounded.magnitude()+g.exponent > d.magnitude() {
		// Rounding reached the next power of ten, as 999,999 does to 1M.
		g = f.figureAt(d, d.magnitude()+1)
	}
	return g
}

func (f *numberFormat) figureAt(d decimal, magnitude int) (g figure) {
	switch f.notation {
	case "scientific":
		g.exponent = magnitude
	case "engineering":
		g.exponent = magnitude - (magnitude%3+3)%3
	case "compact":
		if row := f.table.row(f.compactKey + strconv.Itoa(min(magnitude, maxCompactMagnitude))); row != nil {
			g.exponent, _ = strconv.Atoi(row[0])
			g.compact = row[1:]
		}
	}
	g.rounded, g.minFraction = f.apply(d.shift(-g.exponent))
	return g
}

func (f *numberFormat) sign(d decimal) int {
	signless := d.zero() || d.nan
	switch {
	case f.signDisplay == "never", signless && (f.signDisplay == "exceptZero" || f.signDisplay == "negative"):
		return unsigned
	case d.negative:
		return minusSigned
	case f.signDisplay == "always" || f.signDisplay == "exceptZero":
		return plusSigned
	}
	return unsigned
}

func (f *numberFormat) format(d decimal) parts {
	if f.style == "percent" {
		d = d.shift(2)
	}
	g := f.figure(d)
	sign := f.sign(g.rounded)
	template := f.signs[sign]
	switch {
	case g.compact == nil:
	case f.symbol != "":
		template = g.compact[sign]
	default:
		template = strings.Replace(template, "{0}", f.compactForm(g), 1)
	}
	out := make(parts, 0, 12)
	if f.names == nil {
		return f.expand(out, template, g)
	}

	counted, kind := g, "unit"
	if f.notation == "compact" {
		// A name agrees with the whole number, not with what stands before the suffix.
		counted.exponent = 0
		counted.rounded, counted.minFraction = f.apply(d)
	}
	if f.style == "currency" {
		kind = "currency"
	}
	before, after, numbered := strings.Cut(pluralForm(f.names, cardinal(f.data, counted)), "{0}")
	out = out.addPadded(kind, before)
	if numbered {
		out = f.expand(out, template, g)
	}
	return out.addPadded(kind, after)
}

func (f *numberFormat) compactForm(g figure) string {
	g.exponent = 0
	switch d := g.rounded; {
	case d.digits == "1" && d.point == 1 && !d.negative && !strings.Contains(form(g.compact, 2), "{0}"):
		return form(g.compact, 2) // a word that stands for the number, as in "mille"
	case cardinal(f.data, g) == "one":
		return form(g.compact, 1)
	}
	return g.compact[0]
}

// expand fills a template.
func (f *numberFormat) expand(out parts, template string, g figure) parts {
	for template != "" {
		var literal, field string
		literal, template, _ = strings.Cut(template, "{")
		field, template, _ = strings.Cut(template, "}")
		if !g.rounded.finite() && f.symbol != "" && f.spacesDigitsOnly(literal) {
			literal = ""
		}
		out = out.add("literal", literal)
		switch field {
		case "":
		case "0":
			out = f.addNumber(out, g)
		case "-":
			out = out.add("minusSign", f.minus)
		case "+":
			out = out.add("plusSign", f.plus)
		case "$":
			out = out.add("currency", f.symbol)
		case "%":
			if f.style == "unit" {
				out = out.add("unit", "%")
			} else {
				out = out.add("percentSign", "%")
			}
		default:
			out = out.add("compact", field[1:])
		}
	}
	return out
}

// spacesDigitsOnly reports whether literal is the space that parts a symbol of
// letters from a digit, in a locale that puts none after "$".
func (f *numberFormat) spacesDigitsOnly(literal string) bool {
	return literal == "\u00a0" && f.table.row("layout/" + currencyRow(f.table, "USD")[4])[0] == "{$}{0}"
}

func (f *numberFormat) addNumber(out parts, g figure) parts {
	switch {
	case g.rounded.nan:
		return out.add("nan", f.nan)
	case g.rounded.infinite:
		return out.add("infinity", "∞")
	}
	whole, fraction := g.rounded.split(f.minInteger, g.minFraction)
	if f.grouping != "" && len(whole) >= 3+f.minGrouping {
		for len(whole) > 3 {
			n := (len(whole)-4)%f.groupSize + 1
			out, whole = out.add("integer", whole[:n]).add("group", f.group), whole[n:]
		}
	}
	out = out.add("integer", whole)
	if fraction != "" {
		out = out.add("decimal", f.point).add("fraction", fraction)
	}
	if f.notation == "scientific" || f.notation == "engineering" {
		out = out.add("exponentSeparator", f.exponent)
		if g.exponent < 0 {
			out = out.add("exponentMinusSign", f.minus)
		}
		out = out.add("exponentInteger", strconv.Itoa(max(g.exponent, -g.exponent)))
	}
	return out
}
