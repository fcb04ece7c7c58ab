package regexps

import (
	"math"
	"strconv"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
)

func (w *world) split(re *goja.Object, s *subject, limit goja.Value) goja.Value {
	species := w.species(re)
	if _, converts := limit.(*goja.Object); !converts && species == goja.Value(w.constructor) {
		// A getter of Symbol.match could tell that no copy is made, but only by not being called.
		if p := w.unmodified(re); p != nil {
			return w.VM.NewArray(w.splitQuickly(p, s, toLimit(limit))...)
		}
	}
	letters, flags := w.flagsOf(re)
	if !flags.Has(matcher.Sticky) {
		letters = letters.Concat(goja.StringFromUTF16([]uint16{'y'}))
	}
	splitter := w.Construct(species, re, letters)
	return w.VM.NewArray(w.splitObservably(splitter, s, toLimit(limit), flags.CodePoints())...)
}

func toLimit(v goja.Value) int {
	if goja.IsUndefined(v) {
		return math.MaxUint32
	}
	n := math.Mod(v.ToNumber().ToFloat(), 1<<32)
	if math.IsNaN(n) {
		return 0
	}
	return int(uint32(int64(n)))
}

func (w *world) splitQuickly(p *pattern, s *subject, limit int) (pieces []any) {
	if limit == 0 || s.Len() == 0 && w.find(p, s, 0, true) != nil {
		return nil
	}
	done := 0
	for from := 0; from < s.Len() && len(pieces) < limit; {
		spans := w.find(p, s, from, false)
		if spans == nil || int(spans[0]) == s.Len() {
			break
		}
		if int(spans[1]) == done {
			from = s.Next(from, p.flags.CodePoints())
			continue
		}
		pieces = append(pieces, s.piece(done, int(spans[0])))
		for i := 1; i < p.program.Groups; i++ {
			pieces = append(pieces, s.capture(spans, int32(i)))
		}
		done, from = int(spans[1]), int(spans[1])
	}
	pieces = append(pieces, s.piece(done, s.Len()))
	return pieces[:min(len(pieces), limit)]
}

func (w *world) splitObservably(splitter *goja.Object, s *subject, limit int, codePoints bool) (pieces []any) {
	if limit == 0 || s.Len() == 0 && w.execute(splitter, splitter.Get("exec"), s) != nil {
		return nil
	}
	done := 0
	for from := 0; from < s.Len(); {
		setLastIndex(splitter, from)
		result, end := w.execute(splitter, splitter.Get("exec"), s), done
		if result != nil {
			end = min(toLength(get(splitter, "lastIndex")), s.Len())
		}
		if end == done {
			from = s.Next(from, codePoints)
			continue
		}
		if pieces = append(pieces, s.piece(done, from)); len(pieces) == limit {
			return pieces
		}
		for i, groups := 1, toLength(get(result, "length")); i < groups; i++ {
			if pieces = append(pieces, get(result, strconv.Itoa(i))); len(pieces) == limit {
				return pieces
			}
		}
		done, from = end, end
	}
	return append(pieces, s.piece(done, s.Len()))
}
