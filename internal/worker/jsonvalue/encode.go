package jsonvalue

import (
	"cmp"
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ftoa"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/repair"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// The reasons for which Encode refuses a value that does have a JSON form.
var (
	ErrTooLarge = errors.New("the value is too large")
	ErrTooDeep  = errors.New("the value is nested more than 1000 deep")
)

// Encode returns v as JSON for the host, or nil if v is undefined, a function or
// a symbol. It differs from JSON.stringify in that a Map becomes an object, a
// Set an array, a BigInt an integer, bytes base64, and an Error its name and
// message; loss.go has the rest. It stops as soon as the text passes limit bytes.
// Like any call into a script, it panics with what a getter or toJSON throws, and
// on a cycle.
func Encode(vm *goja.Runtime, v goja.Value, limit int64, drain Drain) ([]byte, *Loss, error) {
	e := encoder{vm: vm, forHost: true, drain: drain, limit: limit, maxDepth: wire.MaxJSONDepth}
	data, err := e.document(nil, v)
	return data, e.loss, err
}

type encoder struct {
	vm       *goja.Runtime
	forHost  bool
	drain    Drain
	limit    int64
	maxDepth int

	// JSON.stringify's second and third arguments.
	replacer goja.Callable
	allowed  []string // nil: every key
	gap      string

	out  []byte
	open []level
	keys []unistring.String // of the plain objects that are open
	at   key                // where the value being written sits in its holder
	err  error
	loss *Loss
}

// A level is an object that is being written.
type level struct {
	object *goja.Object
	at     key
}

// A key is a property's name or, if index is not negative, an element's index.
type key struct {
	name  string
	index int64
}

func (k key) String() string {
	if k.index < 0 {
		return k.name
	}
	return strconv.FormatInt(k.index, 10)
}

var (
	bytesType       = reflect.TypeFor[[]byte]()
	arrayBufferType = reflect.TypeFor[goja.ArrayBuffer]()
	mapType         = reflect.TypeFor[[][2]any]()
	listType        = reflect.TypeFor[[]any]() // arrays and sets
	proxyType       = reflect.TypeFor[goja.Proxy]()
	promiseType     = reflect.TypeFor[*goja.Promise]()
	bigIntType      = reflect.TypeFor[*big.Int]()
)

func (e *encoder) document(holder *goja.Object, v goja.Value) ([]byte, error) {
	if v = e.resolve(holder, key{index: -1}, v); v == nil {
		return nil, nil
	}
	if e.value(v); !e.ok() {
		return nil, e.err
	}
	return e.out, nil
}

func (e *encoder) ok() bool {
	if e.err == nil && int64(len(e.out)) > e.limit {
		e.err = ErrTooLarge
	}
	return e.err == nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// resolve applies toJSON and the replacer, and returns nil for a value with no JSON form.
func (e *encoder) resolve(holder *goja.Object, at key, v goja.Value) goja.Value {
	if e.replacer == nil && (goja.IsNumber(v) || goja.IsString(v)) {
		e.at = at
		return v
	}
	if e.forHost {
		v = settled(v)
	}
	var toJSON goja.Value
	if o, ok := v.(*goja.Object); ok {
		// A Buffer's own toJSON would make a list of numbers of it.
		if !e.forHost || o.ExportType() != bytesType {
			toJSON = o.Get("toJSON")
		}
	} else if v == nil {
		v = goja.Undefined()
	} else if !e.forHost && goja.IsBigInt(v) {
		toJSON = callGlobal(e.vm, "Reflect", "get", v.ToObject(e.vm), e.vm.ToValue("toJSON"), v)
	}
	if fn, ok := goja.AssertFunction(toJSON); ok {
		was := v
		if v = must(fn(v, e.vm.ToValue(at.String()))); goja.IsNull(v) && peek.KindOf(was) == peek.Date {
			e.lose("an invalid Date, and became null. Check what it was made from.", at)
		}
	}
	if e.replacer != nil {
		v = must(e.replacer(holder, e.vm.ToValue(at.String()), v))
	}
	_, symbol := v.(*goja.Symbol)
	if _, callable := goja.AssertFunction(v); callable || symbol || goja.IsUndefined(v) {
		return nil
	}
	e.at = at
	return v
}

func (e *encoder) value(v goja.Value) {
	switch v := v.(type) {
	case nil:
		e.out = append(e.out, "null"...)
	case *goja.Object:
		e.enter(v)
	case goja.String:
		if e.forHost && int64(v.Length()) > e.limit {
			e.err = ErrTooLarge
			return
		}
		e.out = appendString(e.out, v)
	default:
		if goja.IsNumber(v) {
			f := v.ToFloat()
			if e.out = appendNumber(e.out, f); math.IsNaN(f) || math.IsInf(f, 0) {
				e.lose(v.String()+", and became null. Check the arithmetic, or convert it with String.", e.at)
			}
		} else if !e.forHost && goja.IsBigInt(v) {
			panic(e.vm.NewTypeError("Do not know how to serialize a BigInt"))
		} else {
			e.out = append(e.out, v.String()...) // null, a boolean or a BigInt
		}
	}
}

func (e *encoder) enter(o *goja.Object) {
	if i := slices.IndexFunc(e.open, func(l level) bool { return l.object == o }); i >= 0 {
		panic(e.vm.NewTypeError("%s", describeCycle(e.open[i:], e.at)))
	}
	if len(e.open) == e.maxDepth {
		e.err = ErrTooDeep
		return
	}
	e.open = append(e.open, level{o, e.at})
	start := len(e.out)
	if class, kind := o.ClassName(), o.ExportType(); class == "Array" || kind == proxyType && proxiesArray(o) {
		e.array(o)
	} else if !e.forHost || !e.hostForm(o, class, kind) {
		e.object(o, class, kind)
	}
	if e.forHost && (string(e.out[start:]) == "{}" || string(e.out[start:]) == "[]") && e.ok() {
		e.mend(o, start)
	}
	e.open = e.open[:len(e.open)-1]
}

// hostForm writes what JSON.stringify would lose, and reports whether o was such.
func (e *encoder) hostForm(o *goja.Object, class string, kind reflect.Type) bool {
	switch {
	case kind == listType:
		e.set(o)
	case kind == mapType:
		e.entries(o)
	case kind == bytesType:
		e.bytes(o.Export().([]byte))
	case kind == arrayBufferType:
		e.bytes(o.Export().(goja.ArrayBuffer).Bytes())
	case class == "Error":
		e.properties(o, []string{"name", "message"})
	default:
		return false
	}
	return true
}

func (e *encoder) object(o *goja.Object, class string, kind reflect.Type) {
	switch {
	case class == "Number":
		e.value(o.ToNumber())
	case class == "String":
		e.value(o.ToString())
	case class == "Boolean" || kind == bigIntType:
		e.value(e.vm.ToValue(o.Export()))
	case class == "RawJSON":
		e.out = append(e.out, o.Get("rawJSON").String()...)
	case e.allowed != nil:
		e.properties(o, e.allowed)
	case e.plainProperties(o):
	default:
		keys := o.Keys()
		if slices.ContainsFunc(keys, mayBeLossy) {
			e.exactProperties(o)
		} else {
			e.properties(o, keys)
		}
	}
}

// plainProperties writes an ordinary object whose keys are ASCII, enumerable and
// not indices, and reports whether o was such. Keys would take as long as all the rest.
func (e *encoder) plainProperties(o *goja.Object) bool {
	p, ok := peek.Plain(o)
	if !ok {
		return false
	}
	first := len(e.keys)
	defer func() { e.keys = e.keys[:first] }()
	for _, name := range p.Names {
		if name == "" || isDigit(name[0]) || name[0] >= utf8.RuneSelf || p.Data(name) == nil { // UTF-16 starts with a byte order mark
			return false
		}
		e.keys = append(e.keys, name) // a copy, since toJSON may change the object
	}
	e.out = append(e.out, '{')
	for _, name := range e.keys[first:] {
		v := p.Data(name)
		if v == nil {
			v = o.Get(string(name))
		}
		if e.member(o, string(name), v); !e.ok() {
			break
		}
	}
	e.close('}')
	return true
}

// mayBeLossy reports whether the way to Go may have replaced a lone surrogate in s.
func mayBeLossy(s string) bool { return strings.Contains(s, string(utf8.RuneError)) }

func proxiesArray(o *goja.Object) bool {
	o, _ = peek.Unwrap(o)
	return o != nil && o.ClassName() == "Array"
}

func (e *encoder) empty() bool {
	last := e.out[len(e.out)-1]
	return last == '[' || last == '{'
}

func (e *encoder) newline(depth int) {
	if e.gap != "" {
		e.out = append(e.out, '\n')
		for range depth {
			e.out = append(e.out, e.gap...)
		}
	}
}

// next starts an element or a member.
func (e *encoder) next() {
	// append grows a long slice by only a quarter, and so would copy it many more times.
	if n := len(e.out); n > 1024 && cap(e.out)-n < 128 && n < 4<<20 {
		e.out = slices.Grow(e.out, n)
	}
	if !e.empty() {
		e.out = append(e.out, ',')
	}
	e.newline(len(e.open))
}

func (e *encoder) close(bracket byte) {
	if !e.empty() {
		e.newline(len(e.open) - 1)
	}
	e.out = append(e.out, bracket)
}

func (e *encoder) colon() {
	if e.out = append(e.out, ':'); e.gap != "" {
		e.out = append(e.out, ' ')
	}
}

func (e *encoder) member(o *goja.Object, name string, v goja.Value) {
	if v = e.resolve(o, key{name, -1}, v); v != nil {
		e.next()
		e.out = appendText(e.out, name)
		e.colon()
		e.value(v)
	}
}

func (e *encoder) array(o *goja.Object) {
	start := len(e.out)
	e.out = append(e.out, '[')
	for i, n := int64(0), lengthOf(o); i < n && e.ok(); i++ {
		if written := int64(len(e.out) - start); i == n/16 && n >= longArray && written <= i*shortElement {
			e.reserve(written * 16)
		}
		e.next()
		e.value(e.resolve(o, key{index: i}, o.GetIdx(i)))
	}
	e.close(']')
}

// The first sixteenth of a longArray tells how much room the rest will take. Growing step by
// step would need the text's size twice over at the last step. Only short elements are trusted
// to be typical, so that a few large ones at the start cannot reserve the whole budget.
const longArray, shortElement = 4096, 128

func (e *encoder) reserve(more int64) {
	if size := min(int64(len(e.out))+more, e.limit); size > int64(cap(e.out))*5/4 {
		repair.MakeRoom(size)
		e.out = append(make([]byte, 0, size), e.out...)
	}
}

func lengthOf(o *goja.Object) int64 { return cmp.Or(o.Get("length"), goja.Undefined()).ToInteger() }

func (e *encoder) properties(o *goja.Object, keys []string) {
	e.out = append(e.out, '{')
	for i := 0; i < len(keys) && e.ok(); i++ {
		e.member(o, keys[i], o.Get(keys[i]))
	}
	e.close('}')
}

// exactProperties keeps the keys as the engine's own strings.
func (e *encoder) exactProperties(o *goja.Object) {
	e.out = append(e.out, '{')
	e.vm.ForOf(callGlobal(e.vm, "Object", "entries", o), func(entry goja.Value) bool {
		pair := entry.ToObject(e.vm)
		if v := e.resolve(o, key{pair.GetIdx(0).String(), -1}, pair.GetIdx(1)); v != nil {
			e.next()
			e.value(pair.GetIdx(0))
			e.colon()
			e.value(v)
		}
		return e.ok()
	})
	e.close('}')
}

func callGlobal(vm *goja.Runtime, object, method string, args ...goja.Value) goja.Value {
	holder, _ := vm.Get(object).(*goja.Object)
	if holder != nil {
		if fn, ok := goja.AssertFunction(holder.Get(method)); ok {
			return must(fn(holder, args...))
		}
	}
	panic(vm.NewTypeError("%s.%s is not a function", object, method))
}

func (e *encoder) set(o *goja.Object) {
	e.out = append(e.out, '[')
	var at key
	e.vm.ForOf(o, func(v goja.Value) bool {
		e.next()
		e.value(e.resolve(o, at, v))
		at.index++
		return e.ok()
	})
	e.close(']')
}

func (e *encoder) entries(o *goja.Object) {
	e.out = append(e.out, '{')
	seen := map[string]bool{}
	e.vm.ForOf(o, func(entry goja.Value) bool {
		pair := entry.ToObject(e.vm)
		name := e.mapKey(pair.GetIdx(0))
		if seen[name] {
			panic(e.vm.NewTypeError("A Map has two keys that read %q in JSON; convert it with [...map]", name))
		}
		seen[name] = true
		e.member(o, name, pair.GetIdx(1))
		return e.ok()
	})
	e.close('}')
}

// mapKey refuses the keys that would all read "[object Object]".
func (e *encoder) mapKey(v goja.Value) string {
	if _, ok := v.(*goja.Object); ok {
		if v = e.resolve(nil, key{index: -1}, v); v == nil || !goja.IsString(v) {
			panic(e.vm.NewTypeError("A Map with an object as a key has no JSON form; convert it with [...map]"))
		}
	}
	return cmp.Or(v, goja.Undefined()).String()
}

func (e *encoder) bytes(data []byte) {
	if int64(len(data)) > e.limit {
		e.err = ErrTooLarge
		return
	}
	e.out = append(base64.StdEncoding.AppendEncode(append(e.out, '"'), data), '"')
}

func appendNumber(out []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return append(out, "null"...)
	case size < 1<<53 && f == math.Trunc(f):
		return strconv.AppendInt(out, int64(f), 10)
	case size >= 1e-6 && size < 1e21:
		return strconv.AppendFloat(out, f, 'f', -1, 64)
	}
	return ftoa.FToStr(f, ftoa.ModeStandard, 0, out)
}
