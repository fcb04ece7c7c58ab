package peek

import (
	"reflect"
	"sort"
	"unsafe"

	"github.com/dop251/goja"
)

// A Handler is one entry into a place that waits to catch an exception. The zero Handler is none.
type Handler struct {
	index int
	mark  unsafe.Pointer
}

// MarkHandler gives the outermost handler that has depth calls, or depth other handlers,
// around it. goja keeps nothing by which to know it again, so it gets its own copy of its
// scope of private names.
func MarkHandler(vm *goja.Runtime, depth int) Handler {
	handlers := field(machine(vm), "tryStack")
	index := sort.Search(handlers.Len(), func(i int) bool {
		return i >= depth || int(read[uint32](handlers.Index(i), "callStackLen")) >= depth
	})
	if index == handlers.Len() {
		return Handler{}
	}
	scope := field(handlers.Index(index), "privEnv")
	scope = reflect.NewAt(scope.Type(), scope.Addr().UnsafePointer()).Elem()
	mark := reflect.New(scope.Type().Elem())
	if !scope.IsNil() {
		mark.Elem().Set(scope.Elem())
	}
	scope.Set(mark)
	return Handler{index, mark.UnsafePointer()}
}

// Waiting reports whether control has stayed inside h ever since it was marked.
func (h Handler) Waiting(vm *goja.Runtime) bool {
	handlers := field(machine(vm), "tryStack")
	return h.mark != nil && h.index < handlers.Len() && field(handlers.Index(h.index), "privEnv").UnsafePointer() == h.mark
}

// SkipHandlers has the next exception pass by every catch and finally block on the stack.
func SkipHandlers(vm *goja.Runtime) {
	const none = -1 // and a handler in Go has less
	for _, handler := range field(machine(vm), "tryStack").Seq2() {
		for _, name := range []string{"catchPos", "finallyPos"} {
			position := (*int32)(field(handler, name).Addr().UnsafePointer())
			*position = min(*position, none)
		}
	}
}

// StackOverflow makes the error with which goja gives up.
func StackOverflow(stack []goja.StackFrame) *goja.StackOverflowError {
	err := new(goja.StackOverflowError)
	*(*[]goja.StackFrame)(field(reflect.ValueOf(err), "stack").Addr().UnsafePointer()) = stack
	return err
}
