package jsonvalue

import (
	"strings"

	"github.com/dop251/goja"
)

// describeCycle words a cycle as Node does. closing is the key that leads from
// the last level back to the first.
func describeCycle(cycle []level, closing key) string {
	var b strings.Builder
	b.WriteString("Converting circular structure to JSON\n    --> starting at " + describeObject(cycle[0].object))
	for i := 1; i < len(cycle); i++ {
		if i == 3 && len(cycle) > 4 {
			b.WriteString("\n    |     ...")
			i = len(cycle) - 1
		}
		b.WriteString("\n    |     " + describeKey(cycle[i].at) + " -> " + describeObject(cycle[i].object))
	}
	return b.String() + "\n    --- " + describeKey(closing) + " closes the circle"
}

func describeKey(k key) string {
	if k.index >= 0 {
		return "index " + k.String()
	}
	return "property '" + k.name + "'"
}

func describeObject(o *goja.Object) string { return "object with constructor '" + className(o) + "'" }

func className(o *goja.Object) string {
	name := "Object"
	if class, ok := o.Get("constructor").(*goja.Object); ok {
		if v := class.Get("name"); v != nil && goja.IsString(v) {
			name = v.String()
		}
	}
	return name
}
