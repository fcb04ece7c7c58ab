package repair

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// NormalizeError rewrites the stack and the message of an error that the engine
// made into Node's form. Anything else, and an error that it has seen before,
// is left alone.
func NormalizeError(r *realm.Realm, v goja.Value) {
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
	var frames []realm.Frame
	constructors, limit := constructorNames(err), r.StackTraceLimit()
	for _, line := range lines {
		if len(frames) >= max(limit, 1) {
			break
		}
		f, ok := realm.ParseFrame(line)
		// As in Node, a stack starts where the error was made, not inside its class.
		if ok && r.Locate(&f) && (len(frames) > 0 || !slices.Contains(constructors, strings.TrimPrefix(f.Function, "new "))) {
			frames = append(frames, f)
		}
	}
	header = r.WithCode(err, r.VM.ToValue(rewordError(r, err, header, lines))).String()
	// A frozen error keeps the engine's form, which names nothing of the host.
	_ = err.DefineDataProperty("stack", r.VM.ToValue(realm.FormatStack(header, frames[:min(limit, len(frames))])),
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
func constructorNames(err *goja.Object) []string {
	const maxChain = 16
	var names []string
	p := err.Prototype()
	for range maxChain {
		if p == nil {
			break
		}
		if class, ok := p.Get("constructor").(*goja.Object); ok && realm.NameOf(class) != "" {
			names = append(names, realm.NameOf(class))
		}
		p = p.Prototype()
	}
	return names
}
