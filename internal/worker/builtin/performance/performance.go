// Package performance gives scripts performance and "perf_hooks", on the realm's
// coarse clock. Only marks and measures need JavaScript compiled.
package performance

import (
	_ "embed" // for timeline.js
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is performance and its module.
var Library = realm.Library{
	Name:    "performance",
	Globals: []string{"performance"},
	Modules: []string{"perf_hooks"},
	Load:    load,
}

//go:embed timeline.js
var timelineText string

var timelineSource = realm.Source{Name: "performance/timeline", Text: timelineText}

func load(r *realm.Realm) *goja.Object {
	now := func(goja.FunctionCall) goja.Value {
		return r.VM.ToValue(float64(r.Elapsed()) / float64(time.Millisecond))
	}
	var loaded *goja.Object
	timeline := func(name string) goja.Value {
		if loaded == nil {
			loaded = r.Evaluate(&timelineSource, map[string]realm.Native{
				"now": now,
				"error": func(call goja.FunctionCall) goja.Value {
					return r.NewError("TypeError", call.Argument(0).String(), call.Argument(1).String())
				},
				"invalidType": func(call goja.FunctionCall) goja.Value {
					return r.InvalidType(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2))
				},
			})
		}
		return loaded.Get(name)
	}

	performance := r.VM.NewObject()
	_ = performance.DefineDataPropertySymbol(goja.SymToStringTag, r.VM.ToValue("Performance"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	r.Put(performance, "timeOrigin", r.VM.ToValue(float64(r.Origin().UnixMicro())/1000))
	r.Define(performance, "now", r.Function("now", 0, now))
	for _, name := range []string{
		"mark", "measure", "getEntries", "getEntriesByName", "getEntriesByType", "clearMarks", "clearMeasures",
		"timerify", "eventLoopUtilization",
	} {
		r.Define(performance, name, r.Function(name, 0, func(call goja.FunctionCall) goja.Value {
			return r.Call(timeline(name), goja.Undefined(), call.Arguments...)
		}))
	}

	module := r.VM.NewObject()
	r.Put(module, "performance", performance)
	for _, name := range []string{
		"PerformanceEntry", "PerformanceMark", "PerformanceMeasure", "PerformanceObserver", "createHistogram", "monitorEventLoopDelay",
	} {
		get := r.Function(name, 0, func(goja.FunctionCall) goja.Value { return timeline(name) })
		_ = module.DefineAccessorProperty(name, get, nil, goja.FLAG_TRUE, goja.FLAG_TRUE) // new, so cannot fail
	}

	exports := r.VM.CreateObject(nil)
	r.Put(exports, "performance", performance)
	r.Put(exports, "perf_hooks", module)
	return exports
}
