// Package realm is a script's world: one goja runtime, its event loop, and the
// services that built-in libraries are written against.
package realm

import (
	"log/slog"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// MaxCallDepth bounds the engine's call stack. A call made through a built-in,
// such as Array.prototype.map, takes two frames.
const MaxCallDepth = 12_000

// A Realm is used by one goroutine, except for VM.Interrupt.
type Realm struct {
	VM   *goja.Runtime
	Job  *wire.Job  // the present run's; set by Begin
	Loop *loop.Loop // likewise

	// AfterDrain, if set, is called whenever the microtask queue has emptied.
	AfterDrain func()
	// Rescue, if set, is offered each uncaught exception and unhandled
	// rejection, and reports whether the script has a handler that took it.
	Rescue func(reason goja.Value, rejected *goja.Promise) bool
	// BeforeExit and OnExit, if set, call the script's listeners for the process
	// events "beforeExit" and "exit". See RunLoop and Finish.
	BeforeExit, OnExit func()
	// Main is the path of a project's entry, while that is run as a program.
	Main string
	// MapFrame, if set, moves a frame through its file's source map.
	MapFrame func(*Frame)
	// Position, if set, picks from a stack the place that the caller is told of.
	Position func([]Frame) wire.Position
	// ExitStatus is process.exitCode: nil until the present run sets it.
	ExitStatus *Exit
	// Attached counts the present run's attachments.
	Attached wire.AttachmentCount

	catalog    *Catalog
	loaded     map[string]*goja.Object
	loading    []string // the libraries and parts that are being loaded, outermost first
	globals    globals
	intrinsics map[string]goja.Value
	scripts    *sync.Map // of Script, by name
	states     map[reflect.Type]any
	refusals   map[*goja.Object]int // errors for denied calls, and the calls' IDs

	onRetire, onResume []func()

	host    loop.Host
	origin  time.Time
	seeded  *rand.ChaCha8 // nil unless the run is durable
	printed int64
	turn    turn
}

// New returns a realm whose globals and modules are those of catalog.
func New(catalog *Catalog) *Realm {
	r := &Realm{
		VM:         goja.New(),
		catalog:    catalog,
		loaded:     map[string]*goja.Object{},
		intrinsics: map[string]goja.Value{},
		scripts:    new(sync.Map),
		states:     map[reflect.Type]any{},
	}
	r.VM.SetMaxCallStackSize(MaxCallDepth)
	r.VM.SetTimeSource(r.Now)
	r.VM.SetPromiseRejectionTracker(r.trackRejection)
	r.replaceGlobalObject()
	r.prepareTurns()
	r.forbidCodeGeneration()
	for _, lib := range catalog.libraries {
		if lib.Patch != nil {
			lib.Patch(r)
		}
	}
	return r
}

// Begin starts a run. Nothing of an earlier run is left pending.
func (r *Realm) Begin(job *wire.Job, host loop.Host) {
	r.Job, r.host, r.printed, r.refusals = job, host, 0, nil
	r.Loop = loop.New(host, r.Dispatch)
	r.ExitStatus, r.Attached = nil, wire.AttachmentCount{}
	r.turn.reset()
	if len(job.Durable.Seed) > 0 {
		r.follow(job.Durable)
	} else if r.origin.IsZero() {
		r.origin = time.Now()
	}
}

// OnRetire has fn called at the end of each run of a Session, to drop what a
// library holds for that run. fn must not run script code.
func (r *Realm) OnRetire(fn func()) { r.onRetire = append(r.onRetire, fn) }

// OnResume has fn called before each later script of a Session.
func (r *Realm) OnResume(fn func()) { r.onResume = append(r.onResume, fn) }

// Retire drops all that a run has left pending, in a realm that is kept.
func (r *Realm) Retire() {
	r.Loop.Close()
	*peek.Microtasks(r.VM) = nil
	r.VM.ClearInterrupt()
	r.turn.reset()
	r.refusals, r.ExitStatus = nil, nil
	for _, fn := range r.onRetire {
		fn()
	}
}

// Resume calls the functions given to OnResume. It belongs in a run's first turn.
func (r *Realm) Resume() {
	for _, fn := range r.onResume {
		fn()
	}
}

// Now is the wall clock as the script may see it. It and Elapsed step at the
// same instants, so that reading both tells no more than reading one.
func (r *Realm) Now() time.Time {
	return r.Origin().Add(r.Elapsed())
}

// Origin is the moment from which Elapsed counts.
func (r *Realm) Origin() time.Time { return r.origin.Truncate(r.clockStep()) }

// Elapsed is the monotonic clock as the script may see it.
func (r *Realm) Elapsed() time.Duration {
	since := time.Since(r.origin)
	if r.seeded != nil {
		since = r.Loop.Clock()
	}
	return (since + r.origin.Round(0).Sub(r.Origin())).Truncate(r.clockStep())
}

func (r *Realm) clockStep() time.Duration {
	if r.Job == nil {
		return time.Millisecond
	}
	return r.Job.ClockStep
}

// outputSlack is sent beyond OutputSize, so that the host sees that the output
// was cut, and can recognise a secret that straddles the cut.
const outputSlack = 16 << 10

// Muted reports whether further output would be dropped.
func (r *Realm) Muted() bool { return r.printed >= r.Job.OutputSize+outputSlack }

// Printed reports whether the run has printed anything.
func (r *Realm) Printed() bool { return r.printed > 0 }

// Print is Log, at the stream's usual level.
func (r *Realm) Print(stderr bool, text string) {
	if stderr {
		r.Log(slog.LevelError, text)
	} else {
		r.Log(slog.LevelInfo, text)
	}
}

// Log sends text to the host at once, so that it outlives a kill. Warnings and errors go to standard error.
func (r *Realm) Log(level slog.Level, text string) {
	var at wire.Position
	if r.Job.Console && r.Position != nil && !r.Muted() {
		at = r.Position(r.Frames(r.Site(), siteDepth))
	}
	for text != "" && !r.Muted() {
		chunk := plaintext.Clip(text, wire.MaxOutputChunk)
		text = text[len(chunk):]
		r.host.Send(&wire.Output{Stderr: level >= slog.LevelWarn, Text: []byte(chunk), More: text != "", Level: level, Position: at})
		r.printed += int64(len(chunk))
	}
}

// Send gives the host an attachment at once. m is not kept.
func (r *Realm) Send(m *wire.Attachment) { r.host.Send(m) }

// Native is a function written in Go that scripts can call.
type Native = func(goja.FunctionCall) goja.Value

// Function returns fn as a function object. Every native function that a script
// can reach is made here: goja would otherwise name it after its Go symbol.
func (r *Realm) Function(name string, length int, fn Native) *goja.Object {
	f := r.VM.ToValue(fn).(*goja.Object)
	_ = f.DefineDataProperty("name", r.VM.ToValue(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	if length != 0 {
		_ = f.DefineDataProperty("length", r.VM.ToValue(length), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	return f
}

// Define gives o a property that is writable and configurable but not
// enumerable, as built-in methods are.
func (r *Realm) Define(o *goja.Object, name string, v goja.Value) {
	if err := o.DefineDataProperty(name, v, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE); err != nil {
		panic(err)
	}
}

// Put gives o an ordinary own property, whatever its prototypes hold.
func (r *Realm) Put(o *goja.Object, name string, v goja.Value) {
	if err := o.DefineDataProperty(name, v, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE); err != nil {
		panic(err)
	}
}

// Call calls fn, and lets whatever it throws travel on.
func (r *Realm) Call(fn, this goja.Value, args ...goja.Value) goja.Value {
	call, ok := goja.AssertFunction(fn)
	if !ok {
		panic(r.NewError("TypeError", "", "the value is not a function"))
	}
	v, err := call(this, args...)
	if err != nil {
		panic(err)
	}
	return v
}

// Intrinsic returns the value at a dotted path from the global object, such as
// "Object.prototype.toString", as it was when first asked for.
func (r *Realm) Intrinsic(path string) goja.Value {
	v, ok := r.intrinsics[path]
	if ok {
		return v
	}
	v = r.VM.GlobalObject()
	for name := range strings.SplitSeq(path, ".") {
		if v == goja.Value(r.VM.GlobalObject()) && isStandard(name) {
			v = r.globals.make(name) // whatever the script has done to its global
			continue
		}
		if v = v.ToObject(r.VM).Get(name); v == nil {
			v = goja.Undefined()
		}
	}
	r.intrinsics[path] = v
	return v
}

// State returns the realm's one value of type T, which starts as zero.
func State[T any](r *Realm) *T {
	key := reflect.TypeFor[T]()
	state, ok := r.states[key].(*T)
	if !ok {
		state = new(T)
		r.states[key] = state
	}
	return state
}
