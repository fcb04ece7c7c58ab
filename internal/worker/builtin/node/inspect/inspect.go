// Package inspect renders JavaScript values as text, as Node's util.inspect and util.format do.
//
// Its functions run script code (getters, custom inspectors), so they throw as goja does: by panicking.
package inspect

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// maxNesting bounds the objects that may be open at once in a realm, whatever the depth option says and however
// often custom inspectors call back in. It keeps the Go stack small.
const maxNesting = 500

// Value renders v with the realm's default options.
func Value(r *realm.Realm, v goja.Value) string {
	return With(r, v, Defaults(r))
}

// With renders v with the given options.
func With(r *realm.Realm, v goja.Value, opts Options) string {
	p := printer{Options: opts, r: r, state: stateOf(r)}
	return p.value(v, 0)
}

// A printer renders one value. Throughout, level is the number of objects around the value at hand.
type printer struct {
	Options
	r     *realm.Realm
	state *state

	indent    int            // columns that the value at hand is indented by
	lastLevel int            // level of the object most recently opened
	open      []*goja.Object // the objects around the value at hand
	cycles    []*goja.Object // targets of circular references; the one at index i is *i+1
}

func (p *printer) value(v goja.Value, level int) string {
	o, ok := v.(*goja.Object)
	if !ok {
		return p.primitive(v)
	}
	if p.state.nesting >= maxNesting {
		name, _ := p.constructorOf(o)
		return p.paint("["+cmp.Or(name, "Object")+": Inspection interrupted prematurely. Maximum call stack size exceeded.]", styleSpecial)
	}
	p.state.nesting++
	defer func() { p.state.nesting-- }()

	if p.ShowProxy && peek.KindOf(o) == peek.Proxy {
		return p.proxy(o, level)
	}
	// Looking at the target rather than through the proxy keeps traps from running.
	target, layers := peek.Unwrap(o)
	if target == nil {
		return p.paint("<Revoked Proxy>", styleSpecial)
	}
	if text, ok := p.custom(o, target, level); ok {
		return text
	}
	if slices.Contains(p.open, target) {
		if !slices.Contains(p.cycles, target) {
			p.cycles = append(p.cycles, target)
		}
		return p.paint("[Circular *"+strconv.Itoa(slices.Index(p.cycles, target)+1)+"]", styleSpecial)
	}
	text := p.object(target, level)
	if layers > 0 {
		text = strings.Repeat(p.paint("Proxy(", styleSpecial), layers) + text + strings.Repeat(p.paint(")", styleSpecial), layers)
	}
	return text
}

// child renders a value that sits inside an object at the given level.
func (p *printer) child(v goja.Value, level int) string {
	p.indent += 2
	text := p.value(v, level+1)
	p.indent -= 2
	return text
}

func (p *printer) tooDeep(level int) bool { return float64(level) > p.Depth }

// custom calls target's own inspector, if it has one that applies. this is target, or a proxy for it.
func (p *printer) custom(this, target *goja.Object, level int) (string, bool) {
	if !p.CustomInspect {
		return "", false
	}
	fn := target.GetSymbol(p.state.custom)
	if !isFunction(fn) || fn.SameAs(p.state.inspect) {
		return "", false
	}
	// A class's inspector is for its instances, not for the prototype that holds it.
	if class, ok := target.Get("constructor").(*goja.Object); ok && target.SameAs(get(class, "prototype")) {
		return "", false
	}
	depth := goja.Null()
	if !p.nullDepth {
		depth = p.r.VM.ToValue(p.Depth - float64(level))
	}
	result := p.r.Call(fn, this, depth, p.optionsForScript(), p.state.inspect)
	if this.SameAs(result) {
		return "", false
	}
	if goja.IsString(result) {
		return p.reindent(result.String()), true
	}
	return p.value(result, level), true
}

// proxy renders a proxy as its target and its handler.
func (p *printer) proxy(o *goja.Object, level int) string {
	proxy, _ := o.Export().(goja.Proxy)
	if proxy.Target() == nil {
		return p.paint("<Revoked Proxy>", styleSpecial)
	}
	if p.tooDeep(level) {
		return p.paint("Proxy [Array]", styleSpecial)
	}
	entries := []string{p.child(proxy.Target(), level), p.child(repair.ProxyHandler(proxy), level)}
	return p.layout(&shape{open: "Proxy [", close: "]"}, entries, level)
}

// object renders anything that is not a primitive, a proxy or a circular reference.
func (p *printer) object(o *goja.Object, level int) string {
	s := p.shapeOf(o, level)
	if s.items == nil && len(s.keys) == 0 && len(s.inherited) == 0 {
		if s.base != "" {
			return p.paint(s.base, s.baseStyle)
		}
		return s.open + s.close
	}
	if p.tooDeep(level) {
		if s.kind == peek.RegExp {
			return p.paint(s.base, s.baseStyle)
		}
		name := s.title(s.fallback, "")
		if !s.orphan {
			name = "[" + name + "]"
		}
		return p.paint(name, styleSpecial)
	}

	p.open = append(p.open, o)
	p.lastLevel = level
	var entries []string
	if s.items != nil {
		entries = s.items()
	}
	for _, key := range s.keys {
		entries = append(entries, p.property(o, o, key, level, s.list != nil))
	}
	entries = append(entries, s.inherited...)
	p.open = p.open[:len(p.open)-1]

	if i := slices.Index(p.cycles, o); i >= 0 {
		ref := p.paint("<ref *"+strconv.Itoa(i+1)+">", styleSpecial)
		switch {
		case p.Compact == CompactLegacy:
			s.open = ref + " " + s.open
		case s.base == "":
			s.base = ref
		default:
			s.base = ref + " " + s.base
		}
	}
	if p.sorted {
		if s.list == nil {
			p.sort(entries)
		} else {
			p.sort(entries[len(entries)-len(s.keys):])
		}
	}
	return p.layout(&s, entries, level)
}

func (p *printer) sort(entries []string) {
	vm := p.r.VM
	slices.SortStableFunc(entries, func(a, b string) int {
		if p.comparator == nil {
			return compareUTF16(a, b)
		}
		order := p.r.Call(p.comparator, goja.Undefined(), vm.ToValue(a), vm.ToValue(b)).ToFloat()
		if math.IsNaN(order) {
			return 0
		}
		return cmp.Compare(order, 0)
	})
}

// call calls the built-in function at a dotted path.
func (p *printer) call(path string, this goja.Value, args ...goja.Value) goja.Value {
	return p.r.Call(p.r.Intrinsic(path), this, args...)
}

// get is o[name]; goja gives nil for a missing property.
func get(o *goja.Object, name string) goja.Value { return cmp.Or(o.Get(name), goja.Undefined()) }

func isFunction(v goja.Value) bool {
	_, ok := goja.AssertFunction(v)
	return ok
}
