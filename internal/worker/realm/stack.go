package realm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
)

// A Script is a file whose frames appear in stacks. Lines and columns are as the engine reports them.
type Script interface {
	// Source is the file as its author wrote it.
	Source() string
	// Position gives the place in Source, or 0, 0 for code that the author did not write.
	Position(line, column int) (int, int)
	// Subject gives the text that has a role at a place, or "". See repair.Subjects for the roles.
	Subject(line, column int, role string) string
}

// AddScript makes frames in the named file appear in stacks.
func (r *Realm) AddScript(name string, s Script) { r.scripts.Store(name, s) }

// ScriptRemover returns a function that undoes AddScript. Any goroutine may
// call it, and it does not keep the realm alive.
func (r *Realm) ScriptRemover(name string) func() {
	scripts := r.scripts
	return func() { scripts.Delete(name) }
}

// Script returns what AddScript added, or nil.
func (r *Realm) Script(name string) Script {
	found, _ := r.scripts.Load(name)
	s, _ := found.(Script)
	return s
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
	place = withoutCounter(place)
	if function, rest, ok := strings.Cut(place, " ("); ok && strings.HasSuffix(rest, ")") {
		f.Function, place = function, withoutCounter(rest[:len(rest)-1])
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

// withoutCounter takes off goja's program counter, a number in parentheses.
func withoutCounter(place string) string {
	if rest, ok := strings.CutSuffix(place, ")"); ok {
		if rest, ok = strings.CutSuffix(strings.TrimRight(rest, "0123456789"), "("); ok {
			return rest
		}
	}
	return place
}

// Locate moves f to the source as written. It reports false for a frame that
// stacks omit: one in Go, in a built-in, or in generated code.
func (r *Realm) Locate(f *Frame) bool {
	found := r.locateInFile(f)
	if found && r.MapFrame != nil {
		r.MapFrame(f)
	}
	return found
}

func (r *Realm) locateInFile(f *Frame) bool {
	script := r.Script(f.File)
	for script == nil { // the function's name may have the parenthesis that ParseFrame split at
		more, file, ok := strings.Cut(f.File, " (")
		if !ok {
			return false
		}
		f.Function, f.File, script = f.Function+" ("+more, file, r.Script(file)
	}
	f.Line, f.Column = script.Position(f.Line, f.Column)
	return f.Line > 0
}

// Caller gives the source that has called into Go, or "", and the place in it. No source map applies.
func (r *Realm) Caller() (source string, line, column int) {
	for _, raw := range r.Site() {
		if f := frameOf(&raw); r.locateInFile(&f) {
			return r.Script(f.File).Source(), f.Line, f.Column
		}
	}
	return "", 0, 0
}

func frameOf(raw *goja.StackFrame) Frame {
	p := raw.Position()
	f := Frame{raw.FuncName(), p.Filename, p.Line, p.Column}
	if f.Function == "<anonymous>" {
		f.Function = ""
	}
	return f
}

// siteDepth is how many of the engine's frames Site keeps.
const siteDepth = 24

// Site captures the present stack, for an error that may be made later.
func (r *Realm) Site() []goja.StackFrame { return r.VM.CaptureCallStack(siteDepth, nil) }

// Frames returns the first limit frames of stack that a script may see.
func (r *Realm) Frames(stack []goja.StackFrame, limit int) []Frame {
	var frames []Frame
	for i := 0; i < len(stack) && len(frames) < limit; i++ {
		if f := frameOf(&stack[i]); r.Locate(&f) {
			frames = append(frames, f)
		}
	}
	return frames
}

// SetStack gives err a stack in Node's form.
func (r *Realm) SetStack(err *goja.Object, stack []goja.StackFrame) {
	header := r.Call(r.Intrinsic("Error.prototype.toString"), err).String()
	r.Define(err, "stack", r.VM.ToValue(FormatStack(header, r.Frames(stack, r.StackTraceLimit()))))
}

// CaptureStack is Error.captureStackTrace. The engine's frames bear only names,
// so it is by name that the call of above is found.
func (r *Realm) CaptureStack(target *goja.Object, above goja.Value) {
	stack := r.VM.CaptureCallStack(siteDepth+r.StackTraceLimit(), nil)
	if fn, ok := above.(*goja.Object); ok {
		name := NameOf(fn)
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

// StackTraceLimit is how many frames a stack may have.
func (r *Realm) StackTraceLimit() int {
	limit := r.Intrinsic("Error").ToObject(r.VM).Get("stackTraceLimit")
	if limit == nil || !goja.IsNumber(limit) {
		return 10
	}
	return int(min(max(limit.ToInteger(), 0), MaxCallDepth))
}
