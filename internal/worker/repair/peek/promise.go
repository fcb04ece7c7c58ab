package peek

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

type promiseLayout struct {
	base, handled           uintptr
	state, result           uintptr
	reactions               [2]uintptr // for fulfilment, and for rejection
	reaction, job           reflect.Type
	kind, handler, callback uintptr
	then                    uintptr // the code of the engine's own
}

var promises = sync.OnceValue(func() *promiseLayout {
	vm := goja.New()
	sample, _, _ := vm.NewPromise()
	t := reflect.TypeOf(sample)
	reaction := field(reflect.ValueOf(sample), "fulfillReactions").Type().Elem()
	handler, _ := reaction.Elem().FieldByName("handler")
	return &promiseLayout{
		base: offset(t, "baseObject"), handled: offset(t, "handled"), state: offset(t, "state"), result: offset(t, "result"),
		reactions: [2]uintptr{offset(t, "fulfillReactions"), offset(t, "rejectReactions")},
		reaction:  reaction.Elem(), job: handler.Type.Elem(),
		kind: offset(reaction, "typ"), handler: handler.Offset, callback: offset(handler.Type, "callback"),
		then: code(vm.ToValue(sample).(*goja.Object).Get("then")),
	}
})

// PlainPending reports whether v is a pending promise whose then would run no script code, and
// would show no script the promise that it makes. constructor is the engine's Promise.
func PlainPending(constructor *goja.Object, v goja.Value) bool {
	o, ok := v.(*goja.Object)
	if !ok || inside(o).Type() != reflect.TypeFor[*goja.Promise]() {
		return false
	}
	l, promise, prototype := promises(), inside(o).UnsafePointer(), o.Prototype()
	return (*goja.Promise)(promise).State() == goja.PromiseStatePending &&
		len(*at[[]unistring.String](promise, l.base+engine().names)) == 0 && prototype != nil &&
		code(OwnData(prototype, "then")) == l.then && OwnData(prototype, "constructor") == goja.Value(constructor) && ownSpecies(constructor)
}

// Subscribe does what then would do on such a promise, but makes no other. The
// handlers must be native functions that do not throw.
func Subscribe(plainPending, fulfilled, rejected goja.Value) {
	l, promise := promises(), inside(plainPending.(*goja.Object)).UnsafePointer()
	for kind, handler := range [2]goja.Value{fulfilled, rejected} {
		reaction, job := reflect.New(l.reaction).UnsafePointer(), reflect.New(l.job).UnsafePointer()
		*at[Native](job, l.callback) = *nativeField[Native](handler, places().call)
		*at[int](reaction, l.kind), *at[unsafe.Pointer](reaction, l.handler) = kind, job
		reactions := at[[]unsafe.Pointer](promise, l.reactions[kind])
		*reactions = append(*reactions, reaction)
	}
	*at[bool](promise, l.handled) = true
}

//go:linkname newPromise github.com/dop251/goja.(*Runtime).newPromise
func newPromise(vm *goja.Runtime, prototype *goja.Object) *goja.Promise

// Fulfilled returns a new promise of v, which must be no thenable.
func Fulfilled(vm *goja.Runtime, prototype *goja.Object, v goja.Value) goja.Value {
	l, promise := promises(), newPromise(vm, prototype)
	*at[goja.PromiseState](unsafe.Pointer(promise), l.state), *at[goja.Value](unsafe.Pointer(promise), l.result) = goja.PromiseStateFulfilled, v
	return vm.ToValue(promise)
}

// LacksThen reports whether v is sure to be no thenable. It runs no script code.
func LacksThen(v goja.Value) bool {
	for o, _ := v.(*goja.Object); o != nil; o = o.Prototype() {
		if h, structure := holderOf(o); h == nil || h.values(structure)["then"] != nil {
			return false
		}
	}
	return true
}
