package peek

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/dop251/goja"
)

// Check returns an error that names the first thing in which goja is not as this
// package expects. The pinned version is checked by the tests, and passes at once.
func Check() error {
	if Pinned(Goja) {
		return nil
	}
	if err := check(structures(), readings()); err != nil {
		return fmt.Errorf("this version of goja is not supported (%s is): %w", gojaVersion, err)
	}
	return nil
}

// A structure is one of goja's implementations of an object.
type structure struct {
	sample string // JavaScript that makes one
	name   string // "" if no reader depends on it
	kind   Kind
	fields []string // each a path and a type; see checkField
}

func structures() []structure {
	const base, detached = "baseObject goja.baseObject", "viewedArrayBuf.detached bool"
	iterator := []string{
		"kind goja.iterationKind", "iter *goja.orderedMapIter", "iter.m *goja.orderedMap", "iter.m.size int",
		"iter.m.iterFirst *goja.mapEntry", "iter.cur *goja.mapEntry", "iter.cur.key goja.Value", "iter.cur.value goja.Value",
		"iter.cur.iterPrev *goja.mapEntry", "iter.cur.iterNext *goja.mapEntry",
	}
	return []structure{
		{`plain`, "baseObject", Ordinary, []string{"propNames []unistring.String", "values map[unistring.String]goja.Value", "symValues *goja.orderedMap"}},
		{`plain`, "baseObject", Ordinary, []string{
			"extensible bool", "lastSortedPropLen int", "idxPropCount int", "symValues.iterFirst *goja.mapEntry",
			"symValues.iterFirst.key goja.Value", "symValues.iterFirst.value goja.Value", "symValues.iterFirst.iterNext *goja.mapEntry",
		}},
		{`array`, "arrayObject", Array, []string{
			"length uint32", "objCount int", "propValueCount int",
			"lengthProp.value goja.Value", "lengthProp.writable bool", "lengthProp.accessor bool", "lengthProp.getterFunc *goja.Object",
		}},
		{`Math.abs`, "nativeFuncObject", Function, []string{
			"baseFuncObject goja.baseFuncObject", "baseFuncObject." + base,
			"f func(goja.FunctionCall) goja.Value", "construct func([]goja.Value, *goja.Object) *goja.Object",
		}},
		{`globalThis`, "templatedObject", Ordinary, []string{base, "tmpl *goja.objectTemplate", "tmpl.props map[unistring.String]goja.templatePropFactory"}},
		{`Array.prototype`, "templatedArrayObject", Array, []string{"templatedObject goja.templatedObject"}},
		{`Function.prototype`, "templatedFuncObject", Function, []string{"templatedObject goja.templatedObject"}},
		{`BigInt`, "templatedFuncObject", Function, []string{"f func(goja.FunctionCall) goja.Value"}},
		{`new Uint8Array(1)`, "typedArrayObject", TypedArray, []string{"length int"}},
		{`Promise.resolve()`, "Promise", Promise, []string{
			base, "fulfillReactions []*goja.promiseReaction", "rejectReactions []*goja.promiseReaction", "handled bool",
			"state goja.PromiseState", "result goja.Value",
			"fulfillReactions.typ goja.promiseReactionType", "fulfillReactions.handler *goja.jobCallback",
			"fulfillReactions.handler.callback func(goja.FunctionCall) goja.Value",
		}},
		{`array`, "arrayObject", Array, []string{base, "values []goja.Value", "lengthProp goja.valueProperty"}},
		{`sparse`, "sparseArrayObject", Array, []string{base, "items []goja.sparseArrayItem", "items.idx uint32"}},
		{`new Uint8Array(1)`, "typedArrayObject", TypedArray, []string{base, "viewedArrayBuf *goja.arrayBufferObject", detached}},
		{`new DataView(new ArrayBuffer(1))`, "dataViewObject", DataView, []string{"viewedArrayBuf *goja.arrayBufferObject", detached}},
		{`ArrayBuffer`, "nativeFuncObject", Function, []string{"construct func([]goja.Value, *goja.Object) *goja.Object"}},
		{`Function.prototype[Symbol.hasInstance]`, "nativeFuncObject", Function, []string{"f func(goja.FunctionCall) goja.Value"}},
		{`Proxy`, "nativeFuncObject", Function, nil},
		{`Object("a")`, "stringObject", Boxed, []string{base, "value goja.String"}},
		{`Object(1)`, "primitiveValueObject", Boxed, []string{"pValue goja.Value"}},
		{`new Map().keys()`, "mapIterObject", MapIterator, iterator},
		{`new Set().keys()`, "setIterObject", SetIterator, iterator},
		{`({})`, "baseObject", Ordinary, nil},
		{`RegExp.prototype`, "guardedObject", Ordinary, nil},
		{`Math`, "templatedObject", Ordinary, nil},
		{`dynamic`, "dynamicObject", Ordinary, nil},
		{`[].keys()`, "", Opaque, nil},
		{`Array.prototype`, "", Array, nil},
		{`(function () { return arguments })()`, "", Arguments, nil},
		{`(function () { "use strict"; return arguments })()`, "", Arguments, nil},
		{`new ArrayBuffer(1)`, "arrayBufferObject", ArrayBuffer, nil},
		{`Object(true)`, "primitiveValueObject", Boxed, nil},
		{`Object(1n)`, "primitiveValueObject", Boxed, nil},
		{`Object(Symbol.iterator)`, "primitiveValueObject", Boxed, nil},
		{`new Date(0)`, "dateObject", Date, nil},
		{`new Error()`, "errorObject", Error, nil},
		{`(function* () {})()`, "generatorObject", Generator, nil},
		{`new Map()`, "mapObject", Map, nil},
		{`Promise.resolve()`, "Promise", Promise, nil},
		{`new Proxy([], {})`, "proxyObject", Proxy, nil},
		{`/a/`, "regexpObject", RegExp, []string{base, "source goja.String"}},
		{`new Set()`, "setObject", Set, nil},
		{`new WeakMap()`, "weakMapObject", WeakMap, []string{base, "m goja.weakMap"}},
		{`new WeakSet()`, "weakSetObject", WeakSet, []string{base, "s goja.weakMap"}},
		{`() => {}`, "arrowFuncObject", Function, nil},
		{`(function () {})`, "funcObject", Function, nil},
		{`Object`, "", Function, nil},
		{`(async function () {})`, "asyncFuncObject", AsyncFunction, nil},
		{`async () => {}`, "asyncArrowFuncObject", AsyncFunction, nil},
		{`({ async f() {} }).f`, "asyncMethodFuncObject", AsyncFunction, nil},
		{`(function* () {})`, "generatorFuncObject", GeneratorFunction, []string{"baseJsFuncObject.src string"}},
		{`({ *f() {} }).f`, "generatorMethodFuncObject", GeneratorFunction, []string{"methodFuncObject.baseJsFuncObject.src string"}},
		{`(class {})`, "classFuncObject", Class, nil},
	}
}

