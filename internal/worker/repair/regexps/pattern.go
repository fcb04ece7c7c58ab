package regexps

import (
	"errors"
	"strings"
	"unicode/utf16"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/worker/repair/matcher"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// A pattern is the inner state of a RegExp, shared by all that have its source and flags.
//
// The RegExp is one of goja's objects, so that all that asks for its class gets the right answer.
// It holds the pattern in the place of its source, which is why a pattern is a goja.String.
type pattern struct {
	sourceText
	flags   matcher.Flags
	program *matcher.Program
	builtin bool // its matches do not show in RegExp.$1
	// receiver stands in for objects that no script could see. See ReceivingLiteral.
	receiver *goja.Object
}

type sourceText = goja.String

const (
	// maxRecent bounds, in bytes, the patterns that are kept for the constructor.
	maxRecent = 2 << 20
	// maxQuoted is how many bytes of a pattern a message shows.
	maxQuoted = 200
)

func patternOf(v goja.Value) *pattern {
	if o, ok := v.(*goja.Object); ok {
		if source, _ := peek.RegExpSource(o); source != nil {
			p, _ := (*source).(*pattern)
			return p
		}
	}
	return nil
}

// Check gives the early error of a literal, if it has one.
func Check(source, letters string) error {
	flags, ok := matcher.ParseFlags(letters)
	if !ok {
		return errors.New("Invalid regular expression flags") //nolint:staticcheck // Node's words
	}
	if err := matcher.Check(utf16.Encode([]rune(source)), flags); err != nil {
		return errors.New(complaint(source, flags, err))
	}
	return nil
}

func complaint(source string, flags matcher.Flags, reason error) string {
	if len(source) > maxQuoted {
		source = plaintext.Clip(source, maxQuoted) + "…"
	}
	return "Invalid regular expression: /" + source + "/" + flags.String() + ": " + reason.Error()
}

func (w *world) compile(source goja.String, letters string) *pattern {
	flags, ok := matcher.ParseFlags(letters)
	if !ok {
		panic(w.NewError("SyntaxError", "", "Invalid flags supplied to RegExp constructor '"+letters+"'"))
	}
	units := make([]uint16, source.Length())
	for i := range units {
		units[i] = source.CharAt(i)
	}
	program, err := matcher.Compile(units, flags)
	if err != nil {
		panic(w.NewError("SyntaxError", "", complaint(source.String(), flags, err)))
	}
	return &pattern{sourceText: goja.StringFromUTF16(units), flags: flags, program: program}
}

func (w *world) literal(call goja.FunctionCall, builtin bool) *pattern {
	known, spelling := w.literals, call.Argument(0).(goja.String)
	if builtin {
		known = w.builtinLiterals
	}
	key := keyOf(spelling)
	p := known[key]
	if p == nil {
		letters, _, _ := strings.Cut(spelling.String(), "/")
		p = w.compile(spelling.Substring(len(letters)+1, spelling.Length()), letters)
		p.builtin, known[key] = builtin, p
	}
	return p
}

func keyOf(s goja.String) unistring.String {
	if units := peek.TextOf(s).Units(); units != nil {
		return unistring.FromUtf16(append([]uint16{unistring.BOM}, units...))
	}
	return unistring.String(s.String())
}

// patternFor is the part of RegExpInitialize that does not touch the object.
func (w *world) patternFor(sourceValue, flagsValue goja.Value) *pattern {
	text := func(v goja.Value) goja.String {
		if goja.IsUndefined(v) {
			return goja.StringFromUTF16(nil)
		}
		return w.toString(v)
	}
	source, letters := text(sourceValue), text(flagsValue).String()
	if strings.Contains(letters, "/") { // the key would be another pattern's
		return w.compile(source, letters)
	}
	key := unistring.String(letters) + "/" + keyOf(source)
	p := w.recent[key]
	if p == nil {
		p = w.compile(source, letters)
		size := 2*len(key) + p.program.Size()
		if w.recentSize += size; w.recentSize > maxRecent {
			clear(w.recent)
			w.recentSize = size
		}
		w.recent[key] = p
	}
	return p
}

func (w *world) instance(p *pattern, prototype *goja.Object) *goja.Object {
	re := w.blank(goja.FunctionCall{This: goja.Undefined()}).(*goja.Object)
	must(re.SetPrototype(prototype))
	source, _ := peek.RegExpSource(re)
	*source = p
	return re
}

func (w *world) isRegExp(v goja.Value) bool {
	o, ok := v.(*goja.Object)
	if !ok {
		return false
	}
	if match := o.GetSymbol(goja.SymMatch); !goja.IsUndefined(defined(match)) {
		return match.ToBoolean()
	}
	return patternOf(o) != nil
}

// construct is the constructor. newTarget is nil in a plain call.
func (w *world) construct(call goja.FunctionCall, newTarget *goja.Object) *goja.Object {
	source, flags := call.Argument(0), call.Argument(1)
	other, _ := source.(*goja.Object)
	alike, sameFlags := w.isRegExp(source), goja.IsUndefined(flags)
	if newTarget == nil {
		if newTarget = w.constructor; alike && sameFlags && other.Get("constructor") == goja.Value(w.constructor) {
			return other
		}
	}
	p := patternOf(source)
	if p != nil {
		source = p.sourceText
	} else if alike {
		if source = get(other, "source"); sameFlags {
			flags = get(other, "flags")
		}
	}
	prototype, ok := newTarget.Get("prototype").(*goja.Object)
	if !ok {
		prototype = w.prototype
	}
	if p == nil || !sameFlags {
		p = w.patternFor(source, flags)
	}
	return w.instance(p, prototype)
}

func (w *world) compileMethod(call goja.FunctionCall) goja.Value {
	re, p := w.regExpReceiver(call, "compile"), patternOf(call.Argument(0))
	if p == nil {
		p = w.patternFor(call.Argument(0), call.Argument(1))
	} else if !goja.IsUndefined(call.Argument(1)) {
		panic(w.VM.NewTypeError("Cannot supply flags when constructing one RegExp from another"))
	}
	source, _ := peek.RegExpSource(re)
	*source = p
	setLastIndex(re, 0)
	return re
}

// species gives the constructor of what matchAll and split search with.
func (w *world) species(re *goja.Object) goja.Value {
	constructor := get(re, "constructor")
	if goja.IsUndefined(constructor) {
		return w.constructor
	}
	o, ok := constructor.(*goja.Object)
	if !ok {
		panic(w.VM.NewTypeError("The .constructor property is not an object"))
	}
	species := o.GetSymbol(goja.SymSpecies)
	if isNullish(species) {
		return w.constructor
	}
	if _, ok := goja.AssertConstructor(species); !ok {
		panic(w.VM.NewTypeError("object.constructor[Symbol.species] is not a constructor"))
	}
	return species
}
