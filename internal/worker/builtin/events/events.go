// Package events gives scripts Node's events module.
package events

import (
	_ "embed" // for the JavaScript sources
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

var (
	//go:embed emitter.js
	emitterText string
	//go:embed statics.js
	staticsText string

	emitterSource = realm.Source{Name: "events", Text: emitterText}
	staticsSource = realm.Source{Name: "events/statics", Text: staticsText}
)

// Library is the events module. Its export "events" is the EventEmitter class.
var Library = realm.Library{Name: "events", Modules: []string{"events"}, Load: load}

func load(r *realm.Realm) *goja.Object {
	var statics *goja.Object
	var natives map[string]realm.Native
	natives = map[string]realm.Native{
		// statics gives the module's functions, which most users of the class never need compiled.
		"statics": func(goja.FunctionCall) goja.Value {
			if statics == nil {
				statics = r.Evaluate(&staticsSource, natives)
			}
			return statics
		},
		"nextTick": func(call goja.FunctionCall) goja.Value {
			fn, args := r.Callback(call.Argument(0)), slices.Clone(call.Arguments[1:])
			r.NextTick(func() { r.Call(fn, goja.Undefined(), args...) })
			return goja.Undefined()
		},
		"warn": func(call goja.FunctionCall) goja.Value {
			r.Print(true, call.Argument(0).String()+"\n")
			return goja.Undefined()
		},
		"error": func(call goja.FunctionCall) goja.Value {
			return r.NewError(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2).String())
		},
		"invalidType": func(call goja.FunctionCall) goja.Value {
			name := call.Argument(0).String()
			err := r.InvalidType(name, call.Argument(1).String(), call.Argument(2))
			if !strings.Contains(name, ".") {
				return err
			}
			return r.NewError("TypeError", "ERR_INVALID_ARG_TYPE", strings.Replace(err.Get("message").String(), "argument", "property", 1))
		},
	}
	return r.Evaluate(&emitterSource, natives)
}
