// Package path gives scripts Node's path module, for the virtual POSIX paths that they see on every host.
package path

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is the path module.
var Library = realm.Library{Name: "path", Modules: []string{"path", "path/posix"}, Load: load}

type module struct{ *realm.Realm }

func load(r *realm.Realm) *goja.Object {
	m, posix, win32 := module{r}, r.VM.NewObject(), r.VM.NewObject()
	export := func(name string, length int, fn realm.Native) {
		r.Put(posix, name, r.Function(name, length, fn))
		r.Put(win32, name, r.Placeholder(r.Function(name, length, func(goja.FunctionCall) goja.Value {
			panic(r.NewError("Error", "ERR_NOT_SUPPORTED", "path.win32."+name+" is not supported: scripts see only POSIX paths"))
		})))
	}
	unary := func(name string, fn func(string) string) {
		export(name, 1, func(call goja.FunctionCall) goja.Value {
			return r.VM.ToValue(fn(m.StringArgument("path", call.Argument(0))))
		})
	}
	export("resolve", 0, func(call goja.FunctionCall) goja.Value { return r.VM.ToValue(m.resolve(call.Arguments...)) })
	unary("normalize", normalize)
	export("isAbsolute", 1, func(call goja.FunctionCall) goja.Value {
		return r.VM.ToValue(path.IsAbs(m.StringArgument("path", call.Argument(0))))
	})
	export("join", 0, m.join)
	export("relative", 2, func(call goja.FunctionCall) goja.Value {
		m.StringArgument("from", call.Argument(0))
		m.StringArgument("to", call.Argument(1))
		return r.VM.ToValue(relative(m.resolve(call.Argument(0)), m.resolve(call.Argument(1))))
	})
	export("toNamespacedPath", 1, func(call goja.FunctionCall) goja.Value { return call.Argument(0) })
	unary("dirname", dirname)
	export("basename", 2, func(call goja.FunctionCall) goja.Value {
		suffix := ""
		if !goja.IsUndefined(call.Argument(1)) {
			suffix = m.StringArgument("suffix", call.Argument(1))
		}
		return r.VM.ToValue(basename(m.StringArgument("path", call.Argument(0)), suffix))
	})
	unary("extname", extname)
	export("format", 1, m.format)
	export("parse", 1, m.parse)
	export("matchesGlob", 2, func(call goja.FunctionCall) goja.Value {
		matched, err := matchesGlob(m.StringArgument("path", call.Argument(0)), m.StringArgument("pattern", call.Argument(1)))
		if err != nil {
			panic(r.NewError("Error", "ERR_NOT_SUPPORTED", "path.matchesGlob: "+err.Error()))
		}
		return r.VM.ToValue(matched)
	})
	for o, marks := range map[*goja.Object]string{posix: "/:", win32: `\;`} {
		r.Put(o, "sep", r.VM.ToValue(marks[:1]))
		r.Put(o, "delimiter", r.VM.ToValue(marks[1:]))
		r.Put(o, "win32", win32)
		r.Put(o, "posix", posix)
	}
	exports := r.VM.CreateObject(nil)
	r.Put(exports, "path", posix)
	r.Put(exports, "path/posix", posix)
	return exports
}

func (m module) resolve(args ...goja.Value) string {
	var parts []string
	absolute := false
	for i := len(args) - 1; i >= 0 && !absolute; i-- {
		part := m.StringArgument("paths["+strconv.Itoa(i)+"]", args[i])
		parts, absolute = append(parts, part), path.IsAbs(part)
	}
	if !absolute {
		parts = append(parts, cmp.Or(m.Job.Dir, "/"))
	}
	slices.Reverse(parts)
	return path.Join(parts...)
}

func (m module) join(call goja.FunctionCall) goja.Value {
	var parts []string
	for _, arg := range call.Arguments {
		if part := m.StringArgument("path", arg); part != "" {
			parts = append(parts, part)
		}
	}
	return m.VM.ToValue(normalize(strings.Join(parts, "/")))
}

func (m module) format(call goja.FunctionCall) goja.Value {
	o, ok := call.Argument(0).(*goja.Object)
	if !ok || o.ClassName() == "Array" || o.ClassName() == "Function" {
		panic(m.InvalidType("pathObject", "of type object", call.Argument(0)))
	}
	field := func(name string) string {
		if v := o.Get(name); v != nil && v.ToBoolean() {
			return v.String()
		}
		return ""
	}
	root, ext := field("root"), field("ext")
	if ext != "" && ext[0] != '.' {
		ext = "." + ext
	}
	dir := cmp.Or(field("dir"), root)
	if dir != root {
		dir += "/"
	}
	return m.VM.ToValue(dir + cmp.Or(field("base"), field("name")+ext))
}

func (m module) parse(call goja.FunctionCall) goja.Value {
	p, root := m.StringArgument("path", call.Argument(0)), ""
	if path.IsAbs(p) {
		root = "/"
	}
	before, base := split(p)
	ext, o := extname(base), m.VM.NewObject()
	if before == "/" && base == ".." {
		ext = "." // as Node has it, although extname gives none
	}
	m.Put(o, "root", m.VM.ToValue(root))
	m.Put(o, "dir", m.VM.ToValue(cmp.Or(strings.TrimSuffix(before, "/"), root)))
	m.Put(o, "base", m.VM.ToValue(base))
	m.Put(o, "ext", m.VM.ToValue(ext))
	m.Put(o, "name", m.VM.ToValue(strings.TrimSuffix(base, ext)))
	return o
}
