// Package datetime gives scripts Intl.DateTimeFormat and the methods of Date
// that write dates for people. The default locale is en-US, and the zone UTC.
package datetime

import (
	_ "embed"
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library exports DateTimeFormat, and timeZones(), which lists the names of the zones.
var Library = realm.Library{Name: "datetime", Load: load}

//go:embed datetime.js
var text string

var source = realm.Source{Name: "datetime", Text: text}

const (
	maxTime       = 8.64e15 // milliseconds from 1970
	maxFormatters = 256     // kept for reuse
)

type natives struct {
	*realm.Realm
	formatters map[settings]*formatter
}

func load(r *realm.Realm) *goja.Object {
	n := &natives{Realm: r}
	return r.Evaluate(&source, map[string]realm.Native{
		"create":      n.create,
		"timeZones":   func(goja.FunctionCall) goja.Value { return r.VM.NewArray(placeZones()...) },
		"supportedOf": func(call goja.FunctionCall) goja.Value { return locale.SupportedOf(r, call.Argument(0)) },
		"incompatible": func(call goja.FunctionCall) goja.Value {
			return n.incompatible(call.Argument(0).String(), call.Argument(1))
		},
	})
}

func (n *natives) formatter(c caller, call goja.FunctionCall) *formatter {
	s := readSettings(n.Realm, c, call.Argument(0), call.Argument(1))
	if f := n.formatters[s]; f != nil {
		return f
	}
	f := &formatter{settings: s, data: locales.Get(s.locale, loadLocale), zone: findZone(s.timeZone)}
	f.digits, f.buddhist = locale.DigitsOf(s.locale), locale.Calendar(s.locale) == "buddhist"
	if f.zone == nil {
		panic(n.NewError("RangeError", "", "Invalid time zone specified: "+plaintext.Clip(s.timeZone, maxZoneLength)))
	}
	if f.data.pattern(&s) == "" {
		panic(n.NewError("RangeError", "", "This mix of options is not supported for the locale "+s.tag))
	}
	f.fields = f.data.fields(&f.settings)
	if n.formatters == nil || len(n.formatters) >= maxFormatters {
		n.formatters = map[settings]*formatter{}
	}
	n.formatters[s] = f
	return f
}

// create returns the functions behind one DateTimeFormat.
func (n *natives) create(call goja.FunctionCall) goja.Value {
	f := n.formatter(caller{name: "Intl.DateTimeFormat", needsDate: true, needsTime: true, addsDate: true}, call)
	o := n.VM.CreateObject(nil)
	n.Put(o, "format", n.Function("", 1, func(call goja.FunctionCall) goja.Value {
		return n.VM.ToValue(f.format(n.moment(f, call.Argument(0))))
	}))
	n.Put(o, "formatToParts", n.Function("", 1, func(call goja.FunctionCall) goja.Value {
		t := n.moment(f, call.Argument(0))
		parts := make([]any, len(f.fields))
		for i := range f.fields {
			parts[i] = n.newPart(f.part(&f.fields[i], t))
		}
		return n.VM.NewArray(parts...)
	}))
	n.Put(o, "rangeParts", n.Function("", 2, func(call goja.FunctionCall) goja.Value { return n.rangeParts(f, call) }))
	n.Put(o, "resolvedOptions", n.Function("", 0, func(goja.FunctionCall) goja.Value { return f.resolvedOptions(n.Realm) }))
	return o
}

func (n *natives) newPart(kind, value string) *goja.Object {
	part := n.VM.NewObject()
	n.Put(part, "type", n.VM.ToValue(kind))
	n.Put(part, "value", n.VM.ToValue(value))
	return part
}

// moment reads the argument of format, and gives it in the formatter's zone.
func (n *natives) moment(f *formatter, v goja.Value) time.Time {
	if goja.IsUndefined(v) {
		return f.local(n.Realm, n.Now())
	}
	ms := v.ToNumber().ToFloat()
	if math.IsNaN(ms) || math.Abs(ms) > maxTime {
		panic(n.NewError("RangeError", "", "Invalid time value"))
	}
	return f.local(n.Realm, time.UnixMilli(int64(ms)))
}

func (n *natives) incompatible(method string, receiver goja.Value) *goja.Object {
	shown := "#<Object>"
	if _, ok := receiver.(*goja.Object); !ok {
		shown = receiver.String()
	}
	return n.NewError("TypeError", "", "Method "+method+" called on incompatible receiver "+shown)
}
