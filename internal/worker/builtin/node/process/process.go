// Package process gives scripts a process object that tells nothing of the host.
// It is written in Go so that reading process.env needs nothing compiled.
package process

import (
	"cmp"
	"encoding/binary"
	"math/big"
	"runtime"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is process, os, the script's virtual path and the other names of the
// global object. It also exports readStdin(), which waits for the next bytes of standard
// input, and gives a Buffer, or null at the end.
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
	umask       = 0o022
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
	input     *input              // the present run's, once it is used
}

func load(r *realm.Realm) *goja.Object {
	p := &process{Realm: r}
	exports := r.VM.CreateObject(nil)
	r.Put(exports, "global", r.VM.GlobalObject())
	r.Put(exports, "self", r.VM.GlobalObject())
	r.Put(exports, "__filename", r.VM.ToValue(filename))
	r.Put(exports, "__dirname", r.VM.ToValue(dirname))
	p.Lazy(exports, "process", p.build)
	p.Lazy(exports, "os", p.buildOS)
	p.method(exports, "readStdin", func(goja.FunctionCall) goja.Value { return p.stdin().readSync() })
	r.OnRetire(func() { p.input = nil })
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
	for _, name := range []string{"title", "argv0", "execPath"} {
		p.Put(o, name, p.VM.ToValue("node"))
	}
	p.Lazy(o, "release", func() goja.Value {
		release := p.VM.NewObject()
		p.Put(release, "name", p.VM.ToValue("node"))
		return release
	})
	p.Put(o, "platform", p.VM.ToValue(platform))
	p.Put(o, "arch", p.VM.ToValue(arch))
	p.Put(o, "pid", p.VM.ToValue(1))
	p.Put(o, "ppid", p.VM.ToValue(0))
	p.installArgv()
	p.Put(o, "execArgv", p.VM.NewArray())

	p.Lazy(o, "stdout", func() goja.Value { return p.stream(false) })
	p.Lazy(o, "stderr", func() goja.Value { return p.stream(true) })
	p.method(o, "cwd", func(goja.FunctionCall) goja.Value { return p.VM.ToValue(cmp.Or(p.Job.Dir, "/")) })
	p.method(o, "nextTick", p.QueueTick)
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

	p.accessor(o, "stdin", func(goja.FunctionCall) goja.Value { return p.stdin().readable() }, nil)
	for _, name := range []string{"abort", "binding", "chdir", "cpuUsage", "dlopen", "kill", "loadEnvFile", "resourceUsage"} {
		p.Placeholder(p.method(o, name, p.refusal("process."+name, "")))
	}
	p.method(o, "umask", func(call goja.FunctionCall) goja.Value {
		if !goja.IsUndefined(call.Argument(0)) {
			return p.refusal("Setting process.umask", "")(call)
		}
		return p.VM.ToValue(umask)
	})
	return o
}

// installArgv sets process.argv, and again for each later run that has other arguments.
func (p *process) installArgv() {
	main, args := cmp.Or(p.Main, filename), p.Job.Args
	set := func() {
		argv := []any{"node", main}
		for _, arg := range args {
			argv = append(argv, arg)
		}
		_ = p.object.DefineDataProperty("argv", p.VM.NewArray(argv...), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE) // fails only if the script froze process
	}
	set()
	p.OnResume(func() {
		if len(args)+len(p.Job.Args) > 0 {
			args = p.Job.Args
			set()
		}
	})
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
			panic(p.OutOfRange("time", "2", p.VM.ToValue(n)))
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
	figures := p.Chance(func() (figures []byte) {
		var m runtime.MemStats
		runtime.ReadMemStats(&m)
		figures, _ = binary.Append(nil, binary.BigEndian, []uint64{m.Sys - m.HeapReleased, m.HeapSys - m.HeapReleased, m.HeapAlloc})
		return figures
	})
	usage := p.VM.NewObject()
	for i, name := range []string{"rss", "heapTotal", "heapUsed"} {
		p.Put(usage, name, p.VM.ToValue(binary.BigEndian.Uint64(figures[8*i:])))
	}
	p.Put(usage, "external", p.VM.ToValue(0))
	p.Put(usage, "arrayBuffers", p.VM.ToValue(0))
	return usage
}

func (p *process) getBuiltinModule(call goja.FunctionCall) goja.Value {
	return cmp.Or(p.BuiltinModule(strings.TrimPrefix(p.StringArgument("id", call.Argument(0)), "node:")), goja.Undefined())
}
