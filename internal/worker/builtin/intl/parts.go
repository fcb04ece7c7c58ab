package intl

import (
	"strings"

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
	return append(p, part{kind: kind, text: text})
}

// addPadded adds text, with the spaces around it as literals.
func (p parts) addPadded(kind, text string) parts {
	core := strings.TrimSpace(text)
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
		out.text("type", part.kind)
		out.text("value", part.text)
		if part.unit != "" {
			out.text("unit", part.unit)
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

func (o record) text(name, v string)       { o.r.Put(o.object, name, o.r.VM.ToValue(v)) }
func (o record) number(name string, v int) { o.r.Put(o.object, name, o.r.VM.ToValue(v)) }
func (o record) flag(name string, v bool)  { o.r.Put(o.object, name, o.r.VM.ToValue(v)) }

func (o record) list(name string, v []string) {
	items := make([]any, len(v))
	for i, text := range v {
		items[i] = text
	}
	o.r.Put(o.object, name, o.r.VM.NewArray(items...))
}
