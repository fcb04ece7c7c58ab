package regexps

import (
	"slices"
	"strconv"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
)

// A replacer builds the result of replace.
type replacer struct {
	*world
	subject *subject
	// It has either a function or a template.
	function realm.Native
	template goja.String
	literal  bool // the template has no $

	out  goja.StringBuilder
	done int // how much of the subject is dealt with
}

func (w *world) replace(re *goja.Object, s *subject, replacement goja.Value) goja.Value {
	r := &replacer{world: w, subject: s, function: w.callable(replacement)}
	if r.function == nil {
		template := w.subject(replacement)
		r.template, r.literal = template.value, !slices.Contains(template.ASCII, '$') && !slices.Contains(template.Units, '$')
	}
	if p := w.unmodified(re); p != nil {
		if !r.quickly(re, p) {
			return s.value
		}
	} else {
		r.observably(re)
	}
	r.out.WriteSubstring(s.flat, min(r.done, s.Len()), s.Len())
	return r.out.String()
}

// quickly reports whether there was a match.
func (r *replacer) quickly(re *goja.Object, p *pattern) (found bool) {
	if !p.flags.Has(matcher.Global) {
		_, spans := r.step(re, r.subject)
		if spans != nil {
			r.replaceSpans(p, spans)
		}
		return spans != nil
	}
	setLastIndex(re, 0)
	var waiting []int32 // a function is called only after the last search, as RegExp.$1 shows
	for spans := range r.findAll(p, r.subject) {
		if found = true; r.function != nil {
			waiting = append(waiting, spans...)
		} else {
			r.replaceSpans(p, spans)
		}
	}
	for spans := range slices.Chunk(waiting, 2*p.program.Groups) {
		r.replaceSpans(p, spans)
	}
	return found
}

func (r *replacer) replaceSpans(p *pattern, spans []int32) {
	start := int(spans[0])
	r.out.WriteSubstring(r.subject.flat, min(r.done, start), start)
	if r.done = int(spans[1]); r.literal {
		r.out.WriteString(r.template)
		return
	}
	captures := make([]goja.Value, p.program.Groups, p.program.Groups+3)
	for i := range captures {
		captures[i] = r.subject.capture(spans, int32(i))
	}
	r.substitute(&r.out, captures, start, r.groups(p, spans, func(group int32) goja.Value { return captures[group] }))
}

func (r *replacer) observably(re *goja.Object) {
	_, flags := r.flagsOf(re)
	if flags.Has(matcher.Global) {
		setLastIndex(re, 0)
	}
	var results []*goja.Object
	for len(results) == 0 || flags.Has(matcher.Global) {
		result, _ := r.executeOn(re, r.subject, flags)
		if result == nil {
			break
		}
		results = append(results, result)
	}
	for _, result := range results {
		groups := toLength(get(result, "length"))
		matched := r.toString(get(result, "0"))
		start, captures := min(toLength(get(result, "index")), r.subject.Len()), []goja.Value{matched}
		for i := 1; i < groups; i++ {
			capture := get(result, strconv.Itoa(i))
			if !goja.IsUndefined(capture) {
				capture = r.toString(capture)
			}
			captures = append(captures, capture)
		}
		var b goja.StringBuilder
		if r.substitute(&b, captures, start, get(result, "groups")); start >= r.done {
			r.out.WriteSubstring(r.subject.flat, r.done, start)
			r.out.WriteString(b.String())
			r.done = start + matched.Length()
		}
	}
}

// substitute writes what stands for one match. The first capture is all of it.
func (r *replacer) substitute(b *goja.StringBuilder, captures []goja.Value, start int, groups goja.Value) {
	named := !goja.IsUndefined(groups)
	if r.function != nil {
		args := append(captures, r.VM.ToValue(start), r.subject.value)
		if named {
			args = append(args, groups)
		}
		b.WriteString(r.toString(r.function(goja.FunctionCall{This: goja.Undefined(), Arguments: args})))
		return
	}
	var byName *goja.Object
	if named {
		byName = groups.ToObject(r.VM)
	}
	t, length, copied := r.template, r.template.Length(), 0
	for i := 0; i+1 < length; i++ {
		if t.CharAt(i) != '$' {
			continue
		}
		if value, end := r.expand(i, captures, start, byName); value != nil {
			if b.WriteSubstring(t, copied, i); !goja.IsUndefined(value) {
				b.WriteString(r.toString(value))
			}
			copied, i = end, end-1
		}
	}
	b.WriteSubstring(t, copied, length)
}

// expand gives what the $ at i in the template stands for, or nil, and where that ends.
func (r *replacer) expand(i int, captures []goja.Value, start int, byName *goja.Object) (value goja.Value, end int) {
	t, s := r.template, r.subject
	digit := func(i int) (int, bool) {
		if i < t.Length() && t.CharAt(i)-'0' <= 9 {
			return int(t.CharAt(i) - '0'), true
		}
		return 0, false
	}
	switch end = i + 2; t.CharAt(i + 1) {
	case '$':
		return t.Substring(i, i+1), end
	case '&':
		return captures[0], end
	case '`':
		return s.flat.Substring(0, start), end
	case '\'':
		return s.flat.Substring(min(start+captures[0].(goja.String).Length(), s.Len()), s.Len()), end
	case '<':
		for ; byName != nil && end < t.Length(); end++ {
			if t.CharAt(end) == '>' {
				return get(byName, t.Substring(i+2, end).String()), end + 1
			}
		}
	}
	group, ok := digit(i + 1)
	if second, two := digit(i + 2); ok && two && group*10+second < len(captures) {
		group, end = group*10+second, end+1
	}
	if group == 0 || group >= len(captures) {
		return nil, 0
	}
	return captures[group], end
}
