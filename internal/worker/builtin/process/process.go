// Package process gives scripts a process object that tells nothing of the host.
// It is written in Go so that reading process.env needs nothing compiled.
package process

import (
	"cmp"
	"math/big"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is process, os, the script's virtual path and the other names of the
// global object.
var Library = realm.Library{
	Name:    "process",
	Globals: []string{"process", "global", "self", "__filename", "__dirname"},
	Modules: []string{"process", "os"},
	Load:    load,
}

// What every script is told, whatever the host is.
const (
	platform    = "linux"
	arch        = "x64"
	nodeVersion = "26.0.0"
	filename    = "/script.js" // as in import.meta.url
	dirname     = "/"
)

// A process outlives a run, so it reads Job and Loop only when it is called.
type process struct {
	*realm.Realm
	object    *goja.Object
	listeners map[any][]*listener // by string or symbol
	depth     int                 // of emit
}

func load(r *realm.Realm) *goja.Object {
	p := &process{Realm: r}
	exports := r.VM.CreateObject(nil)
	r.Put(exports, "global", r.VM.GlobalObject())
	r.Put(exports, "self", r.VM.GlobalObject())
	r.Put(exports, "__filename", r.VM.ToValue(filename))
	r.Put(exports, "__dirname", r.VM.ToValue(dirname))
	p.lazy(exports, "process", p.build)
	p.lazy(exports, "os", p.buildOS)
	return exports
}

func (p *process) build() goja.Value {
	o := p.VM.NewObject()
	p.object = o
	_ = o.DefineDataPropertySymbol(goja.SymToStringTag, p.VM.ToValue("process"), goja.FLAG_TRUE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	p.Put(o, "env", newEnvironment(p.Realm))

	versions := p.VM.NewObject()
	p.Put(versions, "node", p.VM.ToValue(nodeVersion))
	p.Put(o, "versions", versions)
	p.Put(o, "version", p.VM.ToValue("v"+nodeVersion))
	p.Put(o, "title", p.VM.ToValue("node"))
	p.Put(o, "platform", p.VM.ToValue(platform))
	p.Put(o, "arch", p.VM.ToValue(arch))
	p.Put(o, "pid", p.VM.ToValue(1))
	p.Put(o, "ppid", p.VM.ToValue(0))
	p.Put(o, "argv", p.VM.NewArray("node", filename))
	p.Put(o, "execArgv", p.VM.NewArray())

	p.lazy(o, "stdout", func() goja.Value { return p.stream(false) })
	p.lazy(o, "stderr", func() goja.Value { return p.stream(true) })
	p.method(o, "cwd", func(goja.FunctionCall) goja.Value { return p.VM.ToValue(cmp.Or(p.Job.Dir, "/")) })
	p.method(o, "nextTick", p.nextTick)
	p.method(o, "uptime", func(goja.FunctionCall) goja.Value { return p.VM.ToValue(p.Elapsed().Seconds()) })
	p.method(p.method(o, "hrtime", p.hrtime), "bigint", func(goja.FunctionCall) goja.Value {
		return p.VM.ToValue(big.NewInt(p.Elapsed().Nanoseconds()))
	})
	p.method(p.method(o, "memoryUsage", p.memoryUsage), "rss", func(call goja.FunctionCall) goja.Value {
		return p.memoryUsage(call).ToObject(p.VM).Get("rss")
	})
	p.method(o, "getBuiltinModule", p.getBuiltinModule)
	p.method(o, "emitWarning", p.emitWarning)
	p.installExit()
	p.installEvents()

	p.accessor(o, "stdin", p.refusal("process.stdin", "The script's data is in the global `input`."), nil)
	for _, name := range []string{"abort", "binding", "chdir", "cpuUsage", "dlopen", "kill", "loadEnvFile", "resourceUsage", "umask"} {
		p.method(o, name, p.refusal("process."+name, ""))
	}
	return o
}

func (p *process) method(o *goja.Object, name string, fn realm.Native) *goja.Object {
	f := p.Function(name, 0, fn)
	p.Put(o, name, f)
	return f
}

// accessor gives o, which must be new, an enumerable accessor. set may be nil.
func (p *process) accessor(o *goja.Object, name string, get, set realm.Native) {
	var setter goja.Value
	if set != nil {
		setter = p.Function(name, 0, set)
	}
	_ = o.DefineAccessorProperty(name, p.Function(name, 0, get), setter, goja.FLAG_TRUE, goja.FLAG_TRUE)
}

// lazy gives o a property whose value is built when it is first read.
func (p *process) lazy(o *goja.Object, name string, build func() goja.Value) {
	var v goja.Value
	p.accessor(o, name, func(goja.FunctionCall) goja.Value {
		if v == nil {
			v = build()
		}
		return v
	}, nil)
}

// refusal returns a function that throws an error which names a feature.
func (p *process) refusal(feature, hint string) realm.Native {
	return func(goja.FunctionCall) goja.Value {
		err := p.NewError("Error", "ERR_NOT_SUPPORTED", feature+" is not supported in the sandbox")
		if hint != "" {
			p.SetHint(err, hint)
		}
		panic(err)
	}
}

func (p *process) nextTick(call goja.FunctionCall) goja.Value {
	fn := p.Callback(call.Argument(0))
	args := slices.Clone(call.Arguments[1:])
	p.NextTick(func() { p.Call(fn, goja.Undefined(), args...) })
	return goja.Undefined()
}

// hrtime counts from the realm's first run: Node's count would tell when the host booted.
func (p *process) hrtime(call goja.FunctionCall) goja.Value {
	now := p.Elapsed()
	seconds, nanos := float64(now/time.Second), float64(now%time.Second)
	if since := call.Argument(0); !goja.IsUndefined(since) {
		pair, ok := since.(*goja.Object)
		if !ok || pair.ClassName() != "Array" {
			panic(p.InvalidType("time", "an instance of Array", since))
		}
		if n := pair.Get("length").ToInteger(); n != 2 {
			panic(p.NewError("RangeError", "ERR_OUT_OF_RANGE",
				`The value of "time" is out of range. It must be 2. Received `+strconv.FormatInt(n, 10)))
		}
		seconds -= cmp.Or(pair.GetIdx(0), goja.Undefined()).ToFloat()
		nanos -= cmp.Or(pair.GetIdx(1), goja.Undefined()).ToFloat()
		if nanos < 0 {
			seconds, nanos = seconds-1, nanos+1e9
		}
	}
	return p.VM.NewArray(seconds, nanos)
}

// memoryUsage reports the worker's Go heap, which holds the script's objects and buffers alike.
func (p *process) memoryUsage(goja.FunctionCall) goja.Value {
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	usage := p.VM.NewObject()
	p.Put(usage, "rss", p.VM.ToValue(m.Sys-m.HeapReleased))
	p.Put(usage, "heapTotal", p.VM.ToValue(m.HeapSys-m.HeapReleased))
	p.Put(usage, "heapUsed", p.VM.ToValue(m.HeapAlloc))
	p.Put(usage, "external", p.VM.ToValue(0))
	p.Put(usage, "arrayBuffers", p.VM.ToValue(0))
	return usage
}

func (p *process) getBuiltinModule(call goja.FunctionCall) goja.Value {
	if !goja.IsString(call.Argument(0)) {
		panic(p.InvalidType("id", "of type string", call.Argument(0)))
	}
	return cmp.Or(p.BuiltinModule(strings.TrimPrefix(call.Argument(0).String(), "node:")), goja.Undefined())
}
