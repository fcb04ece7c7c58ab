package runner

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin/node/inspect"
	"github.com/sandbox/sandbox/internal/worker/modules"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

const (
	stackFrames  = 10
	overflowHint = "Give the recursion a base case, or rewrite it as a loop."
)

// failure describes the reason for which the run ended early.
func (s *run) failure(end error) *wire.Done {
	var (
		done        wire.Done
		f           = &done.Failure
		uncaught    *realm.Uncaught
		exit        *realm.Exit
		overflow    *goja.StackOverflowError
		interrupted *goja.InterruptedError
	)
	s.VM.ClearInterrupt()
	switch {
	case errors.As(end, &uncaught):
		done.Outcome = wire.Exception
		// Describing a value runs its getters, which may throw in their turn.
		if err := s.Enter(func() { s.describe(f, uncaught.Value) }); err != nil && f.Message == "" {
			f.Message = "a value was thrown that cannot be described"
		}
		if o, ok := uncaught.Value.(*goja.Object); ok {
			if at, ok := modules.Broken(s.Realm, o); ok {
				done.Outcome, f.File, f.Line, f.Column = wire.SyntaxError, at.File, at.Line, at.Column
			}
			_ = s.Enter(func() { f.Data = s.errorData(o, wire.MaxErrorData, 0) })
		}
		if repair.IsOverflow(s.Realm, uncaught.Value) {
			done.Outcome, f.Hint = wire.TooDeep, overflowHint
		}
	case errors.As(end, &exit):
		done.Outcome = wire.Exception
		f.Name, f.Message = "Error", "the script exited with code "+strconv.Itoa(exit.Code)
		f.Exit = wire.ExitCode(exit.Code)
		s.place(f, exit.Stack)
	case errors.As(end, &overflow):
		done.Outcome = wire.TooDeep
		f.Name, f.Message = "RangeError", "Maximum call stack size exceeded"
		f.Hint = overflowHint
		s.place(f, overflow.Stack())
	case errors.As(end, &interrupted):
		done.Outcome = wire.Interrupted
		s.place(f, interrupted.Stack())
	default:
		done.Outcome = wire.Interrupted
	}
	for _, text := range []*string{&f.Name, &f.Message, &f.Hint, &f.Stack, &f.Code} {
		*text = plaintext.Clip(*text, wire.MaxErrorText)
	}
	return &done
}

func (s *run) place(f *wire.Failure, stack []goja.StackFrame) {
	header := f.Message
	if f.Name != "" {
		header = f.Name + ": " + header
	}
	f.Stack = strings.TrimPrefix(realm.FormatStack(header, s.Frames(stack, stackFrames)), "\n")
	s.locate(f)
}

// locate takes the position from the stack.
func (s *run) locate(f *wire.Failure) {
	lines := f.Stack
	if _, after, ok := strings.Cut(lines, ": "+f.Message+"\n"); ok {
		lines = after
	}
	var frames []realm.Frame
	for line := range strings.Lines(lines) {
		if frame, ok := realm.ParseFrame(strings.TrimSuffix(line, "\n")); ok {
			frames = append(frames, frame)
		}
	}
	at := s.position(frames)
	f.File, f.Line, f.Column = at.File, at.Line, at.Column
}

// position gives the first frame that is in the caller's source, or else the first in a package.
func (s *run) position(frames []realm.Frame) wire.Position {
	for _, f := range frames {
		if s.Job.Task == wire.RunScript && f.File == s.unit.Name {
			return wire.Position{Line: f.Line, Column: f.Column}
		}
	}
	at := modules.Position(s.Realm, frames)
	at.File = plaintext.Clip(at.File, wire.MaxPath)
	return at
}

func (s *run) describe(f *wire.Failure, v goja.Value) {
	o, _ := v.(*goja.Object)
	text := func(name string) string {
		if o != nil {
			if field := o.Get(name); field != nil && goja.IsString(field) {
				return field.String()
			}
		}
		return ""
	}
	repair.NormalizeError(s.Realm, v)
	f.Name, f.Message, f.Stack = text("name"), text("message"), text("stack")
	switch {
	case goja.IsString(v):
		f.Message = v.String()
	case f.Message == "" && f.Stack == "":
		f.Message = inspect.Value(s.Realm, v)
	}
	if o != nil {
		f.Call, f.Hint = s.Refusal(o), s.Hint(o)
		if code := o.Get("code"); code != nil && (goja.IsString(code) || goja.IsNumber(code)) {
			f.Code = code.String()
		}
	}
	if f.Hint == "" {
		f.Hint = hintFor(f.Name, f.Message)
	}
	if site := repair.ThrowSite(s.Realm, v); f.Stack == "" && site != nil {
		s.place(f, site)
	}
	s.locate(f)
	if f.File == "" && (f.Name == "ReferenceError" || f.Name == "TypeError") {
		f.Hint = cmp.Or(hintForHyphen(s.Job.Source, f.Line), f.Hint)
	}
}
