package runner

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/jsonvalue"
)

const (
	// maxCauses bounds a chain of causes, which may be a circle.
	maxCauses = 5
	// maxFields bounds the fields that are tried.
	maxFields = 256
)

// errorData gives the fields of what was thrown as a JSON object of at most limit bytes, or
// nil if there are none. It leaves out a field that does not fit or has no JSON form, and at
// depth 0 those that a wire.Failure has already.
func (s *run) errorData(err *goja.Object, limit, depth int) []byte {
	keys := err.Keys()
	if err.ClassName() == "Error" { // such as errors in an AggregateError, or zod's issues
		keys = slices.DeleteFunc(err.GetOwnPropertyNames(), func(key string) bool { return strings.HasPrefix(key, "_") })
	}
	keys = slices.DeleteFunc(keys[:min(len(keys), maxFields)], func(key string) bool {
		return slices.Contains([]string{"name", "message", "code", "stack", "cause"}, key)
	})
	if depth > 0 {
		keys = append([]string{"name", "message", "code"}, keys...)
	}
	data := []byte("{")
	for _, key := range append(keys, "cause") {
		var value []byte
		name, _, _ := jsonvalue.Encode(s.VM, s.VM.ToValue(key), int64(limit), jsonvalue.DrainNone)
		room := limit - len(data) - len(name) - len(":,")
		_ = s.VM.Try(func() {
			v := err.Get(key)
			if inner, ok := v.(*goja.Object); ok && inner.ClassName() == "Error" && depth < maxCauses {
				value = s.errorData(inner, room, depth+1)
			} else if v != nil {
				value, _, _ = jsonvalue.Encode(s.VM, v, int64(room), jsonvalue.DrainNone)
			}
		})
		if name != nil && value != nil && room > 0 {
			data = slices.Concat(data, name, []byte(":"), value, []byte(","))
		}
	}
	if len(data) == 1 {
		return nil
	}
	data[len(data)-1] = '}'
	return data
}
