package jsonvalue

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// JSON would make {} or null of many values that hold something. For the host such a
// value gets the form that was meant, or else the encoder says what was lost.

// Drain says which iterators Encode may use up.
type Drain uint8

// The choices. A generator is not built in: it runs the script's code, and may never end.
const (
	DrainNone Drain = iota
	DrainBuiltin
	DrainAll
)

// maxPath bounds the place that a Loss names, in bytes.
const maxPath = 200

// A Loss is the first part of a value whose content did not survive.
type Loss struct {
	Path string // as in `.rows[2]`; empty for the value itself
	Text string // what the part is, what it became and what to write instead
}

// Note words the loss for standard error. subject names the whole value.
func (l *Loss) Note(subject string) string {
	return "Note: " + subject + l.Path + " is " + l.Text + "\n"
}

// lose records a loss at the open object, or at the given key within it.
func (e *encoder) lose(text string, within ...key) {
	if !e.forHost || e.loss != nil {
		return
	}
	var keys []key
	for _, l := range e.open {
		keys = append(keys, l.at)
	}
	var path strings.Builder
	for _, k := range append(keys, within...)[1:] {
		switch name := plaintext.Clip(k.name, maxPath); {
		case k.index >= 0:
			path.WriteString("[" + k.String() + "]")
		case name != "" && strings.IndexFunc(name, isNotWord) < 0:
			path.WriteString("." + name)
		default:
			path.WriteString("[" + strconv.Quote(name) + "]")
		}
	}
	e.loss = &Loss{plaintext.Clip(path.String(), maxPath), text}
}

func isNotWord(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }

// settled gives the value of a fulfilled promise, and anything else as it is.
func settled(v goja.Value) goja.Value {
	if o, ok := v.(*goja.Object); ok && o.ExportType() == promiseType {
		if p := o.Export().(*goja.Promise); p.State() == goja.PromiseStateFulfilled {
			return p.Result()
		}
	}
	return v
}

// mend looks again at an object that has just been written as {} or [], from start.
func (e *encoder) mend(o *goja.Object, start int) {
	kind := peek.KindOf(o)
	switch kind {
	case peek.Array, peek.Map, peek.Set:
		if len(o.Keys()) > 0 {
			e.lose("an empty array, Map or Set with properties, which are left out. Use a plain object, or its own methods.")
		}
		return
	case peek.Promise:
		e.lose("a promise that is not fulfilled, and became {}. Await it; for a list, write await Promise.all(list).")
		return
	case peek.RegExp:
		e.out = e.out[:start]
		e.value(o.ToString())
		return
	case peek.Proxy, peek.TypedArray, peek.Error: // These are empty indeed, or cannot be asked unseen.
		return
	}
	var tag string
	if v := o.GetSymbol(goja.SymToStringTag); v != nil && goja.IsString(v) {
		tag = v.String()
	}
	_, iterable := goja.AssertFunction(o.GetSymbol(goja.SymIterator))
	switch class := className(o); {
	case tag == "Headers" || tag == "URLSearchParams":
		e.out = e.out[:start]
		e.pairs(o)
	case iterable && (e.drain == DrainAll || e.drain == DrainBuiltin && strings.HasSuffix(tag, " Iterator")):
		e.out = e.out[:start]
		e.set(o)
	case iterable:
		e.lose("an iterable that was not run, and became {}. Return it, or write [...value].")
	case tag == "AsyncGenerator":
		e.lose("an async generator, and became {}. Write await Array.fromAsync(generator).")
	case tag == "Response" || tag == "Request":
		e.lose("a " + tag + ", and became {}. Take what you need from it, such as await value.json() or await value.text().")
	case class != "Object":
		e.lose("of class " + strconv.Quote(plaintext.Clip(class, maxPath)) + ", has no fields that JSON can see, and became {}. Copy what you need into a plain object.")
	}
}

// pairs writes names and values as an object, with a list for a name that repeats.
func (e *encoder) pairs(o *goja.Object) {
	var names []string
	values := map[string][]any{}
	size := int64(0)
	e.vm.ForOf(o, func(entry goja.Value) bool {
		pair := entry.ToObject(e.vm)
		name := cmp.Or(pair.GetIdx(0), goja.Undefined()).String()
		if values[name] == nil {
			names = append(names, name)
		}
		values[name] = append(values[name], cmp.Or(pair.GetIdx(1), goja.Undefined()))
		if size++; size > e.limit {
			e.err = ErrTooLarge
		}
		return e.ok()
	})
	e.out = append(e.out, '{')
	for i := 0; i < len(names) && e.ok(); i++ {
		if list := values[names[i]]; len(list) == 1 {
			e.member(o, names[i], list[0].(goja.Value))
		} else {
			e.member(o, names[i], e.vm.NewArray(list...))
		}
	}
	e.close('}')
}
