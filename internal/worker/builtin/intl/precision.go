package intl

import (
	"slices"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// precision holds the digit options of NumberFormat and PluralRules.
type precision struct {
	minInteger                     int
	minFraction, maxFraction       int
	minSignificant, maxSignificant int
	byFraction, bySignificant      bool // with both, priority chooses
	increment                      int
	mode, priority, trailingZeros  string
}

// readPrecision follows SetNumberFormatDigitOptions of ECMA-402.
func readPrecision(r *realm.Realm, o locale.Options, minFraction, maxFraction int, compact bool) precision {
	outOfRange := func(name string) { panic(r.NewError("RangeError", "", name+" value is out of range.")) }
	const absent = -1
	p := precision{
		minInteger:     o.Int("minimumIntegerDigits", 1, 21, 1),
		minFraction:    o.Int("minimumFractionDigits", 0, 100, absent),
		maxFraction:    o.Int("maximumFractionDigits", 0, 100, absent),
		minSignificant: o.Int("minimumSignificantDigits", 1, 21, absent),
		maxSignificant: o.Int("maximumSignificantDigits", 1, 21, absent),
		increment:      o.Int("roundingIncrement", 1, 5000, 1),
		mode: o.String("roundingMode", "halfExpand",
			"ceil", "floor", "expand", "trunc", "halfCeil", "halfFloor", "halfExpand", "halfTrunc", "halfEven"),
		priority:      o.String("roundingPriority", "auto", "auto", "morePrecision", "lessPrecision"),
		trailingZeros: o.String("trailingZeroDisplay", "auto", "auto", "stripIfInteger"),
	}
	if !slices.Contains([]int{1, 2, 5, 10, 20, 25, 50, 100, 200, 250, 500, 1000, 2000, 2500, 5000}, p.increment) {
		outOfRange("roundingIncrement")
	}
	if p.increment != 1 {
		maxFraction = minFraction
	}
	hasSignificant := p.minSignificant != absent || p.maxSignificant != absent
	hasFraction := p.minFraction != absent || p.maxFraction != absent
	p.bySignificant = p.priority != "auto" || hasSignificant
	p.byFraction = p.priority != "auto" || !hasSignificant && (hasFraction || !compact)

	p.minSignificant = max(p.minSignificant, 1)
	if p.maxSignificant == absent {
		p.maxSignificant = 21
	} else if p.maxSignificant < p.minSignificant {
		outOfRange("maximumSignificantDigits")
	}
	switch {
	case !hasFraction:
		p.minFraction, p.maxFraction = minFraction, maxFraction
	case p.minFraction == absent:
		p.minFraction = min(minFraction, p.maxFraction)
	case p.maxFraction == absent:
		p.maxFraction = max(maxFraction, p.minFraction)
	case p.byFraction && p.minFraction > p.maxFraction:
		outOfRange("maximumFractionDigits")
	}
	if !p.byFraction && !p.bySignificant {
		p.minFraction, p.maxFraction, p.maxSignificant = 0, 0, 2
		p.byFraction, p.bySignificant, p.priority = true, true, "morePrecision"
	}
	if p.increment != 1 {
		if p.bySignificant {
			panic(r.NewError("TypeError", "", "RoundingType is not fractionDigits"))
		}
		if p.minFraction != p.maxFraction {
			outOfRange("maximumFractionDigits")
		}
	}
	return p
}

// apply rounds d, and says how many fraction digits to show at least.
func (p *precision) apply(d decimal) (rounded decimal, minFraction int) {
	significant := p.bySignificant
	if significant {
		rounded = d.round(d.magnitude()-p.maxSignificant+1, p.mode)
		minFraction = p.minSignificant - 1 - rounded.magnitude()
		if p.byFraction {
			finer := rounded.magnitude()-p.maxSignificant+1 <= -p.maxFraction
			significant = finer == (p.priority == "morePrecision")
		}
	}
	switch {
	case significant:
	case p.increment == 1:
		rounded, minFraction = d.round(-p.maxFraction, p.mode), p.minFraction
	default:
		// Every increment divides 10,000, so dividing by it is exact.
		steps := d.times(10_000/p.increment).shift(-4).round(-p.maxFraction, p.mode)
		rounded, minFraction = steps.times(p.increment), p.minFraction
	}
	if p.trailingZeros == "stripIfInteger" && len(rounded.digits) <= rounded.point {
		minFraction = 0
	}
	return rounded, minFraction
}

func (p *precision) describeDigits(out record) {
	out.put("minimumIntegerDigits", p.minInteger)
	if p.byFraction {
		out.put("minimumFractionDigits", p.minFraction)
		out.put("maximumFractionDigits", p.maxFraction)
	}
	if p.bySignificant {
		out.put("minimumSignificantDigits", p.minSignificant)
		out.put("maximumSignificantDigits", p.maxSignificant)
	}
}

func (p *precision) describeRounding(out record) {
	out.put("roundingIncrement", p.increment)
	out.put("roundingMode", p.mode)
	out.put("roundingPriority", p.priority)
	out.put("trailingZeroDisplay", p.trailingZeros)
}
