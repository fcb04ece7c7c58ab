package peek

import (
	"reflect"
	"sync"
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

type regExpLayout struct {
	pointer      reflect.Type
	base, source uintptr
}

var regExps = sync.OnceValue(func() *regExpLayout {
	sample, _ := goja.New().RunString("/(?:)/") // it cannot fail
	t := inside(sample.(*goja.Object)).Type()
	return &regExpLayout{t, offset(t, "baseObject"), offset(t, "source")}
})

// RegExpSource gives the field that holds the source of a RegExp, which the caller may
// set, or nil for another object. altered reports that it has any property but lastIndex.
func RegExpSource(o *goja.Object) (source *goja.String, altered bool) {
	l, self := regExps(), inside(o)
	if self.Type() != l.pointer {
		return nil, false
	}
	object := self.UnsafePointer()
	names, symbols := *at[[]unistring.String](object, l.base+engine().names), *at[unsafe.Pointer](object, l.base+engine().symbols)
	return at[goja.String](object, l.source), len(names) > 1 || symbols != nil
}

// OwnGetter is OwnData for the getter of an accessor.
func OwnGetter(o *goja.Object, name unistring.String) *goja.Object {
	if h, structure := holderOf(o); h != nil {
		if property := h.values(structure)[name]; reflect.TypeOf(property) == engine().special {
			return *at[*goja.Object](reflect.ValueOf(property).UnsafePointer(), places().getter)
		}
	}
	return nil
}

// matchNames is shared as in members.go.
var matchNames = []unistring.String{"length", "index", "input", "groups", inUse}[:4]

// MarkMatch gives a new array the properties of a match, which is quicker than defining them.
func MarkMatch(array *goja.Object, index, input, groups goja.Value) {
	l, object := engine(), inside(array).UnsafePointer()
	names, values := at[[]unistring.String](object, l.base+l.names), *at[map[unistring.String]goja.Value](object, l.base+l.values)
	*names = matchNames
	values["index"], values["input"], values["groups"] = index, input, groups
}
