// Package locale reads the locales and options arguments that Intl's
// constructors and the toLocale methods share.
package locale

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Supported lists the locales that have data. The first of each language stands
// for the bare language.
var Supported = [...]string{
	"en-US", "en-GB", "en-CA", "en-IN", "en-AU", "de-DE", "fr-FR", "es-ES",
	"es-MX", "it-IT", "nl-NL", "pt-BR", "sv-SE", "ja-JP", "zh-CN", "ko-KR",
}

// maxLocales bounds a list of locales.
const maxLocales = 1000

// ResolveTag picks the first supported locale of a locales argument, for a caller
// that implements the given -u- keys, such as "kn". data is a member of Supported.
// It throws a RangeError if the argument names only locales that are not supported.
func ResolveTag(r *realm.Realm, locales goja.Value, keys ...string) (data string, tag Tag) {
	tags := List(r, locales)
	if len(tags) == 0 {
		return Supported[0], Tag{Language: "en", Region: "US"}
	}
	for _, t := range tags {
		if data := t.data(keys); data != "" {
			return data, t
		}
	}
	panic(r.NewError("RangeError", "", "The locale "+tags[0].String()+
		" is not supported. The supported locales are "+strings.Join(Supported[:], ", ")))
}

// SupportedOf implements supportedLocalesOf.
func SupportedOf(r *realm.Realm, locales goja.Value) goja.Value {
	var names []any
	for _, t := range List(r, locales) {
		if t.data(nil) != "" {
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
	var length int64
	if v := list.Get("length"); v != nil {
		length = v.ToInteger()
	}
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
		panic(r.NewError("RangeError", "", "Invalid language tag: "+realm.Clip(text, maxTagLength)))
	}
	return t
}

// data returns the member of Supported that serves t, or "".
func (t Tag) data(keys []string) string {
	if t.variants != "" || t.Script != "" && t.Script != usualScript(t.Language) {
		return ""
	}
	for key, value := range t.keywords() {
		// These two restate what every supported locale does anyway.
		isDefault := key == "nu" && value == "latn" || key == "ca" && value == "gregory"
		if !isDefault && !slices.Contains(keys, key) {
			return ""
		}
	}
	for _, name := range Supported {
		if name[:2] == t.Language && (t.Region == "" || name[3:] == t.Region) {
			return name
		}
	}
	return ""
}

func usualScript(language string) string {
	switch language {
	case "zh":
		return "Hans"
	case "ja":
		return "Jpan"
	case "ko":
		return "Kore"
	}
	return "Latn"
}
