package realm

import (
	"sync"

	"github.com/dop251/goja"
)

// RunProgram runs p, and lets whatever it throws travel on.
func (r *Realm) RunProgram(p *goja.Program) goja.Value {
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
