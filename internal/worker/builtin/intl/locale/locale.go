// Package locale reads the locales and options arguments that Intl's
// constructors and the toLocale methods share.
package locale

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// maxLocales bounds a list of locales.
const maxLocales = 1000

// ResolveTag picks the first supported locale of a locales argument, for a caller
// that implements the given -u- keys, such as "kn". data is a member of Supported,
// and tag is as much of the locale as Node knows. If there is none it gives the
// default, but throws a RangeError where Node would have had one.
func ResolveTag(r *realm.Realm, locales goja.Value, keys ...string) (data string, tag Tag) {
	var lacking string
	for _, t := range List(r, locales) {
		found, known := t.lookUp()
		if !known {
			continue
		}
		if data := found.data(keys); data != "" {
			return data, found
		}
		lacking = cmp.Or(lacking, t.String())
	}
	if lacking != "" {
		panic(r.NewError("RangeError", "", "The locale "+lacking+
			" is not supported. The supported locales are "+strings.Join(Supported[:], ", ")))
	}
	return Supported[0], Tag{Language: "en", Region: "US"}
}

// Lacks returns the error for a part of Intl that has no data for a supported locale.
func Lacks(r *realm.Realm, part string, tag Tag) *goja.Object {
	return r.NewError("RangeError", "", "The locale "+tag.Base()+" is not supported for "+part)
}

// SupportedOf implements supportedLocalesOf.
func SupportedOf(r *realm.Realm, locales goja.Value) goja.Value {
	var names []any
	for _, t := range List(r, locales) {
		if found, known := t.lookUp(); known && found.data(nil) != "" {
			names = append(names, t.String())
		}
	}
	return r.VM.NewArray(names...)
}

// List reads a locales argument into canonical tags, without duplicates.
func List(r *realm.Realm, locales goja.Value) []Tag {
	switch {
	case locales == nil || goja.IsUndefined(locales):
		return nil
	case goja.IsNull(locales):
		panic(r.NewError("TypeError", "", "Cannot convert undefined or null to object"))
	case goja.IsString(locales):
		return []Tag{mustParse(r, locales.String())}
	}
	list := locales.ToObject(r.VM)
	length := cmp.Or(list.Get("length"), goja.Undefined()).ToInteger()
	if length > maxLocales {
		panic(r.NewError("RangeError", "", "A list of more than "+strconv.Itoa(maxLocales)+" locales is not supported"))
	}
	var tags []Tag
	for i := range int(length) {
		v := list.Get(strconv.Itoa(i))
		if v == nil {
			continue
		}
		if _, isObject := v.(*goja.Object); !isObject && !goja.IsString(v) {
			panic(r.NewError("TypeError", "", "Language ID should be string or object."))
		}
		if t := mustParse(r, v.String()); !slices.Contains(tags, t) {
			tags = append(tags, t)
		}
	}
	return tags
}

func mustParse(r *realm.Realm, text string) Tag {
	t, ok := parse(text)
	if !ok {
		panic(r.NewError("RangeError", "", "Invalid language tag: "+plaintext.Clip(text, maxTagLength)))
	}
	return t
}
