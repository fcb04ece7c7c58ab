package schema

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// exactDigits is how many digits a float64 always keeps.
const exactDigits = 15

// Decode is json.Unmarshal, except that an integer which a float64 would change
// goes into an interface as a json.Number.
func Decode(text []byte, into any) error {
	var err error
	if hasLongNumber(text) {
		d := json.NewDecoder(bytes.NewReader(text))
		d.UseNumber()
		err = d.Decode(into)
		restoreFloats(reflect.ValueOf(into))
	} else {
		err = json.Unmarshal(text, into)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s must fit the type %s", strings.TrimSuffix("argument."+e.Field, "."), e.Type.Kind())
	}
	return err
}

func hasLongNumber(text []byte) bool {
	run := 0
	for _, c := range text {
		if run++; c < '0' || c > '9' {
			run = 0
		} else if run > exactDigits {
			return true
		}
	}
	return false
}

func restoreFloats(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		n, ok := v.Interface().(json.Number)
		if !ok {
			restoreFloats(v.Elem())
			return
		}
		f, err := n.Float64()
		exact := strings.ContainsAny(string(n), ".eE") ||
			strconv.FormatFloat(f, 'f', 0, 64) == string(n) && strconv.FormatFloat(f, 'f', -1, 64) == string(n)
		if err == nil && exact && v.CanSet() && v.NumMethod() == 0 {
			v.Set(reflect.ValueOf(f))
		}
	case reflect.Pointer:
		restoreFloats(v.Elem())
	case reflect.Slice, reflect.Array:
		for i := range v.Len() {
			restoreFloats(v.Index(i))
		}
	case reflect.Map:
		for key, member := range v.Seq2() {
			settable := reflect.New(member.Type()).Elem()
			settable.Set(member)
			restoreFloats(settable)
			v.SetMapIndex(key, settable)
		}
	case reflect.Struct:
		// A type that decodes itself never saw the option, and may hold cycles.
		if reflect.PointerTo(v.Type()).Implements(reflect.TypeFor[json.Unmarshaler]()) {
			return
		}
		for f, member := range v.Fields() {
			if f.IsExported() || f.Anonymous && f.Type.Kind() == reflect.Struct {
				restoreFloats(member)
			}
		}
	}
}
