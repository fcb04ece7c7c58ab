package repair

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// wordings pairs the engine's messages with Node's; the first that fits is used.
// A * stands for the same text in both. A {role} is filled from the source, and
// must be there; {role:} only must be there, and {role:text} must be that text.
// Beside the source's roles, "class" is the error's, "nullish" is null or undefined, "native"
// is the built-in function that threw, and "callback" is the same if it takes a function.
var wordings = []struct{ engine, node string }{
	{"Cannot read property '*' of undefined", "Cannot read properties of {nullish} (reading '*')"},
	{"Cannot read property '*' of undefined or null", "Cannot read properties of {nullish} (reading '*')"},
	{"Cannot convert undefined or null to object", "Cannot set properties of {nullish} (setting '{set}')"},
	{"Cannot convert undefined or null to object", "{iterate} is not iterable"},
	{"Cannot convert undefined or null to object", "{native:from}undefined" + notIterable},
	{"object is not iterable", "{iterate} is not iterable"},
	{"object is not iterable", "object" + notIterable},
	{"Value is not object coercible", "Cannot destructure property '{first}' of '{destructure}' as it is {nullish}."},

	{"Object has no member '*'", "{call} is not a function"},
	{"Object has no member '*'", "* is not a function"},
	{"Not a function: *", "{call} is not a function"},
	{"Not a function: [object Object]", "#<Object> is not a function"},
	{"Value is not an object: *", "{operator:instanceof}Right-hand side of 'instanceof' is not an object"},
	{"Value is not an object: *", "{operator:in}Cannot use 'in' operator to search for a key in *"},
	{"Value is not an object: *", "{call} is not a function"},
	{"Value is not an object: *", "{native:Map}Iterator value * is not an entry object"},
	{"Value is not an object: *", "{native:fromEntries}Iterator value * is not an entry object"},
	{"Value is not an object: *", "{native:Promise}Promise resolver * is not a function"},
	{"Value is not an object: *", "{new:Map}Iterator value * is not an entry object"},
	{"Value is not an object: *", "{new:Promise}Promise resolver * is not a function"},
	{"Value is not an object: *", "{new} is not a constructor"},
	{"Value is not an object: *", "{callback:}* is not a function"},
	{"Value is not a constructor", "{new} is not a constructor"},
	{"Expecting a function in instanceof check, but got *", "Right-hand side of 'instanceof' is not callable"},
	{"Class constructor cannot be invoked without 'new'", "Class constructor {call} cannot be invoked without 'new'"},
	{"Cannot access a variable before initialization", "Cannot access '{variable}' before initialization"},
	{
		"Must call super constructor in derived class before accessing 'this'",
		"Must call super constructor in derived class before accessing 'this' or returning from derived constructor",
	},

	{"Cannot assign to read only property '*'", "Cannot assign to read only property '*' of object '#<Object>'"},
	{"", "Cannot assign to read only property '{set}' of object '[object Array]'"},
	{"", "{native:sort}" + firstIsReadOnly},
	{"", "{native:reverse}" + firstIsReadOnly},
	{"", "{native:shift}" + firstIsReadOnly},
	{"", "{native:splice}" + someIsReadOnly},
	{"", "{native:fill}" + someIsReadOnly},
	{"", "{native:copyWithin}" + someIsReadOnly},
	{"Cannot delete property '*' of [object Object]", "Cannot delete property '*' of #<Object>"},
	// The engine's text shows Go's view of the object, with its address.
	{"Could not convert * to primitive", "Cannot convert object to primitive value"},
	{"Invalid value used as weak map key: *", "Invalid value used as weak map key"},
	{"Invalid value used in weak set: *", "Invalid value used in weak set"},

	{"Cannot convert * to a BigInt", "{class:RangeError}The number * cannot be converted to a BigInt because it is not an integer"},
	{"exponent must be positive", "Exponent must be positive"},
	{"toFixed() precision must be *", "toFixed() digits argument must be *"},
	{"toPrecision() precision must be *", "toPrecision() argument must be *"},
	{"toExponential() precision must be *", "toExponential() argument must be *"},
	{"The normalization form should be one of NFC, NFD, NFKC, NFKD", "The normalization form should be one of NFC, NFD, NFKC, NFKD."},
	{"No initial value", "Reduce of empty array with no initial value"},
	{"Invalid index *", "{native:with}Invalid index : *"},
	{"Malformed URI", "URI malformed"},
}

const (
	notIterable     = " is not iterable (cannot read property Symbol(Symbol.iterator))"
	firstIsReadOnly = "Cannot assign to read only property '0' of object '[object Array]'"
	someIsReadOnly  = "Cannot assign to read only property of object '[object Array]'" // the engine does not say which
)

// rewordError gives err Node's message if it has one of the engine's, and
// returns the header of its stack, changed likewise. frames are the engine's.
func rewordError(r *realm.Realm, err *goja.Object, header string, frames []string) string {
	class, message, _ := strings.Cut(header, ": ")
	switch class {
	case "TypeError", "RangeError", "ReferenceError", "SyntaxError", "URIError":
	default:
		return header
	}
	subject := subjectsAt(r, class, frames)
	if strings.HasSuffix(subject("new"), "Error") {
		return header // the script's own words
	}
	reworded, ok := "", false
	for i := 0; !ok && i < len(wordings); i++ {
		if text, fits := matchWording(wordings[i].engine, message); fits {
			reworded, ok = fillWording(wordings[i].node, text, subject)
		}
	}
	if !ok {
		return header
	}
	_ = err.DefineDataProperty("message", r.VM.ToValue(reworded), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE)
	return class + ": " + reworded
}

// subjectsAt gives the roles of the place where an error was made.
func subjectsAt(r *realm.Realm, class string, frames []string) func(role string) string {
	native, _ := strings.CutSuffix(strings.TrimPrefix(frames[0], "\tat "), " (native)")
	top, inScript := realm.ParseFrame(frames[0])
	source := r.Script(top.File)
	return func(role string) string {
		switch {
		case role == "class":
			return class
		case role == "nullish" && slices.Contains(frames, "\tat "+nullFrame+" (native)"):
			return "null"
		case role == "nullish":
			return "undefined"
		case inScript && source != nil:
			return source.Subject(top.Line, top.Column, role)
		case !inScript && (role == "native" || role == "callback" && takesCallback(native)):
			return native
		}
		return ""
	}
}

func takesCallback(method string) bool {
	switch method {
	case "map", "flatMap", "filter", "forEach", "reduce", "reduceRight", "some", "every",
		"find", "findIndex", "findLast", "findLastIndex":
		return true
	}
	return false
}

func matchWording(pattern, message string) (text string, ok bool) {
	prefix, suffix, wild := strings.Cut(pattern, "*")
	rest, starts := strings.CutPrefix(message, prefix)
	text, ends := strings.CutSuffix(rest, suffix)
	return text, starts && ends && (wild || text == "")
}

func fillWording(template, text string, subject func(string) string) (string, bool) {
	var b strings.Builder
	for {
		plain, rest, more := strings.Cut(template, "{")
		b.WriteString(strings.Replace(plain, "*", text, 1))
		if !more {
			return b.String(), true
		}
		var slot string
		slot, template, _ = strings.Cut(rest, "}")
		role, wanted, condition := strings.Cut(slot, ":")
		found := subject(role)
		if found == "" || wanted != "" && found != wanted {
			return "", false
		}
		if !condition {
			b.WriteString(found)
		}
	}
}
