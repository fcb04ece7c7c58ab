package process

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// An environment is process.env: the script's own copy of Config.Env, in which
// whatever is assigned becomes a string.
type environment struct {
	r      *realm.Realm
	values *goja.Object // has no prototype, and scripts never see it
}

func newEnvironment(r *realm.Realm) *goja.Object {
	e := &environment{r, r.VM.CreateObject(nil)}
	for _, v := range r.Job.Env {
		r.Put(e.values, v.Name, r.VM.ToValue(v.Value))
	}
	return r.VM.NewDynamicObject(e)
}

func (e *environment) Get(name string) goja.Value { return e.values.Get(name) }
func (e *environment) Has(name string) bool       { return e.values.Get(name) != nil }
func (e *environment) Delete(name string) bool    { return e.values.Delete(name) == nil }
func (e *environment) Keys() []string             { return e.values.Keys() }

func (e *environment) Set(name string, v goja.Value) bool {
	if v == nil { // Object.defineProperty without a value
		return false
	}
	if _, ok := v.(*goja.Symbol); ok {
		panic(e.r.NewError("TypeError", "", "Cannot convert a Symbol value to a string"))
	}
	e.r.Put(e.values, name, e.r.VM.ToValue(v.String()))
	return true
}
