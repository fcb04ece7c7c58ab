// Package regexps is RegExp, and the methods of strings that make one, on top of the package
// matcher. Each method takes the steps of the specification, and skips those that no script
// could observe when the RegExp and its prototype are as they were made.
package regexps

import (
	"cmp"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Library leaves no way to goja's own RegExp.
var Library = realm.Library{Name: "regexps", Globals: []string{"RegExp"}, Patch: patchStrings, Load: func(r *realm.Realm) *goja.Object {
	w, exports := worldOf(r), r.VM.CreateObject(nil)
	r.Put(exports, "RegExp", w.constructor)
	r.Put(exports, "builtinLiteral", r.Function("RegExp", 0, func(call goja.FunctionCall) goja.Value {
		return w.instance(w.literal(call, true), w.prototype)
	}))
	return exports
}}

// Literal returns the function that evaluates a literal, given "flags/pattern".
func Literal(r *realm.Realm) realm.Native {
	var w *world
	return func(call goja.FunctionCall) goja.Value {
		if w == nil {
			w = worldOf(r)
		}
		return w.instance(w.literal(call, false), w.prototype)
	}
}

// ReceivingLiteral is Literal for the x of x.exec(…) or x.test(…). While those methods are ours
// and the pattern has no use for lastIndex, one object serves every time.
func ReceivingLiteral(r *realm.Realm) realm.Native {
	w := worldOf(r)
	return func(call goja.FunctionCall) goja.Value {
		p := w.literal(call, false)
		if p.flags.Has(matcher.Global|matcher.Sticky) || !w.keeps("exec", w.exec) || !w.keeps("test", w.tester) {
			return w.instance(p, w.prototype)
		}
		if p.receiver == nil {
			p.receiver = w.instance(p, w.prototype)
		}
		return p.receiver
	}
}

func (w *world) keeps(name unistring.String, method *goja.Object) bool {
	return peek.OwnData(w.prototype, name) == goja.Value(method)
}

// PassingLiteral is Literal for code made from a string. There is no end to such literals,
// so only the recent ones stay compiled.
func PassingLiteral(r *realm.Realm) realm.Native {
	w := worldOf(r)
	return func(call goja.FunctionCall) goja.Value {
		spelling, slash := call.Argument(0).(goja.String), 0
		for spelling.CharAt(slash) != '/' {
			slash++
		}
		return w.instance(w.patternFor(spelling.Substring(slash+1, spelling.Length()), spelling.Substring(0, slash)), w.prototype)
	}
}

// A world is what one realm has of regular expressions.
type world struct {
	*realm.Realm
	constructor, prototype *goja.Object
	exec, tester           *goja.Object
	flagGetters            [len(flagProperties)]*goja.Object
	blank                  realm.Native // makes one of goja's RegExp objects
	iterators              *iterators

	literals, builtinLiterals, recent map[unistring.String]*pattern
	recentSize                        int

	machine matcher.Machine
	last    lastMatch
}

// flagProperties are in the order of matcher.Letters, with flags itself last.
var flagProperties = [...]string{"hasIndices", "global", "ignoreCase", "multiline", "dotAll", "unicode", "unicodeSets", "sticky", "flags"}

var blank = realm.Fragment("() => /(?:)/")

func worldOf(r *realm.Realm) *world {
	w := realm.State[world](r)
	if w.constructor == nil {
		*w = world{
			Realm: r, blank: r.RunProgram(blank()).Export().(realm.Native), prototype: r.VM.NewObject(),
			literals: map[unistring.String]*pattern{}, builtinLiterals: map[unistring.String]*pattern{}, recent: map[unistring.String]*pattern{},
		}
		w.makeConstructor()
		w.fillPrototype()
	}
	return w
}

// The errors of defining a property are dropped here, since the objects are new.

func (w *world) makeConstructor() {
	w.constructor = w.Function("RegExp", 2, func(call goja.FunctionCall) goja.Value { return w.construct(call, nil) })
	peek.WrapNew(func(peek.Construct) peek.Construct {
		return func(args []goja.Value, newTarget *goja.Object) *goja.Object {
			return w.construct(goja.FunctionCall{Arguments: args}, cmp.Or(newTarget, w.constructor))
		}
	})(w.VM, w.constructor)
	_ = w.constructor.DefineDataProperty("prototype", w.prototype, goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE)
	species := w.Function("get [Symbol.species]", 0, func(call goja.FunctionCall) goja.Value { return call.This })
	_ = w.constructor.DefineAccessorPropertySymbol(goja.SymSpecies, species, nil, goja.FLAG_TRUE, goja.FLAG_FALSE)
	w.addLastMatch()
	w.Define(w.constructor, "escape", w.Function("escape", 1, w.escape))
}

func (w *world) fillPrototype() {
	getter := func(name string, get realm.Native) *goja.Object {
		f := w.Function("get "+name, 0, get)
		_ = w.prototype.DefineAccessorProperty(name, f, nil, goja.FLAG_TRUE, goja.FLAG_FALSE)
		return f
	}
	w.exec, w.tester = w.Function("exec", 1, w.execMethod), w.Function("test", 1, w.test)
	w.Define(w.prototype, "constructor", w.constructor)
	w.Define(w.prototype, "exec", w.exec)
	for i, name := range flagProperties {
		get := w.flagsGetter
		if i < len(matcher.Letters) {
			get = w.flagGetter(name, 1<<i)
		}
		w.flagGetters[i] = getter(name, get)
	}
	getter("source", w.sourceGetter)
	w.Define(w.prototype, "compile", w.Function("compile", 2, w.compileMethod))
	w.Define(w.prototype, "toString", w.Function("toString", 0, w.toStringMethod))
	w.Define(w.prototype, "test", w.tester)

	method := func(symbol *goja.Symbol, length int, do func(re *goja.Object, s *subject, extra goja.Value) goja.Value) {
		name := "[" + symbol.String() + "]"
		f := w.Function(name, length, func(call goja.FunctionCall) goja.Value {
			return do(w.receiver(call, name), w.subject(call.Argument(0)), call.Argument(1))
		})
		_ = w.prototype.DefineDataPropertySymbol(symbol, f, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	}
	method(goja.SymMatch, 1, w.match)
	method(goja.SymMatchAll, 1, w.matchAll)
	method(goja.SymReplace, 2, w.replace)
	method(goja.SymSearch, 1, w.search)
	method(goja.SymSplit, 2, w.split)
}

// unmodified gives re's pattern if reading its flags, setting its lastIndex to 0 and calling
// its exec would run no script code.
func (w *world) unmodified(re *goja.Object) *pattern {
	source, altered := peek.RegExpSource(re)
	if source == nil || altered || re.Prototype() != w.prototype || !goja.IsNumber(re.Get("lastIndex")) {
		return nil
	}
	if peek.OwnData(w.prototype, "exec") != goja.Value(w.exec) {
		return nil
	}
	for i, name := range flagProperties {
		if peek.OwnGetter(w.prototype, unistring.String(name)) != w.flagGetters[i] {
			return nil
		}
	}
	p, _ := (*source).(*pattern)
	return p
}
