package peek

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// stringFields has the fields of strings, by JavaScript that makes one.
var stringFields = map[string][]string{
	`imported`:             {"u goja.unicodeString"},
	`"é".repeat(99) + "a"`: {"left goja.String", "right goja.String", "length int", "mu sync.Mutex"},
}

// checkHidden checks the types that no structure describes.
func checkHidden(vm *goja.Runtime) error {
	_ = vm.Set("imported", "é") // cannot fail in a new runtime
	for sample, fields := range stringFields {
		v, err := vm.RunString(sample)
		for i := 0; err == nil && i < len(fields); i++ {
			err = checkField(reflect.TypeOf(v), fields[i])
		}
		if err != nil {
			return err
		}
	}
	maker, _ := field(inside(vm.GlobalObject()), "tmpl").Type().Elem().FieldByName("props")
	reactions, _ := reflect.TypeFor[goja.Promise]().FieldByName("fulfillReactions")
	kind, _ := reactions.Type.Elem().Elem().FieldByName("typ")
	for t, want := range map[reflect.Type]reflect.Type{
		kind.Type:         reflect.TypeFor[int](),
		maker.Type.Elem(): reflect.TypeFor[func(*goja.Runtime) goja.Value](),
		reflect.TypeOf(goja.StringFromUTF16([]uint16{'é'})): reflect.TypeFor[[]uint16](),
	} {
		if t.Kind() != want.Kind() || !t.ConvertibleTo(want) {
			return fmt.Errorf("%s is not a %s", t, want)
		}
	}
	return nil
}

// checkWeak checks the structures of which weak.go has copies.
func checkWeak() error {
	object := reflect.TypeFor[goja.Object]()
	for _, f := range []string{
		"weakMapRefs.m map[weak.Pointer[github.com/dop251/goja.weakMap]]*goja.weakMapRefsValue", "weakMapRefs.Mutex sync.Mutex",
		"weakMapRefs.m.value goja.Value", "weakMapRefs.m.keyCleanup runtime.Cleanup", "weakMapRefs.m.wmCleanup runtime.Cleanup",
	} {
		if err := checkField(object, f); err != nil {
			return err
		}
	}
	refs, _ := object.FieldByName("weakMapRefs")
	key := refs.Type.Elem()
	entry := key.Field(0).Type.Elem().Elem()
	if key.Size() != reflect.TypeFor[weakKey]().Size() || entry.Size() != reflect.TypeFor[weakEntry]().Size() || entry.Field(0).Name != "value" {
		return fmt.Errorf("%s or %s has another layout", key, entry)
	}
	return nil
}

