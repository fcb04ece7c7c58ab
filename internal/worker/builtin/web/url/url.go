// Package url gives scripts URL, URLSearchParams, and Node's url and querystring
// modules. Nothing here decides what a script may reach: the host parses every
// requested address again.
package url

import (
	"embed"
	"path"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed *.js
var files embed.FS

var parts = realm.Parts{
	"URL isURL":                  realm.Embedded(files, "url.js", "url"),
	"URLSearchParams linkParams": realm.Embedded(files, "searchparams.js", "url/searchparams"),
	"url fileURLToPath":          realm.Embedded(files, "module.js", "url/module"),
	"legacy":                     realm.Embedded(files, "legacy.js", "url/legacy"),
	"querystring":                realm.Embedded(files, "querystring.js", "querystring"),
}

// Library is the URL classes and modules. For other built-ins it also exports
// fileURLToPath, and isURL(value), which a look-alike does not pass.
var Library = realm.Library{
	Name:    "url",
	Globals: []string{"URL", "URLSearchParams"},
	Modules: []string{"url", "querystring"},
	Load:    load,
}

func load(r *realm.Realm) *goja.Object { return r.EvaluateParts(parts, natives(r)) }

func natives(r *realm.Realm) map[string]realm.Native {
	p := newParser()
	text := func(fn func(string) string) realm.Native {
		return func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(fn(call.Argument(0).String())) }
	}
	// bounded reads an argument that is about to be parsed.
	bounded := func(v goja.Value) string {
		s := v.String()
		if tooLong(s) {
			panic(r.NewError("RangeError", "ERR_OUT_OF_RANGE", "A URL's host and path must not be longer than 64 KiB"))
		}
		return s
	}
	record := func(fields []string) goja.Value {
		if fields == nil {
			return goja.Null()
		}
		o := r.VM.CreateObject(nil)
		for i, name := range fieldNames {
			r.Put(o, name, r.VM.ToValue(fields[i]))
		}
		return o
	}
	return map[string]realm.Native{
		// parse(input, base) and set(href, field, value) give a URL's fields, or null.
		"parse": func(call goja.FunctionCall) goja.Value {
			if base := call.Argument(1); !goja.IsUndefined(base) {
				return record(p.resolve(bounded(call.Argument(0)), bounded(base)))
			}
			return record(p.parse(bounded(call.Argument(0))))
		},
		"set": func(call goja.FunctionCall) goja.Value {
			field, value := call.Argument(1).String(), call.Argument(2).String()
			if field != "search" && field != "hash" {
				// Within one field, "?" and "#" end nothing.
				bounded(r.VM.ToValue("/" + strings.NewReplacer("?", "_", "#", "_").Replace(value)))
			}
			return record(p.set(call.Argument(0).String(), field, value))
		},
		"domainToASCII":   func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(p.toASCII(bounded(call.Argument(0)))) },
		"domainToUnicode": text(toUnicode),
		"cleanPath":       text(path.Clean),
		"percentDecode":   text(percentDecode),
		// percentEncode(text, marks) escapes all but letters, digits and marks.
		"percentEncode": func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(string(appendEncoded(nil, call.Argument(0).String(), call.Argument(1).String(), false)))
		},
		// parseForm(text) gives [names, values], which serializeForm(names, values) joins.
		"parseForm": func(call goja.FunctionCall) goja.Value {
			var names, values []any
			for name, value := range formPairs(call.Argument(0).String()) {
				names, values = append(names, name), append(values, value)
			}
			return r.VM.NewArray(r.VM.NewArray(names...), r.VM.NewArray(values...))
		},
		"serializeForm": func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(serializeForm(stringsOf(r, call.Argument(0)), stringsOf(r, call.Argument(1))))
		},
	}
}

func stringsOf(r *realm.Realm, array goja.Value) []string {
	var list []string
	if err := r.VM.ExportTo(array, &list); err != nil {
		panic(r.InvalidType("list", "an instance of Array", array))
	}
	return list
}
