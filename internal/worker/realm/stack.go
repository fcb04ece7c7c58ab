package realm

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/dop251/goja"
)

// A PositionFunc maps a position that the engine reports to one in the source
// as it was written, or to 0, 0 for code that its author did not write.
type PositionFunc func(line, column int) (int, int)

// A script is a file whose frames appear in stacks.
type script struct {
	position PositionFunc
	subject  SubjectFunc
}

// sources is locked for the sake of SourceRemover.
type sources struct {
	sync.Mutex
	byName map[string]script
}

func (s *sources) get(name string) script {
	s.Lock()
	defer s.Unlock()
	return s.byName[name]
}

func (s *sources) set(name string, file script) {
	s.Lock()
	defer s.Unlock()
	s.byName[name] = file
}

// SourceRemover returns a function that undoes AddSource. Any goroutine may
// call it, and it does not keep the realm alive.
func (r *Realm) SourceRemover(name string) func() {
	s := r.sources
	return func() {
		s.Lock()
		defer s.Unlock()
		delete(s.byName, name)
	}
}

// AddSource makes frames in the named file appear in stacks.
func (r *Realm) AddSource(name string, position PositionFunc) {
	r.sources.set(name, script{position: position})
}

// AddSubjects lets errors quote a file that AddSource has added.
func (r *Realm) AddSubjects(name string, subject SubjectFunc) {
	r.sources.set(name, script{r.sources.get(name).position, subject})
}

// A Frame is one line of a stack.
type Frame struct {
	Function, File string
	Line, Column   int
}

func (f Frame) String() string {
	place := f.File + ":" + strconv.Itoa(f.Line) + ":" + strconv.Itoa(f.Column)
	if f.Function == "" {
		return "    at " + place
	}
	return "    at " + f.Function + " (" + place + ")"
}

// ParseFrame reads a line of a stack, in goja's form or in Node's.
func ParseFrame(line string) (f Frame, ok bool) {
	place, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "at ")
	if !ok {
		return f, false
	}
	if i := strings.LastIndex(place, " ("); i >= 0 && strings.HasSuffix(place, ")") {
		f.Function, place = place[:i], place[i+2:len(place)-1]
	}
	if i := strings.LastIndexByte(place, '('); i >= 0 {
		place = place[:i] // goja's program counter
	}
	for _, n := range []*int{&f.Column, &f.Line} {
		i := strings.LastIndexByte(place, ':')
		if i < 0 {
			return f, false
		}
		value, err := strconv.Atoi(place[i+1:])
		if err != nil {
			return f, false
		}
		*n, place = value, place[:i]
	}
	f.File = place
	return f, true
}

// locate moves f to the source as written. It reports false for a frame that
// stacks omit: one in Go, in a built-in, or in generated code.
func (r *Realm) locate(f *Frame) bool {
	position := r.sources.get(f.File).position
	if position == nil {
		return false
	}
	f.Line, f.Column = position(f.Line, f.Column)
	return f.Line > 0
}

// siteDepth is how many of the engine's frames Site keeps.
const siteDepth = 24

// Site captures the present stack, for an error that may be made later.
func (r *Realm) Site() []goja.StackFrame { return r.VM.CaptureCallStack(siteDepth, nil) }

// Frames returns the first limit frames of stack that a script may see.
func (r *Realm) Frames(stack []goja.StackFrame, limit int) []Frame {
	var frames []Frame
	for i := 0; i < len(stack) && len(frames) < limit; i++ {
		p := stack[i].Position()
		f := Frame{stack[i].FuncName(), p.Filename, p.Line, p.Column}
		if f.Function == "<anonymous>" {
			f.Function = ""
		}
		if r.locate(&f) {
			frames = append(frames, f)
		}
	}
	return frames
}

// SetStack gives err a stack in Node's form.
func (r *Realm) SetStack(err *goja.Object, stack []goja.StackFrame) {
	header := r.Call(r.Intrinsic("Error.prototype.toString"), err).String()
	r.Define(err, "stack", r.VM.ToValue(FormatStack(header, r.Frames(stack, r.stackTraceLimit()))))
}

