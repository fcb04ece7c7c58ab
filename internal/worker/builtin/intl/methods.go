package intl

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"

	"github.com/dop251/goja"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/sandbox/sandbox/internal/worker/builtin/intl/locale"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// TypedArrays gives them the toLocaleString of arrays.
var TypedArrays = realm.Library{
	Name: "typed arrays",
	Globals: []string{
		"Int8Array", "Int16Array", "Int32Array", "Uint8Array", "Uint8ClampedArray", "Uint16Array", "Uint32Array",
		"Float16Array", "Float32Array", "Float64Array", "BigInt64Array", "BigUint64Array",
	},
	Load: func(r *realm.Realm) *goja.Object {
		shared := r.Standard("Uint8Array").Get("prototype").(*goja.Object).Prototype()
		s, keys := &service{r: r}, shared.Get("keys")
		r.Define(shared, "toLocaleString", r.Function("toLocaleString", 0, func(call goja.FunctionCall) goja.Value {
			r.Call(keys, call.This) // throws for anything but a typed array that is not detached
			return s.listToLocaleString(call, elementCount)
		}))
		return r.VM.CreateObject(nil)
	},
}

// elementCount does not trust the length property, which a typed array may shadow.
func elementCount(typed *goja.Object) (n int64) {
	for !goja.IsUndefined(cmp.Or(typed.GetIdx(n), goja.Undefined())) {
		n++
	}
	return n
}

func patch(r *realm.Realm) {
	s := &service{r: r}
	// Going by a value spares the engine from making the constructors.
	prototype := func(example goja.Value) *goja.Object { return example.ToObject(r.VM).Prototype() }
	define := func(o *goja.Object, name string, length int, fn realm.Native) {
		r.Define(o, name, r.Function(name, length, fn))
	}
	define(prototype(goja.NaN()), "toLocaleString", 0, s.numberToLocaleString("Number", goja.IsNumber))
	define(prototype(r.VM.ToValue(new(big.Int))), "toLocaleString", 0, s.numberToLocaleString("BigInt", goja.IsBigInt))
	define(prototype(r.VM.NewArray()), "toLocaleString", 0, s.arrayToLocaleString)
	text := prototype(r.VM.ToValue(""))
	define(text, "localeCompare", 1, s.localeCompare())
	define(text, "toLocaleUpperCase", 0, s.changeCase("Upper", cases.Upper))
	define(text, "toLocaleLowerCase", 0, s.changeCase("Lower", cases.Lower))
}

func (s *service) numberToLocaleString(class string, is func(goja.Value) bool) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		r, name, v := s.r, class+".prototype.toLocaleString", call.This
		if o, ok := v.(*goja.Object); ok {
			v = r.Call(r.Intrinsic(class+".prototype.valueOf"), o)
		}
		if !is(v) {
			panic(r.NewError("TypeError", "", name+" requires that 'this' be a "+class))
		}
		return s.numberFormat(s.readNumberOptions(name, call.Argument(0), call.Argument(1))).format(toDecimal(v)).text(r)
	}
}

// maxArrayDepth bounds the nesting of arrays in toLocaleString.
const maxArrayDepth = 1000

func (s *service) arrayToLocaleString(call goja.FunctionCall) goja.Value {
	return s.listToLocaleString(call, func(o *goja.Object) int64 { return cmp.Or(o.Get("length"), goja.Undefined()).ToInteger() })
}

func (s *service) listToLocaleString(call goja.FunctionCall, length func(*goja.Object) int64) goja.Value {
	r := s.r
	array := call.This.ToObject(r.VM)
	if slices.Contains(s.joining, array) {
		return r.VM.ToValue("")
	}
	if len(s.joining) >= maxArrayDepth {
		panic(r.NewError("RangeError", "", "Maximum call stack size exceeded"))
	}
	s.joining = append(s.joining, array)
	defer func() { s.joining = slices.Delete(s.joining, len(s.joining)-1, len(s.joining)) }()

	var out goja.StringBuilder
	for i := range length(array) {
		if i > 0 {
			out.WriteRune(',')
		}
		if v := array.Get(strconv.FormatInt(i, 10)); v != nil && !goja.IsUndefined(v) && !goja.IsNull(v) {
			out.WriteString(s.toString(r.Call(v.ToObject(r.VM).Get("toLocaleString"), v, call.Argument(0), call.Argument(1))))
		}
	}
	return out.String()
}

func (s *service) toString(v goja.Value) goja.String {
	// goja's ToString leaves some primitives as they are.
	v = v.ToString()
	if text, ok := v.(goja.String); ok {
		return text
	}
	if _, ok := v.(*goja.Symbol); ok {
		panic(s.r.NewError("TypeError", "", "Cannot convert a Symbol value to a string"))
	}
	return s.r.VM.ToValue(v.String()).(goja.String)
}

func (s *service) thisString(method string, this goja.Value) goja.String {
	if goja.IsUndefined(this) || goja.IsNull(this) {
		panic(s.r.NewError("TypeError", "", "String.prototype."+method+" called on null or undefined"))
	}
	return s.toString(this)
}

func (s *service) localeCompare() realm.Native {
	var plain *collator
	return func(call goja.FunctionCall) goja.Value {
		a, b := s.thisString("localeCompare", call.This), s.toString(call.Argument(0))
		c := plain
		if bare := len(call.Arguments) < 2; c == nil || !bare {
			if c, _ = s.readCollator("String.prototype.localeCompare", call.Argument(1), call.Argument(2)); bare {
				plain = c
			}
		}
		return s.r.VM.ToValue(c.compare(a.String(), b.String()))
	}
}

// changeCase takes any locale, since only four languages have rules of their own.
func (s *service) changeCase(to string, caser func(language.Tag, ...cases.Option) cases.Caser) realm.Native {
	return func(call goja.FunctionCall) goja.Value {
		text := s.thisString("toLocale"+to+"Case", call.This)
		if tags := locale.List(s.r, call.Argument(0)); len(tags) > 0 {
			switch name := tags[0].Language; name {
			case "az", "el", "lt", "tr":
				return s.r.VM.ToValue(caser(language.Make(name)).String(text.String()))
			}
		}
		return s.r.Call(s.r.Intrinsic("String.prototype.to"+to+"Case"), text)
	}
}
