package runner

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/jsonvalue"
)

// drain spares the iterators that a last expression may only have come by, or that a later run may need.
func (s *run) drain() jsonvalue.Drain {
	switch {
	case !s.implicit:
		return jsonvalue.DrainAll
	case s.session == nil:
		return jsonvalue.DrainBuiltin
	}
	return jsonvalue.DrainNone
}

// note tells on standard error why the value is probably not the one that was meant.
func (s *run) note(loss *jsonvalue.Loss) {
	// A script that prints has most likely come by its last expression by chance.
	incidental := s.implicit && s.Printed()
	_, isFunction := goja.AssertFunction(s.value)
	switch name := s.unit.Uncalled; {
	case name != "" && s.unit.Exports != nil && s.Job.Task == wire.RunProject && goja.IsUndefined(s.value) && !incidental:
		s.Print(true, "Note: the function "+name+" is never called. Make it the default export, or call the project as a plugin.\n")
	case name != "" && s.implicit && goja.IsUndefined(s.value) && (name == "main" || !incidental):
		s.Print(true, "Note: the function "+name+" is never called. End the script with: return await "+name+"()\n")
	case incidental:
	case isFunction && (s.session == nil || !s.implicit):
		s.Print(true, "Note: the value is a function that was never called, and became null. Call it, or make it the default export.\n")
	case loss != nil:
		s.Print(true, loss.Note("value"))
	}
}