// CaptureStack is Error.captureStackTrace. The engine's frames bear only names,
// so it is by name that the call of above is found.
func (r *Realm) CaptureStack(target *goja.Object, above goja.Value) {
	stack := r.VM.CaptureCallStack(siteDepth+r.stackTraceLimit(), nil)
	if fn, ok := above.(*goja.Object); ok {
		name := nameOf(fn)
		stack = stack[1+slices.IndexFunc(stack, func(f goja.StackFrame) bool {
			return strings.TrimPrefix(f.FuncName(), "new ") == name
		}):]
	}
	r.SetStack(target, stack)
}

// FormatStack joins a header and frames as Node does.
func FormatStack(header string, frames []Frame) string {
	var b strings.Builder
	b.WriteString(header)
	for _, f := range frames {
		b.WriteString("\n" + f.String())
	}
	return b.String()
}

func (r *Realm) stackTraceLimit() int {
	limit := r.Intrinsic("Error").ToObject(r.VM).Get("stackTraceLimit")
	if limit == nil || !goja.IsNumber(limit) {
		return 10
	}
	return int(min(max(limit.ToInteger(), 0), maxCallDepth))
}

// NormalizeError rewrites the stack and the message of an error that the engine
// made into Node's form. Anything else, and an error that it has seen before,
// is left alone. goja offers no hook when an error is made, so this is called
// wherever one can first be observed.
func (r *Realm) NormalizeError(v goja.Value) {
	err, ok := v.(*goja.Object)
	if !ok || err.ClassName() != "Error" {
		return
	}
	stack := err.Get("stack")
	if stack == nil || !goja.IsString(stack) {
		return
	}
	header, lines := splitEngineStack(stack.String())
	if header == "AggregateError" && (lines == nil || strings.Contains(lines[0], "native")) {
		const message = "All promises were rejected" // only Promise.any makes one from Go
		_ = err.Set("stack", header+": "+message)
		_ = err.DefineDataProperty("message", r.VM.ToValue(message), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
		return
	}
	if lines == nil {
		return
	}
	var frames []Frame
	constructors, limit := r.constructorNames(err), r.stackTraceLimit()
	for _, line := range lines {
		if len(frames) >= max(limit, 1) {
			break
		}
		f, ok := ParseFrame(line)
		// As in Node, a stack starts where the error was made, not inside its class.
		if ok && r.locate(&f) && (len(frames) > 0 || !slices.Contains(constructors, strings.TrimPrefix(f.Function, "new "))) {
			frames = append(frames, f)
		}
	}
	header = r.WithCode(err, r.VM.ToValue(r.rewordError(err, header, lines))).String()
	// A frozen error keeps the engine's form, which names nothing of the host.
	_ = err.DefineDataProperty("stack", r.VM.ToValue(FormatStack(header, frames[:min(limit, len(frames))])),
		goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

// splitEngineStack splits a stack that is in goja's form: a header, and frames
// that each start with a tab and end with a newline.
func splitEngineStack(stack string) (header string, frames []string) {
	stack, ok := strings.CutSuffix(stack, "\n")
	if !ok {
		return "", nil
	}
	for {
		i := strings.LastIndexByte(stack, '\n')
		if i < 0 || !strings.HasPrefix(stack[i:], "\n\tat ") {
			slices.Reverse(frames)
			return stack, frames
		}
		stack, frames = stack[:i], append(frames, stack[i+1:])
	}
}

// constructorNames lists the classes that err is an instance of.
func (r *Realm) constructorNames(err *goja.Object) []string {
	const maxChain = 16
	var names []string
	p := err.Prototype()
	for range maxChain {
		if p == nil {
			break
		}
		if class, ok := p.Get("constructor").(*goja.Object); ok && nameOf(class) != "" {
			names = append(names, nameOf(class))
		}
		p = p.Prototype()
	}
	return names
}
