// Package intl gives scripts Intl and the locale-aware methods of numbers,
// strings and arrays. Intl.DateTimeFormat comes from package datetime.
package intl

import (
	_ "embed" // for the JavaScript source
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed intl.js
var text string

var source = realm.Source{Name: "intl", Text: text}

// Library is the global Intl. The methods that it patches are all Go, so they
// work without loading it.
var Library = realm.Library{Name: "intl", Globals: []string{"Intl"}, Load: load, Patch: patch}

// A service keeps the formatters that a realm has used.
type service struct {
	r         *realm.Realm
	locales   cache[localeRequest, resolvedLocale]
	numbers   cache[numberOptions, *numberFormat]
	collators cache[collatorOptions, *collator]
	joining   []*goja.Object // the arrays that toLocaleString is inside
}

type localeRequest struct {
	tag      string
	withKeys bool
}

type resolvedLocale struct {
	data string
	tag  locale.Tag
}

// maxCached bounds each cache. A full one starts afresh.
const maxCached = 64

type cache[K comparable, V any] map[K]V

func (c *cache[K, V]) get(key K, build func(K) V) V {
	v, ok := (*c)[key]
	if !ok {
		v = build(key)
		if *c == nil || len(*c) >= maxCached {
			*c = cache[K, V]{}
		}
		(*c)[key] = v
	}
	return v
}

// resolve is locale.ResolveTag, quick for a string that it has seen.
func (s *service) resolve(locales goja.Value, keys ...string) (string, locale.Tag) {
	if !goja.IsString(locales) {
		return locale.ResolveTag(s.r, locales, keys...)
	}
	found := s.locales.get(localeRequest{locales.String(), len(keys) > 0}, func(localeRequest) resolvedLocale {
		data, tag := locale.ResolveTag(s.r, locales, keys...)
		return resolvedLocale{data, tag}
	})
	return found.data, found.tag
}

func (s *service) numberFormat(n numberOptions) *numberFormat {
	return s.numbers.get(n, newNumberFormat)
}

func load(r *realm.Realm) *goja.Object {
	s := &service{r: r}
	return r.Evaluate(&source, map[string]realm.Native{
		"NumberFormat":       s.newNumberFormat,
		"Collator":           s.newCollator,
		"PluralRules":        s.newPluralRules,
		"RelativeTimeFormat": s.newRelativeTimeFormat,
		"ListFormat":         s.newListFormat,
		"Segmenter":          s.newSegmenter,
		"DisplayNames":       s.newDisplayNames,
		"DurationFormat":     s.newDurationFormat,
		"supported":          func(call goja.FunctionCall) goja.Value { return locale.SupportedOf(r, call.Argument(0)) },
		"canonical": func(call goja.FunctionCall) goja.Value {
			var tags []any
			for _, tag := range locale.List(r, call.Argument(0)) {
				tags = append(tags, tag.String())
			}
			return r.VM.NewArray(tags...)
		},
	})
}

type method struct {
	name   string
	length int
	fn     realm.Native
}

// instance returns what intl.js keeps in a private field: the functions that do
// an instance's work. Those that scripts get, such as format, have no name in Node.
func (s *service) instance(describe func(record), methods ...method) goja.Value {
	r := s.r
	o := r.VM.CreateObject(nil)
	for _, m := range methods {
		r.Put(o, m.name, r.Function("", m.length, m.fn))
	}
	r.Put(o, "resolvedOptions", r.Function("", 0, func(goja.FunctionCall) goja.Value {
		out := newRecord(r)
		describe(out)
		return out.object
	}))
	return o
}

// formats returns the methods format and formatToParts.
func (s *service) formats(format func(goja.Value) parts) []method {
	return []method{
		{"format", 1, func(call goja.FunctionCall) goja.Value { return format(call.Argument(0)).text(s.r) }},
		{"formatToParts", 1, func(call goja.FunctionCall) goja.Value { return format(call.Argument(0)).array(s.r) }},
	}
}

func (s *service) newNumberFormat(call goja.FunctionCall) goja.Value {
	f := s.numberFormat(s.readNumberOptions("Intl.NumberFormat", call.Argument(0), call.Argument(1)))
	return s.instance(f.describe, s.formats(func(v goja.Value) parts { return f.format(toDecimal(s.primitive(v))) })...)
}

// primitive converts an object as arithmetic would, but leaves a string or a
// BigInt as it is, so that a decimal class keeps its digits.
func (s *service) primitive(v goja.Value) goja.Value {
	o, ok := v.(*goja.Object)
	if !ok {
		return v
	}
	if convert := o.GetSymbol(goja.SymToPrimitive); convert != nil && convert.ToBoolean() {
		return s.r.Call(convert, o, s.r.VM.ToValue("number"))
	}
	for name := range strings.SplitSeq("valueOf toString", " ") {
		if _, ok := goja.AssertFunction(o.Get(name)); ok {
			result := s.r.Call(o.Get(name), o)
			if _, isObject := result.(*goja.Object); !isObject {
				return result
			}
		}
	}
	panic(s.r.NewError("TypeError", "", "Cannot convert object to primitive value"))
}