// A reading is what a reader must say of a sample. These cover goja's constants,
// and a field that has kept its name and type but not its meaning.
type reading struct {
	reader func(*goja.Object) string
	sample string
	want   string
}

func readings() []reading {
	plain := func(o *goja.Object) string {
		p, ok := Plain(o)
		return fmt.Sprint(ok, p.Names, p.Symbols, p.Data("a"), p.Data("b"))
	}
	elements := func(o *goja.Object) string {
		list, ok := Elements(o)
		return fmt.Sprint(ok, len(list), Element(o, 0), Element(o, 1), HasNamedProperties(o))
	}
	keys := func(o *goja.Object) string { return fmt.Sprint(NamedKeys(o)) }
	next := func(o *goja.Object) string { return fmt.Sprint(NextIndex(o, 1)) }
	remaining := func(o *goja.Object) string { return fmt.Sprint(Remaining(o, 1)) }
	unbox := func(o *goja.Object) string { return Unbox(o).String() }
	unwrap := func(o *goja.Object) string { target, layers := Unwrap(o); return fmt.Sprint(target, layers) }
	detached := func(o *goja.Object) string {
		before := Detached(o)
		o.Get("buffer").Export().(goja.ArrayBuffer).Detach()
		return fmt.Sprint(before, Detached(o))
	}
	source := func(o *goja.Object) string { s, altered := RegExpSource(o); return fmt.Sprintf("%v %v", *s, altered) }
	getter := func(o *goja.Object) string { return fmt.Sprintf("%v %v", OwnGetter(o, "a"), OwnGetter(o, "b") == nil) }
	marked := func(o *goja.Object) string {
		MarkMatch(o, goja.NaN(), goja.Null(), goja.Undefined())
		return fmt.Sprint(o.GetOwnPropertyNames(), o.Keys(), o.Get("input"))
	}
	return append([]reading{
		{plain, `({ b: 1, a: 2 })`, "true [b a] false 2 1"},
		{plain, `Object.defineProperty({ get a() {}, [Symbol.iterator]: 1 }, "b", { value: 1 })`, "true [a b] true <nil> <nil>"},
		{elements, `[5, 6]`, "true 2 5 6 false"},
		{elements, `Object.assign([, 6], { a: 1 })`, "false 2 <nil> 6 true"},
		{elements, `Object.defineProperty([5, 6], 1, { get() {} })`, "false 2 5 <nil> false"},
		{keys, `Object.assign([5], { a: 1 })`, "[length a]"},
		{keys, `Object.assign(sparse, { a: 1 })`, "[length a]"},
		{keys, `Object.assign(new Uint8Array(1), { a: 1 })`, "[a]"},
		{keys, `Object.assign(Object("b"), { a: 1 })`, "[length a]"},
		{next, `[5, , , 6]`, "3"},
		{next, `sparse`, "1000000"},
		{remaining, `new Map([[1, 2], [3, 4]]).keys()`, "{[] [1] false 2}"},
		{remaining, `new Map([[1, 2], [3, 4]]).values()`, "{[] [2] false 2}"},
		{remaining, `new Map([[1, 2], [3, 4]]).entries()`, "{[1] [2] true 2}"},
		{remaining, `new Set([1, 2]).entries()`, "{[1] [1] true 2}"},
		{remaining, `s = new Set([1, 2, 3, 4]), i = s.values(), i.next(), i.next(), s.delete(2), i`, "{[] [3] false 2}"},
		{remaining, `s = new Set(), i = s.values(), i.next(), s.add(1), i`, "{[] [] false 0}"},
		{source, `/a/`, "a false"},
		{source, `Object.assign(/a/, { [Symbol.match]: 1 })`, "a true"},
		{getter, `Object.defineProperty({ get a() {} }, "b", { value: 1 })`, "get a() {} true"},
		{marked, `[5]`, "[0 length index input groups] [0 index input groups] null"},
		{unbox, `Object(5)`, "5"},
		{unbox, `Object("a")`, "a"},
		{unwrap, `new Proxy(new Proxy([5], {}), {})`, "5 2"},
		{detached, `new Uint8Array(1)`, "false true"},
		{detached, `new DataView(new ArrayBuffer(1))`, "false true"},
	}, writings()...)
}

