package peek

import (
	"maps"
	"reflect"
	"sync"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// Native is a function written in Go.
type Native = func(goja.FunctionCall) goja.Value

// An Amendment changes one of the engine's objects in place.
type Amendment = func(*goja.Runtime, *goja.Object)

// Amendments change the members of one built-in object, in any number of runtimes.
//
// goja makes the members of its large objects on first use, from a template that the whole
// process shares. Such an object is given a copy of the template, whose members come out
// amended, so a runtime pays only for those that it uses, and other runtimes are untouched.
type Amendments struct {
	Members map[unistring.String]Amendment

	once              sync.Once
	original, amended unsafe.Pointer // templates
}

// Apply amends the members of o. It passes over a lazy object that is already amended, or is another built-in than the first.
func (a *Amendments) Apply(vm *goja.Runtime, o *goja.Object) {
	h, structure := holderOf(o)
	if h == nil {
		return
	}
	if h.templated {
		template := at[unsafe.Pointer](structure, h.template)
		a.once.Do(func() { a.original, a.amended = *template, a.copyOf(*template) })
		if *template != a.original {
			return
		}
		*template = a.amended
	}
	for name, property := range h.values(structure) { // those that are already made
		if member, ok := data(property).(*goja.Object); ok && a.Members[name] != nil {
			a.Members[name](vm, member)
		}
	}
}

func (a *Amendments) copyOf(original unsafe.Pointer) unsafe.Pointer {
	t := places().template
	template := reflect.New(t)
	template.Elem().Set(reflect.NewAt(t, original).Elem())
	makers := at[map[unistring.String]func(*goja.Runtime) goja.Value](template.UnsafePointer(), offset(template.Type(), "props"))
	*makers = maps.Clone(*makers)
	for name, amend := range a.Members {
		if engine := (*makers)[name]; engine != nil {
			(*makers)[name] = func(vm *goja.Runtime) goja.Value {
				property := engine(vm)
				if member, ok := data(property).(*goja.Object); ok {
					amend(vm, member)
				}
				return property
			}
		}
	}
	return template.UnsafePointer()
}

// Wrap returns an Amendment that changes what a native function does, and nothing else about it.
func Wrap(wrap func(vm *goja.Runtime, engine Native) Native) Amendment {
	return func(vm *goja.Runtime, function *goja.Object) {
		if call := nativeField[Native](function, places().call); call != nil {
			*call = wrap(vm, *call)
		}
	}
}

// WrapLazy is Wrap for a native function whose members come from a template, such as BigInt.
func WrapLazy(wrap func(engine Native) Native) Amendment {
	return func(_ *goja.Runtime, function *goja.Object) {
		if self := inside(function); self.Type().Elem().Name() == "templatedFuncObject" {
			call := at[Native](self.UnsafePointer(), offset(self.Type(), "f"))
			*call = wrap(*call)
		}
	}
}

// Construct is what new does with a native constructor.
type Construct = func(args []goja.Value, newTarget *goja.Object) *goja.Object

// WrapNew is Wrap for what a native constructor does under new.
func WrapNew(wrap func(engine Construct) Construct) Amendment {
	return func(_ *goja.Runtime, function *goja.Object) {
		if construct := nativeField[Construct](function, places().construct); construct != nil {
			*construct = wrap(*construct)
		}
	}
}

// BeforeNew returns an Amendment that has a native constructor show its arguments to see first.
func BeforeNew(see func(args []goja.Value)) Amendment {
	return WrapNew(func(engine Construct) Construct {
		return func(args []goja.Value, newTarget *goja.Object) *goja.Object {
			see(args)
			return engine(args, newTarget)
		}
	})
}

func nativeField[T any](v goja.Value, offset uintptr) *T {
	if function, ok := v.(*goja.Object); ok && function != nil {
		if self := inside(function); self.Type() == places().native {
			return at[T](self.UnsafePointer(), offset)
		}
	}
	return nil
}

// code identifies the Go function behind v in any runtime. It is 0 if there is none.
func code(v goja.Value) uintptr {
	if call := nativeField[Native](v, places().call); call != nil {
		return reflect.ValueOf(*call).Pointer()
	}
	return 0
}
