package intl

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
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
	table  table
	digits locale.Digits

	point, group, minus, plus, exponent, nan, percent string
	minGrouping, groupSize                            int

	signs      []string // SIGNS
	digitless  []string // SIGNS for NaN and infinity, if a currency has its own
	symbol     string   // of the currency, if signs shows one
	compactKey string   // lacks the magnitude
	names      []string // PLURALS of the unit or the currency's name, if shown
}

func newNumberFormat(n numberOptions) *numberFormat {
	t := tableOf(n.data)
	symbols := t.row("symbols")
	f := &numberFormat{
		numberOptions: n, table: t, digits: locale.DigitsOf(n.data), percent: symbols[8],
		point: symbols[0], group: symbols[1], minus: symbols[2], plus: symbols[3], exponent: symbols[4], nan: symbols[5],
		signs:      t.row("decimal"),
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
	f.signs, f.point, f.group, f.digitless = layout[:3], layout[6], layout[7], layout[9:12]
	if f.currencySign == "accounting" {
		f.signs, f.digitless = layout[3:6], layout[12:]
		f.groupSize, _ = strconv.Atoi(layout[8])
	}
}

func (f *numberFormat) selectUnit(unit, width string) {
	// As in Node, this pattern leaves out what a percentage is "per".
	if strings.HasPrefix(unit, "percent") && width != "long" && f.notation != "compact" {
		f.signs = f.table.row("percent")
		f.groupSize, _ = strconv.Atoi(f.signs[3])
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
	compactKey  string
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
		g.compactKey = f.compactKey + strconv.Itoa(min(magnitude, maxCompactMagnitude))
		if row := f.table.row(g.compactKey); row != nil {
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
	case !d.finite() && f.digitless != nil:
		template = f.digitless[sign]
	case g.compact == nil:
	case f.symbol != "":
		template = g.compact[sign]
		if row := f.table.row(g.compactKey + "/" + f.suffixCategory(g)); row != nil {
			template = row[1+sign]
		}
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

// suffixCategory is the plural category of what stands before a compact suffix.
func (f *numberFormat) suffixCategory(g figure) string {
	g.exponent = 0
	return cardinal(f.data, g)
}

func (f *numberFormat) compactForm(g figure) string {
	word := form(g.compact, len(categories))
	if d := g.rounded; d.digits == "1" && d.point == 1 && !d.negative && !strings.Contains(word, "{0}") {
		return word // it stands for the number, as "mille" does
	}
	return pluralForm(g.compact, f.suffixCategory(g))
}

// expand fills a template.
func (f *numberFormat) expand(out parts, template string, g figure) parts {
	for template != "" {
		var literal, field string
		literal, template, _ = strings.Cut(template, "{")
		field, template, _ = strings.Cut(template, "}")
		out = out.add("literal", literal)
		switch field {
		case "":
		case "0":
			out = f.addNumber(out, g)
		case "-":
			out = out.add("minusSign", f.minus)
		case "e":
			out = out.add("exponentMinusSign", f.minus)
		case "+":
			out = out.add("plusSign", f.plus)
		case "$":
			out = out.add("currency", f.symbol)
		case "%":
			if f.style == "unit" {
				out = out.add("unit", f.percent)
			} else {
				out = out.add("percentSign", f.percent)
			}
		default:
			out = out.add("compact", field[1:])
		}
	}
	return out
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
			out, whole = out.add("integer", f.digits.Spell(whole[:n])).add("group", f.group), whole[n:]
		}
	}
	out = out.add("integer", f.digits.Spell(whole))
	if fraction != "" {
		out = out.add("decimal", f.point).add("fraction", f.digits.Spell(fraction))
	}
	if f.notation == "scientific" || f.notation == "engineering" {
		out = out.add("exponentSeparator", f.exponent)
		if g.exponent < 0 {
			out = f.expand(out, f.table.row("exponent")[0], g)
		}
		out = out.add("exponentInteger", f.digits.Spell(strconv.Itoa(max(g.exponent, -g.exponent))))
	}
	return out
}
