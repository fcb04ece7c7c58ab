package intl

import (
	"math"
	"math/big"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
)

// Positions in durationUnits.
const (
	days = iota + 3
	hours
	minutes
	seconds
)

var durationUnits = [...]struct {
	name        string
	nanoseconds int64 // zero if it varies
}{
	{"year", 0}, {"month", 0}, {"week", 0}, {"day", 86400e9}, {"hour", 3600e9}, {"minute", 60e9},
	{"second", 1e9}, {"millisecond", 1e6}, {"microsecond", 1e3}, {"nanosecond", 1},
}

// A duration is a whole, unsigned amount of each unit.
type duration struct {
	amounts  [len(durationUnits)]float64
	negative bool
}

type durationFormat struct {
	s              *service
	data, style    string
	styles, shown  [len(durationUnits)]string
	fractionDigits int // -1: as many as it takes
}

func (s *service) newDurationFormat(call goja.FunctionCall) goja.Value {
	data, tag := s.resolve(call.Argument(0))
	o := s.objectOptions("Intl.DurationFormat", call.Argument(1))
	readNumberingSystem(s.r, o, data)
	f := &durationFormat{s: s, data: data, style: o.String("style", "short", "long", "short", "narrow", "digital")}
	for i := range durationUnits {
		f.readUnit(o, i)
	}
	f.fractionDigits = o.Int("fractionalDigits", 0, 9, -1)
	return s.instance(func(out record) {
		out.put("locale", digitsTag(tag))
		out.put("numberingSystem", locale.DigitsOf(data).Name)
		out.put("style", f.style)
		for i, unit := range durationUnits {
			out.put(unit.name+"s", f.styles[i])
			out.put(unit.name+"sDisplay", f.shown[i])
		}
		if f.fractionDigits >= 0 {
			out.put("fractionalDigits", f.fractionDigits)
		}
	}, s.formats(func(v goja.Value) parts { return f.format(s.readDuration(v)) })...)
}

// numeric reports whether a unit is shown as on a clock, without its name.
func (f *durationFormat) numeric(i int) bool {
	return i >= 0 && i < len(f.styles) && (f.styles[i] == "numeric" || f.styles[i] == "2-digit")
}

func (f *durationFormat) readUnit(o locale.Options, i int) {
	name, allowed := durationUnits[i].name+"s", []string{"long", "short", "narrow", "numeric", "2-digit"}
	switch {
	case i < hours:
		allowed = allowed[:3]
	case i > seconds:
		allowed = allowed[:4]
	}
	style, shown := o.String(name, "", allowed...), "always"
	continuesClock := f.numeric(i-1) && i <= seconds
	switch {
	case style != "":
	case f.style == "digital" && i < hours:
		style, shown = "short", "auto"
	case f.style == "digital" || f.numeric(i-1):
		style = "numeric"
	default:
		style, shown = f.style, "auto"
	}
	fractional := i > seconds && style == "numeric"
	if fractional {
		shown = "auto"
	}
	f.styles[i], f.shown[i] = style, o.String(name+"Display", shown, "auto", "always")
	if fractional && f.shown[i] == "always" || f.numeric(i-1) && !f.numeric(i) {
		panic(f.s.r.NewError("RangeError", "", "Invalid object : #<Object>"))
	}
	if continuesClock {
		f.styles[i] = "2-digit"
	}
}

func (s *service) readDuration(v goja.Value) (d duration) {
	r := s.r
	o, ok := v.(*goja.Object)
	if goja.IsString(v) {
		panic(r.NewError("RangeError", "", "Invalid object : "+v.String()))
	} else if !ok {
		panic(r.NewError("TypeError", "", "Temporal error: Duration argument must be an object."))
	}
	var given, positive bool
	for i, unit := range durationUnits {
		field := o.Get(unit.name + "s")
		if field == nil || goja.IsUndefined(field) {
			continue
		}
		n := field.ToNumber().ToFloat()
		if math.IsNaN(n) {
			n = 0 // as in Node
		}
		if math.IsInf(n, 0) || n != math.Trunc(n) {
			panic(r.NewError("RangeError", "", "Temporal error: Number not integral."))
		}
		given, positive, d.negative, d.amounts[i] = true, positive || n > 0, d.negative || n < 0, math.Abs(n)
	}
	if !given {
		panic(r.NewError("TypeError", "", "Temporal error: Duration argument must contain at least one date/time field."))
	}
	if positive && d.negative || slices.Max(d.amounts[:days]) >= 1<<32 || d.total(days).Cmp(new(big.Int).Lsh(big.NewInt(1e9), 53)) >= 0 {
		panic(r.NewError("RangeError", "", "Invalid object : #<Object>"))
	}
	return d
}

// total is a unit and all the smaller ones, in nanoseconds.
func (d *duration) total(from int) *big.Int {
	sum := new(big.Int)
	for i := from; i < len(d.amounts); i++ {
		n, _ := big.NewFloat(d.amounts[i]).Int(nil)
		sum.Add(sum, n.Mul(n, big.NewInt(durationUnits[i].nanoseconds)))
	}
	return sum
}

func (f *durationFormat) format(d duration) parts {
	var items []parts
	onClock := false // the last unit shown was numeric
	for i, unit := range durationUnits {
		n := numberOptions{
			data: f.data, style: "unit", unit: unit.name, unitDisplay: f.styles[i],
			notation: "standard", grouping: "auto", signDisplay: "auto",
			precision: precision{minInteger: 1, maxFraction: 9, byFraction: true, increment: 1, mode: "trunc"},
		}
		if f.numeric(i) {
			n.style, n.grouping = "decimal", ""
		}
		if f.styles[i] == "2-digit" {
			n.minInteger = 2
		}
		amount, last := fromFloat(d.amounts[i]), i >= seconds && f.numeric(i+1)
		if last {
			amount = parseDecimal(d.total(i).String()).shift(-9 + 3*(i-seconds))
			if f.fractionDigits >= 0 {
				n.minFraction, n.maxFraction = f.fractionDigits, f.fractionDigits
			}
		}
		between := onClock && i == minutes && (f.shown[seconds] == "always" || d.total(seconds).Sign() != 0)
		if !amount.zero() || f.shown[i] == "always" || between {
			amount.negative = d.negative && items == nil
			item := f.s.numberFormat(n).format(amount)
			for j := range item {
				item[j].unit = unit.name
			}
			// As in Node, the colon stays even if the unit before it is hidden or named.
			if items != nil && (f.numeric(i-1) || i == seconds && f.numeric(i)) {
				items[len(items)-1] = append(items[len(items)-1].add("literal", tableOf(f.data).row("clock")[0]), item...)
			} else {
				items = append(items, item)
			}
			onClock = f.numeric(i)
		}
		if last {
			break
		}
	}
	width := f.style
	if width == "digital" {
		width = "short"
	}
	var out parts
	separators := tableOf(f.data).row("list/" + width + "/unit")
	for i, item := range items {
		separator := adjustSeparator(f.data, separatorBefore(separators, i, len(items)), item[0].text)
		out = append(out.add("literal", separator), item...)
	}
	return out
}
