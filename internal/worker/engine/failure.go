package engine

import (
	"errors"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin/inspect"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

const stackFrames = 10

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
	case errors.As(end, &exit):
		done.Outcome = wire.Exception
		f.Name, f.Message = "Error", "the script exited with code "+strconv.Itoa(exit.Code)
		s.place(f, exit.Stack)
	case errors.As(end, &overflow):
		done.Outcome = wire.TooDeep
		f.Name, f.Message = "RangeError", "Maximum call stack size exceeded"
		f.Hint = "Give the recursion a base case, or rewrite it as a loop."
		s.place(f, overflow.Stack())
	case errors.As(end, &interrupted):
		done.Outcome = wire.Interrupted
		s.place(f, interrupted.Stack())
	default:
		done.Outcome = wire.Interrupted
	}
	for _, text := range []*string{&f.Name, &f.Message, &f.Hint, &f.Stack} {
		*text = realm.Clip(*text, wire.MaxErrorText)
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

// locate takes the position from the first frame that is in the caller's source.
func (s *run) locate(f *wire.Failure) {
	frames := f.Stack
	if _, after, ok := strings.Cut(frames, ": "+f.Message+"\n"); ok {
		frames = after
	}
	for line := range strings.Lines(frames) {
		if frame, ok := realm.ParseFrame(strings.TrimSuffix(line, "\n")); ok && frame.File == s.file {
			f.Line, f.Column = frame.Line, frame.Column
			return
		}
	}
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
	s.NormalizeError(v)
	f.Name, f.Message, f.Stack = text("name"), text("message"), text("stack")
	switch {
	case goja.IsString(v):
		f.Message = v.String()
	case f.Message == "" && f.Stack == "":
		f.Message = inspect.Value(s.Realm, v)
	}
	if o != nil {
		f.Call, f.Hint = s.Refusal(o), s.Hint(o)
	}
	if f.Hint == "" {
		f.Hint = hintFor(f.Name, f.Message)
	}
	if f.Stack == "" && s.thrown != nil && s.thrown.SameAs(v) {
		s.place(f, s.thrownStack)
	}
	s.locate(f)
}
