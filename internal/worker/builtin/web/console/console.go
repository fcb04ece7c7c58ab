// Package console is the script's console. It prints what Node's does when its output is not a terminal.
package console

import (
	"fmt"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/node/inspect"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

// Library provides the global console and the module of that name. It needs inspect.Library beside it.
var Library = realm.Library{Name: "console", Globals: []string{"console"}, Modules: []string{"console"}, Load: load}

type console struct {
	r      *realm.Realm
	object *goja.Object
	groups int // how many are open
	counts map[string]int
	timers map[string]time.Duration // when each was started
}

func load(r *realm.Realm) *goja.Object {
	c := &console{r: r, object: r.VM.NewObject(), counts: map[string]int{}, timers: map[string]time.Duration{}}
	log := c.at(slog.LevelInfo)
	ignore := func(goja.FunctionCall) {} // for what needs a terminal or a debugger
	for _, method := range [...]struct {
		name string
		run  func(goja.FunctionCall)
	}{
		{"log", log}, {"info", log}, {"debug", c.at(slog.LevelDebug)}, {"warn", c.at(slog.LevelWarn)}, {"error", c.at(slog.LevelError)},
		{"dir", c.dir},
		{"time", c.time}, {"timeEnd", c.timeEnd}, {"timeLog", c.timeLog}, {"trace", c.trace}, {"assert", c.assert},
		{"clear", ignore}, {"count", c.count}, {"countReset", c.countReset}, {"group", c.group},
		{"groupEnd", c.groupEnd}, {"table", c.table}, {"dirxml", log}, {"groupCollapsed", c.group},
		{"profile", ignore}, {"profileEnd", ignore}, {"timeStamp", ignore},
	} {
		fn := r.Function(method.name, 0, func(call goja.FunctionCall) goja.Value {
			method.run(call)
			return goja.Undefined()
		})
		r.Put(c.object, method.name, fn)
	}
	_ = c.object.DefineDataPropertySymbol(goja.SymToStringTag, r.VM.ToValue("console"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	exports := r.VM.CreateObject(nil)
	r.Put(exports, "console", c.object)
	return exports
}

// print writes text as whole lines, indented by the open groups.
func (c *console) print(level slog.Level, text string) {
	if c.groups > 0 {
		indent := strings.Repeat("  ", c.groups)
		text = indent + strings.ReplaceAll(text, "\n", "\n"+indent)
	}
	c.r.Log(level, text+"\n")
}

// forward prints through another method, so that a script that has replaced console.log also captures tables,
// counts and the like, as it would in Node.
func (c *console) forward(method string, args ...goja.Value) {
	fn := c.object.Get(method)
	if _, ok := goja.AssertFunction(fn); !ok {
		panic(c.r.VM.NewTypeError("console.%s is not a function", method))
	}
	c.r.Call(fn, c.object, args...)
}

// warning reports a misuse that is not worth an exception.
func (c *console) warning(text string) { c.r.Log(slog.LevelWarn, "Warning: "+text+"\n") }

func (c *console) at(level slog.Level) func(goja.FunctionCall) {
	return func(call goja.FunctionCall) { c.print(level, inspect.Format(c.r, call.Arguments)) }
}

func (c *console) dir(call goja.FunctionCall) {
	opts := inspect.Defaults(c.r)
	opts.CustomInspect = false
	opts.Read(call.Argument(1))
	c.print(slog.LevelInfo, inspect.With(c.r, call.Argument(0), opts))
}

func (c *console) trace(call goja.FunctionCall) {
	e := c.r.NewError("Error", "", inspect.Format(c.r, call.Arguments))
	c.r.Define(e, "name", c.r.VM.ToValue("Trace"))
	repair.NormalizeError(c.r, e)
	c.forward("error", e.Get("stack"))
}

func (c *console) assert(call goja.FunctionCall) {
	if call.Argument(0).ToBoolean() {
		return
	}
	heading, rest := "Assertion failed", after(call, 1)
	if first := call.Argument(1); goja.IsString(first) {
		heading, rest = heading+": "+first.String(), after(call, 2)
	}
	c.forward("warn", append([]goja.Value{c.r.VM.ToValue(heading)}, rest...)...)
}

// after is the arguments that follow the first n.
func after(call goja.FunctionCall, n int) []goja.Value {
	return call.Arguments[min(n, len(call.Arguments)):]
}

func (c *console) group(call goja.FunctionCall) {
	if len(call.Arguments) > 0 {
		c.forward("log", call.Arguments...)
	}
	c.groups++
}

func (c *console) groupEnd(goja.FunctionCall) { c.groups = max(c.groups-1, 0) }

// labelOf is the name of the counter or timer that a call is about.
func (c *console) labelOf(call goja.FunctionCall) string {
	v := call.Argument(0)
	if _, ok := v.(*goja.Symbol); ok {
		panic(c.r.VM.NewTypeError("Cannot convert a Symbol value to a string"))
	}
	if goja.IsUndefined(v) {
		return "default"
	}
	return v.String()
}

func (c *console) count(call goja.FunctionCall) {
	label := c.labelOf(call)
	c.counts[label]++
	c.forward("log", c.r.VM.ToValue(label+": "+strconv.Itoa(c.counts[label])))
}

func (c *console) countReset(call goja.FunctionCall) {
	label := c.labelOf(call)
	if c.counts[label] == 0 {
		c.warning("Count for '" + label + "' does not exist")
	}
	delete(c.counts, label)
}

func (c *console) time(call goja.FunctionCall) {
	label := c.labelOf(call)
	if _, running := c.timers[label]; running {
		c.warning("Label '" + label + "' already exists for console.time()")
		return
	}
	c.timers[label] = c.r.Elapsed()
}

func (c *console) timeLog(call goja.FunctionCall) {
	c.report("timeLog", c.labelOf(call), after(call, 1))
}

func (c *console) timeEnd(call goja.FunctionCall) {
	label := c.labelOf(call)
	c.report("timeEnd", label, nil)
	delete(c.timers, label)
}

func (c *console) report(method, label string, extra []goja.Value) {
	start, running := c.timers[label]
	if !running {
		c.warning("No such label '" + label + "' for console." + method + "()")
		return
	}
	vm := c.r.VM
	args := []goja.Value{vm.ToValue("%s: %s"), vm.ToValue(label), vm.ToValue(durationText(c.r.Elapsed() - start))}
	c.forward("log", append(args, extra...)...)
}

func durationText(d time.Duration) string {
	if d < time.Second {
		return strconv.FormatFloat(float64(d.Round(time.Microsecond).Microseconds())/1000, 'f', -1, 64) + "ms"
	}
	d = d.Round(time.Millisecond)
	hours, minutes, seconds := int64(d/time.Hour), int64(d%time.Hour/time.Minute), (d % time.Minute).Seconds()
	switch {
	case hours > 0:
		return fmt.Sprintf("%d:%02d:%06.3f (h:mm:ss.mmm)", hours, minutes, seconds)
	case minutes > 0:
		return fmt.Sprintf("%d:%06.3f (m:ss.mmm)", minutes, seconds)
	}
	return fmt.Sprintf("%.3fs", seconds)
}
