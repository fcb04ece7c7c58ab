// Package peek reads goja's unexported structures, where its API would run script
// code, take many times as long, or has no answer. It also writes to them, where
// a repair cannot be made otherwise: in amend.go, eval.go, handlers.go, keys.go, list.go, members.go, promise.go, regexp.go, text.go and weak.go.
//
// The readers take goja's layout for granted. A process must call Check before any
// of them, and all that a reader leans on must have a row in one of the check files.
package peek

import (
	"reflect"
	"sync"

	"github.com/dop251/goja"
)

var selfIndex = sync.OnceValue(func() int {
	self, _ := reflect.TypeFor[goja.Object]().FieldByName("self")
	return self.Index[0]
})

// inside returns a pointer to the structure that implements o.
func inside(o *goja.Object) reflect.Value {
	return reflect.ValueOf(o).Elem().Field(selfIndex()).Elem()
}

func typeName(o *goja.Object) string { return reflect.Indirect(inside(o)).Type().Name() }

// field returns a field of the structure that v is or points to.
func field(v reflect.Value, name string) reflect.Value { return reflect.Indirect(v).FieldByName(name) }

// read is field for a type that can be named here.
func read[T any](v reflect.Value, name string) T {
	return *(*T)(field(v, name).Addr().UnsafePointer())
}