// writings are the readings that write. Each sample is a function: it makes an object, hands it to
// the writer, and then says what goja makes of the result.
func writings() []reading {
	through := func(write func(v, argument goja.Value) any) func(*goja.Object) string {
		return func(sample *goja.Object) string {
			var results []string
			run, _ := goja.AssertFunction(sample.Get("run"))
			_ = sample.Set("write", func(v, argument goja.Value) { results = append(results, fmt.Sprint(write(v, argument))) })
			_ = sample.Set("give", write)
			v, err := run(sample)
			return fmt.Sprint(strings.Join(results, " "), " ", v, " ", err)
		}
	}
	prepend := through(func(v, item goja.Value) any {
		list, ok := ListOf(v)
		if ok {
			list.Replace(0, 0, []goja.Value{item})
		}
		return ok && list.PlainSpecies()
	})
	remove := through(func(v, key goja.Value) any {
		OrderKeys(v)
		Delete(v, key, slices.Index)
		p, _ := Plain(v.(*goja.Object))
		return len(p.Names)
	})
	tail := through(func(v, start goja.Value) any {
		text := TextOf(v.(goja.String))
		return text.Share(int(start.ToInteger()), len(text.Units()))
	})
	// A sample's microtasks have run when it returns, and its result is read after that.
	subscribe := through(func(v, arguments goja.Value) any {
		list, _ := Elements(arguments.(*goja.Object))
		ok := PlainPending(list[0].(*goja.Object), v)
		if ok {
			Subscribe(v, list[1], list[2])
		}
		return ok
	})
	fulfil := func(sample *goja.Object) string {
		_ = sample.Set("give", func(call goja.FunctionCall, vm *goja.Runtime) goja.Value {
			return Fulfilled(vm, call.Argument(0).(*goja.Object), call.Argument(1))
		})
		run, _ := goja.AssertFunction(sample.Get("run"))
		v, err := run(sample)
		return fmt.Sprint(v, " ", err)
	}
	amend := through(func(v, _ goja.Value) any {
		constant := Wrap(func(vm *goja.Runtime, _ Native) Native {
			return func(goja.FunctionCall) goja.Value { return vm.ToValue(7) }
		})
		(&Amendments{Members: map[unistring.String]Amendment{"cbrt": constant}}).Apply(nil, v.(*goja.Object))
		return true
	})
	define := through(func(v, _ goja.Value) any {
		Define(v.(*goja.Object), []Member{{"b", goja.Null()}, {"1", goja.Null()}, {"a", goja.Null()}, {"b", goja.NaN()}})
		return v
	})
	reserve := func(sample *goja.Object) string {
		_ = sample.Set("give", func(call goja.FunctionCall, vm *goja.Runtime) goja.Value {
			ReserveEntry(vm, KindOf(call.Argument(0)), call.Argument(0), call.Argument(1))
			return call.Argument(0)
		})
		run, _ := goja.AssertFunction(sample.Get("run"))
		v, err := run(sample)
		return fmt.Sprint(v, " ", err)
	}
	const keys = `const o = {a: 1}; for (let i = 99; i > 0; i--) o[i] = i;`
	return []reading{
		{prepend, `({run() { const a = Array(40).fill(1); this.write(a, 2); this.write(a, 3);
			for (let i = 0; i < 30; i++) a[a.length + 1] = 4;
			return [a[0], a[1], a[2], a.length, Object.keys(a).length] }})`, "true true 3,2,1,102,72 <nil>"},
		{prepend, `({run() { for (const a of [Object.preventExtensions([]), Object.defineProperty([], "length", {writable: false}),
			Object.defineProperty([], 0, {value: 1}), Object.setPrototypeOf([], {0: 1}), new (class extends Array {})]) this.write(a, 1) }})`,
			"false false false false false undefined <nil>"},
		{remove, `({run() { ` + keys + ` this.write(o, 2); this.write(o, 98); o[0] = 0; const k = Object.keys(o);
			for (const _ in o) { this.write(o, 1); break }
			return [k.slice(0, 3), k.slice(-3)] }})`, "99 98 99 0,1,3,97,99,a <nil>"},
		{define, `({run() { return [o => delete o.b, o => o.c = 1, o => Object.defineProperty(o, "d", {}), o => { for (const _ in o) o.e = 1 }, o => o]
			.map(change => { const o = this.give({}); change(o); return Reflect.ownKeys(o).join("") + o.b }) }})`, " 1aundefined,1bacNaN,1badNaN,1baeNaN,1baNaN <nil>"},
		{tail, `({run() { const s = "abé".repeat(20), want = "bé" + "abé".repeat(19);
			return [this.give(s, 1) === want, ({[want]: 1})[this.give(s, 1)], this.give(s, 1) + "c" === want + "c", this.give(s, 1).length] }})`, " true,1,true,59 <nil>"},
		{subscribe, `({run() { const log = [], yes = Promise.withResolvers(), no = Promise.withResolvers();
			for (const p of [yes, no]) { const next = Promise.withResolvers(); this.write(p.promise, [Promise, next.resolve, next.reject]);
				next.promise.then(v => log.push("fulfilled " + v), v => log.push("rejected " + v)) }
			yes.resolve(1); no.reject(2); this.write(yes.promise, [Promise]); return log }})`, "true true false fulfilled 1,rejected 2 <nil>"},
		{fulfil, `({run() { const log = []; this.give(Promise.prototype, 1).then(v => log.push(v)); return log }})`, "1 <nil>"},
		{reserve, `({run() { const k = {}, m = this.give(new WeakMap(), k), s = this.give(new WeakSet(), k);
			return [m.has(k), m.set(k, 1).get(k), m.delete(k), m.has(k), s.has(k)] }})`, "true,1,true,false,true <nil>"},
		{amend, `({run() { this.write(Math, 0); return Math.cbrt(1) }})`, "true 7 <nil>"},
	}
}