// check tries no reader before all the fields are known to be there.
func check(structures []structure, readings []reading) (err error) {
	var sample string
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
		if err != nil && sample != "" {
			err = fmt.Errorf("in `%s`: %w", sample, err)
		}
	}()
	if err := checkField(reflect.TypeFor[goja.Object](), "self goja.objectImpl"); err != nil {
		return err
	}
	if err := checkMachine(); err != nil {
		return err
	}
	if err := checkWeak(); err != nil {
		return err
	}
	vm := goja.New()
	object := func(code string) *goja.Object {
		sample = code
		v, err := vm.RunString(code)
		if err != nil {
			panic(err)
		}
		return v.ToObject(vm)
	}
	// plain and array are made as the layout makes them. Set cannot fail in a new runtime.
	_, _, _ = vm.Set("plain", vm.CreateObject(nil)), vm.Set("array", vm.NewArray()), vm.Set("dynamic", vm.NewDynamicObject(nil))
	object(`sparse = [5], sparse[1e6] = 6, sparse`)

	for _, s := range structures {
		if err := s.check(object(s.sample)); err != nil {
			return err
		}
	}
	if err := checkHidden(vm); err != nil {
		return err
	}
	for _, r := range readings {
		if got := r.reader(object(r.sample)); got != r.want {
			return fmt.Errorf("its fields read as %q, not %q", got, r.want)
		}
	}
	sample = ""
	return checkEval()
}

func (s structure) check(o *goja.Object) error {
	t := inside(o).Type()
	if s.name != "" && t.String() != "*goja."+s.name {
		return fmt.Errorf("the object is a %s, not a *goja.%s", t, s.name)
	}
	if KindOf(o) != s.kind {
		return fmt.Errorf("a %s is taken for another kind of object", t)
	}
	for _, f := range s.fields {
		if err := checkField(t, f); err != nil {
			return err
		}
	}
	return nil
}

// checkField takes a description such as "iter.m.size int". The path leads through
// pointers, slices and maps. A promoted field does not count, as its offset is another structure's.
func checkField(t reflect.Type, description string) error {
	path, want, _ := strings.Cut(description, " ")
	var place string
	for name := range strings.SplitSeq(path, ".") {
		for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
			t = t.Elem()
		}
		if t.Kind() != reflect.Struct {
			return fmt.Errorf("%s is not a structure", t)
		}
		f, ok := t.FieldByName(name)
		if !ok || len(f.Index) != 1 {
			return fmt.Errorf("%s has no field %s", t, name)
		}
		place, t = t.String()+"."+name, f.Type
	}
	if t.String() != want {
		return fmt.Errorf("%s is a %s, not a %s", place, t, want)
	}
	return nil
}
