package datetime

import (
	_ "embed"
	"fmt"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

const timeLayout = "15:04:05 GMT+0000 (Coordinated Universal Time)"

//go:embed date.js
var dateText string

var dateSource = realm.Source{Name: "date", Text: dateText}

// Date reads and writes text as Node's does.
var Date = realm.Amended("Date", amendDate)

func amendDate(r *realm.Realm, engine *goja.Object) *goja.Object {
	n := &natives{Realm: r}
	prototype := engine.Get("prototype").(*goja.Object)
	method := func(name string, write func(time.Time, goja.FunctionCall) string) {
		r.Define(prototype, name, r.Function(name, 0, func(call goja.FunctionCall) goja.Value {
			date, ok := call.This.(*goja.Object)
			if !ok || date.ClassName() != "Date" {
				panic(n.incompatible("Date.prototype."+name, call.This))
			}
			t, ok := date.Export().(time.Time)
			if !ok {
				return r.VM.ToValue("Invalid Date")
			}
			return r.VM.ToValue(write(t.UTC(), call))
		}))
	}
	localized := func(name string, date, clock bool) {
		method(name, func(t time.Time, call goja.FunctionCall) string {
			f := n.formatter(caller{"Date.prototype." + name, date, clock, date, clock}, call)
			return f.format(f.local(r, t))
		})
	}
	localized("toLocaleString", true, true)
	localized("toLocaleDateString", true, false)
	localized("toLocaleTimeString", false, true)
	method("toString", func(t time.Time, _ goja.FunctionCall) string { return dateString(t) })
	method("toTimeString", func(t time.Time, _ goja.FunctionCall) string { return t.Format(timeLayout) })
	return newConstructor(r, engine, prototype)
}

func newConstructor(r *realm.Realm, engine, prototype *goja.Object) *goja.Object {
	construct, _ := goja.AssertConstructor(engine)
	date := r.Evaluate(&dateSource, map[string]realm.Native{"date": func(call goja.FunctionCall) goja.Value {
		target, ok := call.Argument(0).(*goja.Object)
		if !ok {
			return r.VM.ToValue(dateString(r.Now().UTC()))
		}
		args := call.Arguments[1:]
		if len(args) == 1 && goja.IsString(args[0]) {
			args = []goja.Value{r.VM.ToValue(parseDate(args[0].String()))}
		}
		made, err := construct(target, args...)
		if err != nil {
			panic(err)
		}
		return made
	}}).Get("Date").(*goja.Object)
	_ = date.DefineDataProperty("length", r.VM.ToValue(7), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	_ = date.DefineDataProperty("prototype", prototype, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	r.Define(date, "now", engine.Get("now"))
	r.Define(date, "parse", r.Function("parse", 1, func(call goja.FunctionCall) goja.Value {
		return r.VM.ToValue(parseDate(call.Argument(0).ToString().String()))
	}))
	r.Define(date, "UTC", engine.Get("UTC"))
	r.Define(prototype, "constructor", date)
	return date
}

func dateString(t time.Time) string {
	return fmt.Sprintf("%s %.4d %s", t.Format("Mon Jan 02"), t.Year(), t.Format(timeLayout))
}
