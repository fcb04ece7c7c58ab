package process

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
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
	value := v.String()
	if name == "TZ" {
		e.checkZone(value)
	}
	e.r.Put(e.values, name, e.r.VM.ToValue(value))
	return true
}

// utcNames has "undefined" because that is what putting back an unset TZ assigns.
var utcNames = []string{"", "undefined", "utc", "utc0", "uct", "gmt", "gmt0", "gmt+0", "gmt-0", "universal", "zulu"}

// checkZone refuses a new TZ other than UTC. In Node it moves every date to that
// zone. The engine has one zone for the whole process, so the dates would be wrong.
func (e *environment) checkZone(zone string) {
	given := slices.ContainsFunc(e.r.Job.Env, func(v wire.Variable) bool { return v.Name == "TZ" && v.Value == zone })
	if given || slices.Contains(utcNames, strings.TrimPrefix(strings.ToLower(zone), "etc/")) {
		return
	}
	err := e.r.NewError("Error", "ERR_NOT_SUPPORTED", "Changing the time zone with process.env.TZ is not supported in this sandbox")
	e.r.SetHint(err, "Pass the option timeZone to toLocaleString or Intl.DateTimeFormat.")
	panic(err)
}
