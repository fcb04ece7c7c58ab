package inspect

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// Format joins args as console.log does. The first may be a string with % directives.
func Format(r *realm.Realm, args []goja.Value) string {
	if len(args) == 1 && args[0] != nil && goja.IsString(args[0]) {
		return args[0].String()
	}
	return format(r, Defaults(r), args)
}

func format(r *realm.Realm, opts Options, args []goja.Value) string {
	p := printer{Options: opts, r: r, state: stateOf(r)}
	call := goja.FunctionCall{Arguments: args}
	var out strings.Builder
	next := 0
	if len(args) > 1 && goja.IsString(call.Argument(0)) {
		next = 1
		for rest := args[0].String(); rest != ""; {
			i := strings.IndexByte(rest, '%')
			if i < 0 || i == len(rest)-1 {
				out.WriteString(rest)
				break
			}
			out.WriteString(rest[:i])
			switch verb := rest[i+1]; {
			case verb == '%':
				out.WriteByte('%')
			case next < len(args) && strings.IndexByte("sdifjoOc", verb) >= 0:
				out.WriteString(p.directive(verb, call.Argument(next)))
				next++
			default:
				out.WriteString(rest[i : i+2])
			}
			rest = rest[i+2:]
		}
	}
	for ; next < len(args); next++ {
		if next > 0 {
			out.WriteByte(' ')
		}
		if v := call.Argument(next); goja.IsString(v) {
			out.WriteString(v.String())
		} else {
			out.WriteString(With(r, v, opts))
		}
	}
	return out.String()
}

func (p *printer) directive(verb byte, v goja.Value) string {
	opts := p.Options
	switch verb {
	case 'c': // CSS, which a terminal has no use for
		return ""
	case 'd':
		return p.numeric("Number", v)
	case 'i':
		return p.numeric("parseInt", v)
	case 'f':
		return p.numeric("parseFloat", v)
	case 'j':
		return p.json(v)
	case 'o':
		opts.ShowHidden, opts.ShowProxy, opts.Depth, opts.nullDepth = true, true, 4, false
	case 's':
		if goja.IsNumber(v) || goja.IsBigInt(v) {
			return p.number(v)
		}
		if o, ok := v.(*goja.Object); !ok || isFunction(o) || p.convertsItself(o) {
			return p.stringOf(v)
		}
		opts.Depth, opts.nullDepth, opts.Colors, opts.Compact = 0, false, false, 3
	}
	return With(p.r, v, opts)
}

// numeric renders v as the number that a global function makes of it.
func (p *printer) numeric(convert string, v goja.Value) string {
	if _, ok := v.(*goja.Symbol); ok {
		return "NaN"
	}
	if !goja.IsBigInt(v) || convert == "parseFloat" {
		v = p.call(convert, goja.Undefined(), v)
	}
	return p.number(v)
}

func (p *printer) json(v goja.Value) (text string) {
	thrown := p.r.VM.Try(func() { text = p.call("JSON.stringify", goja.Undefined(), v).String() })
	if thrown == nil {
		return text
	}
	if e, ok := thrown.Value().(*goja.Object); ok && get(e, "name").String() == "TypeError" &&
		strings.HasPrefix(get(e, "message").String(), "Converting circular structure") {
		return "[Circular]"
	}
	panic(thrown)
}

// convertsItself reports whether o has a toString or Symbol.toPrimitive other than the language's own.
func (p *printer) convertsItself(o *goja.Object) bool {
	if o, _ = peek.Unwrap(o); o == nil {
		return false
	}
	var keys []goja.Value
	if isFunction(o.Get("toString")) {
		keys = append(keys, p.r.VM.ToValue("toString"))
	}
	if isFunction(o.GetSymbol(goja.SymToPrimitive)) {
		keys = append(keys, goja.SymToPrimitive)
	}
	for holder := o; holder != nil; holder = holder.Prototype() {
		for _, key := range keys {
			if _, own := p.describe(holder, key); own {
				return holder == o || !p.isBuiltinPrototype(holder)
			}
		}
	}
	return false
}
