package intl

import (
	"strings"
	"unicode"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// parts is formatted text, as formatToParts divides it.
type parts []part

type part struct{ kind, text, unit string }

func (p parts) add(kind, text string) parts {
	if text == "" {
		return p
	}
	if last := len(p) - 1; kind == "literal" && last >= 0 && p[last] == (part{kind: kind, text: p[last].text}) {
		p[last].text += text
		return p
	}
	return append(p, part{kind: kind, text: text})
}

// addPadded adds text, with the spaces and direction marks around it as literals.
func (p parts) addPadded(kind, text string) parts {
	core := strings.TrimFunc(text, func(c rune) bool { return unicode.In(c, unicode.Zs, unicode.Bidi_Control) })
	before, after, _ := strings.Cut(text, core)
	return p.add("literal", before).add(kind, core).add("literal", after)
}

func (p parts) text(r *realm.Realm) goja.Value {
	var b strings.Builder
	b.Grow(32)
	for _, part := range p {
		b.WriteString(part.text)
	}
	return r.VM.ToValue(b.String())
}

func (p parts) array(r *realm.Realm) goja.Value {
	items := make([]any, len(p))
	for i, part := range p {
		out := newRecord(r)
		out.put("type", part.kind)
		out.put("value", part.text)
		if part.unit != "" {
			out.put("unit", part.unit)
		}
		items[i] = out.object
	}
	return r.VM.NewArray(items...)
}

// A record is a plain object being filled.
type record struct {
	r      *realm.Realm
	object *goja.Object
}

func newRecord(r *realm.Realm) record { return record{r, r.VM.NewObject()} }

// put takes a string, a number, a boolean or a script's value.
func (o record) put(name string, v any) { o.r.Put(o.object, name, o.r.VM.ToValue(v)) }
