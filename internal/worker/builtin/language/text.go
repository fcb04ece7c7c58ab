package language

import (
	"reflect"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// longText is the length from which comparing a text costs more than matching in it.
const longText = 1024

// Searchable returns a function that gives its argument back, a long string in
// the form in which it is cheap to search again and again.
//
// Each exec compares its text with the one before. For a string of UTF-16 units
// goja does so unit by unit, which makes a loop over the matches quadratic; for
// a string that came from Go, it sees at once that the bytes are the same.
func Searchable(vm *goja.Runtime) realm.Native {
	type entry struct {
		original  goja.String // kept so that its address stays its own
		address   uintptr
		converted goja.Value
	}
	var recent [4]entry
	next := 0
	return func(call goja.FunctionCall) goja.Value {
		text, ok := call.Argument(0).(goja.String)
		if !ok || text.Length() < longText {
			return call.Argument(0)
		}
		v := reflect.ValueOf(text)
		if v.Kind() != reflect.Slice && v.Kind() != reflect.Pointer {
			return text // ASCII
		}
		for _, e := range recent {
			if e.address == v.Pointer() && e.original.Length() == text.Length() {
				return e.converted
			}
		}
		converted := vm.ToValue(text.String())
		if !converted.StrictEquals(text) {
			converted = text // UTF-8 cannot hold a lone surrogate
		}
		recent[next], next = entry{text, v.Pointer(), converted}, (next+1)%len(recent)
		return converted
	}
}
