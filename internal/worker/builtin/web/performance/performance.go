// Package performance gives scripts performance and "perf_hooks", on the realm's
// coarse clock. Only marks and measures need JavaScript compiled.
package performance

import (
	_ "embed" // for timeline.js
	"strings"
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

// What the timeline adds to performance, and to the module.
const (
	methods = "mark measure getEntries getEntriesByName getEntriesByType clearMarks clearMeasures timerify eventLoopUtilization"
	members = "PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver createHistogram monitorEventLoopDelay"
)

var parts = realm.Parts{methods + " " + members: {Name: "performance/timeline", Text: timelineText}}

func load(r *realm.Realm) *goja.Object {
	now := func(goja.FunctionCall) goja.Value {
		return r.VM.ToValue(float64(r.Elapsed()) / float64(time.Millisecond))
	}
	exports := r.EvaluateParts(parts, map[string]realm.Native{"now": now})

	performance := r.VM.NewObject()
	_ = performance.DefineDataPropertySymbol(goja.SymToStringTag, r.VM.ToValue("Performance"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	r.Put(performance, "timeOrigin", r.VM.ToValue(float64(r.Origin().UnixMicro())/1000))
	r.Define(performance, "now", r.Function("now", 0, now))
	for name := range strings.FieldsSeq(methods) {
		r.Forward(performance, name, 0, "performance", name)
	}

	module := r.VM.NewObject()
	r.Put(module, "performance", performance)
	for name := range strings.FieldsSeq(members) {
		r.Lazy(module, name, func() goja.Value { return exports.Get(name) })
	}

	r.Put(exports, "performance", performance)
	r.Put(exports, "perf_hooks", module)
	return exports
}
