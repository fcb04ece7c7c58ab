package compile

import (
	"runtime"

	"github.com/dop251/goja"
	"github.com/dop251/goja/file"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
)

// A Unit is a compiled file. It is safe for concurrent use.
type Unit struct {
	Name string
	// ES reports that the file uses import, export or top-level await.
	ES bool
	// Exports is nil unless the file has an export statement. Stars are the modules of its export *.
	Exports map[string]Export
	Stars   []string
	// Assigns reports that the default export was written export = x.
	Assigns bool
	// CallValue reports that the file is only a function expression.
	CallValue bool
	// EndsInWrite reports that the last expression is a write to a standard stream.
	EndsInWrite bool
	// Uncalled names a function that looks like the entry, and that nothing uses.
	Uncalled string
	// Async reports that Start gives a promise.
	Async bool

	program *goja.Program
	hooks   []string
	needs   repair.Needs

	file     *file.File // which each function of program refers to
	source   *source
	compiled text
	lines    func() *lineIndex // of compiled
	subjects func() func(file.Idx, string) string
}

// Start runs the file's top level in r, and gives what that returns. hook makes the hooks
// that are not a repair's. A module's outer values are those of Options.Module, and
// that of a Session's script is the scope.
func (u *Unit) Start(r *realm.Realm, hook func(name string) realm.Native, outer ...goja.Value) goja.Value {
	r.AddScript(u.Name, u)
	if r.Job != nil && r.Job.AllowEval {
		repair.UseGenerator(r, &evaluator{Realm: r})
	}
	u.needs.Meet(r)
	entry := r.RunProgram(u.program)
	if len(outer) > 0 {
		entry = r.Call(entry, outer[0], outer...)
	}
	hooks := make([]goja.Value, len(u.hooks))
	for i, name := range u.hooks {
		if hooks[i] = repair.Hook(r, name); hooks[i] == nil {
			hooks[i] = r.VM.ToValue(hook(name))
		}
	}
	return r.Call(entry, goja.Undefined(), hooks...)
}

// Detach takes the program out of u, and has another goroutine call unused when
// nothing refers to its code any more. u goes on working as a realm.Script.
func (u *Unit) Detach(unused func()) {
	runtime.AddCleanup(u.file, func(fn func()) { fn() }, unused)
	u.program, u.file = nil, nil
}

// Source implements realm.Script.
func (u *Unit) Source() string { return u.source.all }

// Position implements realm.Script. It counts from 1, with columns in UTF-16 units.
func (u *Unit) Position(line, column int) (int, int) {
	offset := u.lines().atByte(line-1, column-1)
	if offset == nowhere {
		return 0, 0
	}
	return u.source.position(u.compiled, offset)
}

// Subject implements realm.Script.
func (u *Unit) Subject(line, column int, role string) string {
	return u.subjects()(file.Idx(u.lines().atByte(line-1, column-1)+1), role)
}
