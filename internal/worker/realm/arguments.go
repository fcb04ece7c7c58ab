package realm

// This file words Node's errors for bad arguments. Throw them with panic.

import (
	"math"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
)

// InvalidType is the error for an argument of the wrong type. expected continues
// "must be", as in "of type string". An argument with no name is called by its
// place, as in "first argument".
func (r *Realm) InvalidType(name, expected string, got goja.Value) *goja.Object {
	if !strings.HasSuffix(name, " argument") {
		name = `"` + name + `" ` + argumentOrProperty(name)
	}
	return r.NewError("TypeError", "ERR_INVALID_ARG_TYPE", "The "+name+" must be "+expected+". Received "+describeArgument(got))
}

// InvalidValue is the error for an argument of the right type. reason is such as "is invalid".
func (r *Realm) InvalidValue(name, reason string, got goja.Value) *goja.Object {
	shown := r.Call(r.Library("inspect").Get("inspect"), goja.Undefined(), got).String()
	if clipped := plaintext.Clip(shown, 128); clipped != shown {
		shown = clipped + "..."
	}
	return r.NewError("TypeError", "ERR_INVALID_ARG_VALUE", "The "+argumentOrProperty(name)+" '"+name+"' "+reason+". Received "+shown)
}

func argumentOrProperty(name string) string {
	if strings.Contains(name, ".") {
		return "property"
	}
	return "argument"
}

// MissingArguments is the error for a call that lacks one or two arguments.
func (r *Realm) MissingArguments(names ...string) *goja.Object {
	noun := "argument"
	if len(names) > 1 {
		noun += "s"
	}
	return r.NewError("TypeError", "ERR_MISSING_ARGS", `The "`+strings.Join(names, `" and "`)+`" `+noun+" must be specified")
}

// InvalidThis is the error for a method that was called on an object of another class.
func (r *Realm) InvalidThis(class string) *goja.Object {
	return r.NewError("TypeError", "ERR_INVALID_THIS", `Value of "this" must be of type `+class)
}

// OutOfRange is the error for a number or a BigInt. expected continues "It must be".
func (r *Realm) OutOfRange(name, expected string, got goja.Value) *goja.Object {
	text, suffix := got.String(), ""
	var size float64
	if goja.IsBigInt(got) {
		size, _ = strconv.ParseFloat(text, 64) // infinite if too large, which will do
		suffix = "n"
	} else if n := got.ToFloat(); n == math.Floor(n) && !math.IsInf(n, 0) {
		size = n
	}
	if math.Abs(size) > 1<<32 {
		text = groupDigits(text)
	}
	return r.NewError("RangeError", "ERR_OUT_OF_RANGE",
		`The value of "`+name+`" is out of range. It must be `+expected+". Received "+text+suffix)
}

func groupDigits(number string) string {
	var out strings.Builder
	for i := range len(number) {
		if i > 0 && (len(number)-i)%3 == 0 && number[:i] != "-" {
			out.WriteByte('_')
		}
		out.WriteByte(number[i])
	}
	return out.String()
}

// Callback returns v if it is a function, and otherwise throws as Node does.
func (r *Realm) Callback(v goja.Value) goja.Value {
	if _, ok := goja.AssertFunction(v); !ok {
		panic(r.InvalidType("callback", "of type function", v))
	}
	return v
}

func describeArgument(v goja.Value) string {
	switch v := v.(type) {
	case *goja.Object:
		if _, ok := goja.AssertFunction(v); ok {
			return "function " + NameOf(v)
		}
		if class, ok := v.Get("constructor").(*goja.Object); ok {
			return "an instance of " + NameOf(class)
		}
		return "[Object: null prototype] {}"
	case *goja.Symbol:
		return "type symbol (Symbol(" + v.String() + "))"
	case goja.String:
		if v.Length() > 28 {
			return "type string ('" + v.Substring(0, 25).String() + "...')"
		}
		return "type string ('" + v.String() + "')"
	}
	switch {
	case goja.IsUndefined(v) || goja.IsNull(v):
		return v.String()
	case goja.IsBigInt(v):
		return "type bigint (" + v.String() + "n)"
	case goja.IsNumber(v):
		return "type number (" + v.String() + ")"
	}
	return "type boolean (" + v.String() + ")"
}

// NameOf returns a function's name, or "" if it has none.
func NameOf(fn *goja.Object) string {
	if name := fn.Get("name"); name != nil && goja.IsString(name) {
		return name.String()
	}
	return ""
}
