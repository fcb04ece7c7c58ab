package realm

import (
	"slices"

	"github.com/dop251/goja"
)

// standardGlobals are those of the engine's own globals that scripts get, sorted.
// Whatever an update of goja adds is not among them.
var standardGlobals = []string{
	"AggregateError", "Array", "ArrayBuffer", "BigInt", "BigInt64Array", "BigUint64Array", "Boolean", "DataView", "Date",
	"Error", "EvalError", "Float16Array", "Float32Array", "Float64Array", "Function", "Int16Array", "Int32Array", "Int8Array",
	"Iterator", "JSON", "Map", "Math", "Number", "Object", "Promise", "Proxy", "RangeError", "ReferenceError", "Reflect",
	"RegExp", "Set", "String", "Symbol", "SyntaxError", "TypeError", "URIError", "Uint16Array", "Uint32Array",
	"Uint8Array", "Uint8ClampedArray", "WeakMap", "WeakSet", "decodeURI", "decodeURIComponent", "encodeURI",
	"encodeURIComponent", "escape", "eval", "isFinite", "isNaN", "parseFloat", "parseInt", "unescape",
}

func isStandard(name string) bool {
	_, found := slices.BinarySearch(standardGlobals, name)
	return found
}

// globals is the prototype of the script's global object, which starts all but
// empty. The first read of a name makes it an own property, so a new realm pays
// nothing for it.
type globals struct {
	realm *Realm
	// engine is goja's own global object, which no script can reach.
	engine *goja.Object
	// complete is set once the script may hold the global object. It can then list and delete
	// the standard globals, so all of them become own properties.
	complete bool
}

func (r *Realm) replaceGlobalObject() {
	r.globals = globals{realm: r, engine: r.VM.GlobalObject()}
	global := r.VM.CreateObject(r.VM.NewDynamicObject(&r.globals))
	r.VM.SetGlobalObject(global)
	// None of these can fail on a new object.
	constant := func(name string, v goja.Value) {
		_ = global.DefineDataProperty(name, v, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	}
	constant("NaN", goja.NaN())
	constant("undefined", goja.Undefined())
	constant("Infinity", goja.PositiveInf())
	_ = global.DefineDataPropertySymbol(goja.SymToStringTag, r.VM.ToValue("global"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE)
}

// Standard returns one of the engine's global objects, without loading the Library that amends it.
func (r *Realm) Standard(name string) *goja.Object {
	if !isStandard(name) {
		panic("realm: " + name + " is not a standard global")
	}
	return r.globals.engine.Get(name).(*goja.Object)
}

// EngineGlobal returns goja's own global object, from which Standard takes its answers. No script may get it.
func (r *Realm) EngineGlobal() *goja.Object { return r.globals.engine }

// Preload makes the named globals and their methods now, so that a script's first
// use of each is quick.
func (r *Realm) Preload(names ...string) {
	for _, name := range names {
		global := r.globals.make(name).ToObject(r.VM)
		global.Keys() // the engine makes all of an object's properties to list them
		if prototype, ok := global.Get("prototype").(*goja.Object); ok {
			prototype.Keys()
		}
	}
}

func (g *globals) make(name string) (v goja.Value) {
	r := g.realm
	if lib := r.catalog.globals[name]; lib != nil {
		v = r.Library(lib.Name).Get(name)
	}
	switch {
	case v != nil:
		return v
	case name == "globalThis":
		return r.VM.GlobalObject()
	}
	return r.Standard(name)
}

func (g *globals) Has(name string) bool {
	if name == "globalThis" || isStandard(name) {
		return !g.complete
	}
	return g.realm.catalog.globals[name] != nil
}

func (g *globals) Get(name string) goja.Value {
	if !g.Has(name) {
		return nil
	}
	global, v := g.realm.VM.GlobalObject(), g.make(name)
	// This fails only if the script froze the global object; it still gets v.
	err := global.DefineDataProperty(name, v, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	if err == nil && v == goja.Value(global) && !g.complete {
		g.own("globalThis")
		for _, name := range standardGlobals {
			g.own(name)
		}
		g.complete = true
	}
	return v
}

// own makes name an own property of the global object, if it is a global.
func (g *globals) own(name string) {
	if g.Has(name) {
		g.realm.VM.GlobalObject().Get(name)
	}
}

func (*globals) Set(string, goja.Value) bool { return false }
func (*globals) Delete(string) bool          { return false }
func (*globals) Keys() []string              { return nil }

// Own makes the named globals own properties of the global object now. With "globalThis",
// all the standard ones become so.
func (r *Realm) Own(names ...string) {
	for _, name := range names {
		r.globals.own(name)
	}
}
