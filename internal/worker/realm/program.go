package realm

import (
	"sync"

	"github.com/dop251/goja"
)

// Needs is what must be made before a program runs; see compile.Needs.
type Needs struct {
	Async, Generators bool
	Global            bool
	Written           []string
}

// Expect makes what a program needs.
func (r *Realm) Expect(needs Needs) {
	r.closeConstructors(needs)
	if needs.Global {
		r.globals.own("globalThis")
	}
	for _, name := range needs.Written {
		r.globals.own(name) // strict code can assign only to an own property
	}
}

// RunProgram runs p, and lets whatever it throws travel on.
func (r *Realm) RunProgram(p *goja.Program, needs Needs) goja.Value {
	r.Expect(needs)
	return r.run(p)
}

func (r *Realm) run(p *goja.Program) goja.Value {
	v, err := r.VM.RunProgram(p)
	if err != nil {
		panic(err)
	}
	return v
}

// Fragment compiles, on first use, an expression for what Go cannot reach through goja's interface.
func Fragment(expression string) func() *goja.Program {
	return sync.OnceValue(func() *goja.Program { return goja.MustCompile(builtinPrefix+"realm", expression, true) })
}
