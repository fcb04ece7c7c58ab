package locale

import (
	"math"
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Options reads an options argument, and throws as Node does for bad values.
type Options struct {
	r      *realm.Realm
	method string
	object *goja.Object // nil: no options
}

// NewOptions reads v on behalf of a method, such as "Intl.NumberFormat", which
// errors name.
func NewOptions(r *realm.Realm, method string, v goja.Value) Options {
	o := Options{r: r, method: method}
	if v != nil && !goja.IsUndefined(v) {
		if goja.IsNull(v) {
			panic(r.NewError("TypeError", "", method+" called on null or undefined"))
		}
		o.object = v.ToObject(r.VM)
	}
	return o
}

// Get returns an option, or nil if it is absent or undefined.
func (o Options) Get(name string) goja.Value {
	if o.object == nil {
		return nil
	}
	if v := o.object.Get(name); v != nil && !goja.IsUndefined(v) {
		return v
	}
	return nil
}

// String returns an option that must be one of allowed, if any are given.
func (o Options) String(name, fallback string, allowed ...string) string {
	v := o.Get(name)
	if v == nil {
		return fallback
	}
	s := v.ToString().String()
	if len(allowed) > 0 && !slices.Contains(allowed, s) {
		panic(o.OutOfRange(name, s))
	}
	return s
}

// Bool returns an option as a boolean, and whether it was given.
func (o Options) Bool(name string) (value, given bool) {
	v := o.Get(name)
	return v != nil && v.ToBoolean(), v != nil
}

// Int returns an option that must lie between low and high, inclusive.
func (o Options) Int(name string, low, high, fallback int) int {
	v := o.Get(name)
	if v == nil {
		return fallback
	}
	f := v.ToFloat()
	if math.IsNaN(f) || f < float64(low) || f > float64(high) {
		panic(o.r.NewError("RangeError", "", name+" value is out of range."))
	}
	return int(f)
}

// OutOfRange returns Node's error for a value that an option cannot take.
func (o Options) OutOfRange(name, value string) *goja.Object {
	return o.r.NewError("RangeError", "", "Value "+value+" out of range for "+o.method+" options property "+name)
}

// Unsupported returns the error for a value that Node takes and we do not.
func (o Options) Unsupported(name, value string) *goja.Object {
	return o.r.NewError("RangeError", "", "Value "+value+" is not supported for "+o.method+" options property "+name)
}
