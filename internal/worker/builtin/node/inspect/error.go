package inspect

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/repair"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

const frameStart = "\n    at"

func (p *printer) isError(o *goja.Object) bool {
	class, ok := p.r.Intrinsic("Error").(*goja.Object)
	return peek.KindOf(o) == peek.Error || ok && p.instanceOf(o, class)
}

// tryGet is o[name], or undefined if a getter throws: a broken error must still be printable.
func (p *printer) tryGet(o *goja.Object, name string) goja.Value {
	v := goja.Undefined()
	_ = p.r.VM.Try(func() { v = get(o, name) })
	return v
}

// errorText renders an error's stack, and adjusts s.keys to what the stack leaves unsaid.
func (p *printer) errorText(s *shape, o *goja.Object, level int) string {
	stack, ok := p.stackOf(o, level)
	if !ok {
		return "[object Error]"
	}
	name, message := p.tryGet(o, "name"), p.tryGet(o, "message")

	if !p.ShowHidden {
		s.keys = slices.DeleteFunc(s.keys, func(key goja.Value) bool {
			if field := p.stringOf(key); field != "name" && field != "message" && field != "stack" {
				return false
			}
			v := p.tryGet(o, key.String())
			return !goja.IsString(v) || strings.Contains(stack, v.String())
		})
	}
	show := func(name string) {
		if key := p.r.VM.ToValue(name); !slices.ContainsFunc(s.keys, key.SameAs) {
			s.keys = append(s.keys, key)
		}
	}
	if _, own := p.describe(o, p.r.VM.ToValue("cause")); own {
		show("cause")
	}
	if errors, ok := p.tryGet(o, "errors").(*goja.Object); ok && peek.KindOf(errors) == peek.Array {
		if _, own := p.describe(o, p.r.VM.ToValue("errors")); own {
			show("errors")
		}
	}

	stack = p.nameClass(s, stack, name)

	// The message may itself hold what looks like frames.
	from := 0
	if goja.IsString(message) {
		if i := strings.Index(stack, message.String()); i > 0 {
			from = i + len(message.String())
		}
	}
	i := strings.Index(stack[from:], frameStart)
	if i < 0 {
		return p.reindent("[" + stack + "]")
	}
	header, frames := stack[:from+i], strings.Split(stack[from+i+1:], "\n")
	if cause, ok := p.tryGet(o, "cause").(*goja.Object); ok && p.isError(cause) {
		causeStack, _ := p.stackOf(cause, level)
		if _, theirs, ok := strings.Cut(causeStack, frameStart); ok {
			frames = p.foldShared(frames, strings.Split(frameStart[1:]+theirs, "\n"))
		}
	}
	return p.reindent(header + "\n" + strings.Join(frames, "\n"))
}

// stackOf gives an error's stack, or its name and message if it has none. It reports false if even those throw.
func (p *printer) stackOf(o *goja.Object, level int) (text string, ok bool) {
	if budget := maxNesting; !p.hasFiniteText(o, &budget) {
		return "", false
	}
	_ = p.r.VM.Try(func() { repair.NormalizeError(p.r, o) }) // whatever stack it has is shown all the same
	stack := p.tryGet(o, "stack")
	if stack.ToBoolean() && goja.IsString(stack) {
		return stack.String(), true
	}
	if p.r.VM.Try(func() { text = p.call("Error.prototype.toString", o).String() }) != nil {
		return "", false
	}
	if stack.ToBoolean() {
		inner := *p
		inner.open, inner.indent, inner.Compact = append(p.open, o), p.indent+4, 0
		text += "\n    " + inner.value(stack, level+1)
	}
	return text, true
}

// hasFiniteText reports whether following errors through their names and messages ends within budget. goja would
// overflow the Go stack in writing the header of an error that is its own name.
func (p *printer) hasFiniteText(o *goja.Object, budget *int) bool {
	for _, field := range [...]string{"name", "message"} {
		if inner, ok := p.tryGet(o, field).(*goja.Object); ok && p.isError(inner) {
			if *budget--; *budget < 0 || !p.hasFiniteText(inner, budget) {
				return false
			}
		}
	}
	return true
}

// nameClass works the error's class into the start of its stack, where a subclass has only inherited a name.
func (p *printer) nameClass(s *shape, stack string, nameValue goja.Value) string {
	name := "Error"
	if !goja.IsUndefined(nameValue) && !goja.IsNull(nameValue) {
		if p.r.VM.Try(func() { name = p.stringOf(nameValue) }) != nil {
			return stack
		}
		if !goja.IsString(nameValue) {
			return strings.Replace(stack, name, name+" ["+s.title("Error", "")+"]", 1)
		}
	}
	if s.orphan {
		if first := stack[:strings.IndexAny(stack+":", ":\n")]; strings.HasSuffix(first, "Error") {
			name = first
		}
	}
	rest, ok := strings.CutPrefix(stack, name)
	if !ok || !strings.HasSuffix(name, "Error") || rest != "" && rest[0] != ':' && rest[0] != '\n' {
		return stack
	}
	title := s.title(name, "")
	if !strings.Contains(title, name) {
		title += " [" + name + "]"
	}
	return title + rest
}

// foldShared abridges the first long run of frames that an error has in common with its cause.
func (p *printer) foldShared(frames, cause []string) []string {
	const shortestRun = 4
	first := make(map[string]int, len(cause))
	for i, frame := range slices.Backward(cause) {
		first[frame] = i
	}
	for i, frame := range frames {
		j, ok := first[frame]
		n := 0
		for ok && i+n < len(frames) && j+n < len(cause) && frames[i+n] == cause[j+n] {
			n++
		}
		if n >= shortestRun {
			note := "    ... " + strconv.Itoa(n-2) + " lines matching cause stack trace ..."
			return slices.Replace(frames, i+1, i+n-1, p.paint(note, styleUndefined))
		}
	}
	return frames
}
