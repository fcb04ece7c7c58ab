package modules

import (
	"embed"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/resolve"
)

//go:embed lacking.js
var files embed.FS

var lackingSource = realm.Embedded(files, "lacking.js", "lacking")

// load gets a module ready to run. One that has no code is then finished.
func (f *File) load() {
	switch f.kind {
	case hosted:
		f.loadHosted()
	case inTree:
		f.loadFile()
	case lacking:
		f.namespace = f.standIn()
		f.finish(f.namespace)
	default:
		f.finish(f.BuiltinModule(f.name))
	}
}

func (f *File) finish(exports goja.Value) {
	f.setExports(exports)
	f.state = finished
}

// abandon ends the run, which the host has stopped or refused.
func (f *File) abandon() {
	f.End(realm.ErrInterrupted)
	panic(goja.Undefined()) // no script lives to catch it
}

func (f *File) standIn() *goja.Object {
	natives := map[string]realm.Native{"refuse": func(call goja.FunctionCall) goja.Value {
		panic(f.NewError("Error", "ERR_NOT_SUPPORTED", call.Argument(0).String()+" is not supported in the sandbox"))
	}}
	return f.Call(f.Evaluate(lackingSource, natives).Get("standIn"), goja.Undefined(), f.VM.ToValue("node:"+f.name)).(*goja.Object)
}

func (f *File) loadHosted() {
	reply := f.Loop.CallSync(wire.Call{Service: wire.Modules, Args: []byte(f.name)})
	if reply == nil {
		f.abandon()
	}
	source := string(reply.Body)
	unit := func() (*compile.Unit, error) { return compileOnce(f.name, source) }
	if string(reply.Result) == wire.HeldModule {
		source, unit = held[f.name].source, held[f.name].unit
		held[f.name].imported()
	}
	var err error
	if isJSON(f.name, source) {
		f.parseJSON(source)
	} else if f.unit, err = unit(); err == nil {
		f.state = compiled
	} else {
		thrown := f.NewError("SyntaxError", "", "Module '"+f.name+"' does not compile: "+err.Error())
		if syntax, ok := errors.AsType[*compile.SyntaxError](err); ok {
			f.SetHint(thrown, syntax.Hint)
		}
		panic(thrown)
	}
}

// isJSON goes by the name, but for data that the host has wrapped as a module.
func isJSON(name, source string) bool {
	source = strings.TrimSpace(source)
	return strings.HasSuffix(name, ".json") && !strings.HasPrefix(source, "export") && !strings.HasPrefix(source, "module.exports")
}

func (f *File) parseJSON(source string) {
	text := f.VM.ToValue(strings.TrimPrefix(source, "\uFEFF"))
	if thrown := f.VM.Try(func() { f.finish(f.Call(f.Intrinsic("JSON.parse"), goja.Undefined(), text)) }); thrown != nil {
		err := f.NewError("SyntaxError", "", f.shownName()+": "+thrown.Value().ToObject(f.VM).Get("message").String())
		if f.kind == inTree {
			registryOf(f.Realm).broken[err] = resolve.JSONFault(f.shownName(), source)
		}
		panic(err)
	}
}

// shownName is the file's name in stacks. It is never a module's of another kind.
func (f *File) shownName() string {
	if f.kind != inTree {
		return f.name
	}
	name := resolve.Shown(f.name)
	if !path.IsAbs(name) && (strings.HasPrefix(name, "node:") || slices.Contains(f.Job.Modules, name)) {
		return "./" + name
	}
	return name
}

func (f *File) loadFile() {
	g, name := registryOf(f.Realm), f.shownName()
	text := g.texts[f.name]
	switch ext := path.Ext(name); ext {
	case ".json":
		if f.own && !utf8.ValidString(text.source) { // which would become replacement characters
			err := f.NewError("SyntaxError", "", name+" is not valid UTF-8")
			g.broken[err] = wire.Position{File: name}
			panic(err)
		}
		f.parseJSON(text.source)
		return
	case ".node", ".wasm", ".jsx", ".tsx", ".css", ".html", ".txt", ".md", ".csv", ".yaml", ".yml", ".svg":
		err := f.NewError("TypeError", "ERR_UNKNOWN_FILE_EXTENSION", `Unknown file extension "`+ext+`" for `+name)
		f.SetHint(err, "Only JavaScript, TypeScript and JSON can be imported.")
		panic(err)
	}
	es, err := g.resolver.IsModule(f.name)
	f.throwIf(err, false)
	f.strictInterop, g.shown[name] = es, f.own
	options := compile.Options{Name: name, Language: compile.LanguageOf(name), Module: true, ES: es}
	switch {
	case f.own:
		if options.Language == compile.TypeScript {
			options.Dialect = f.dialect()
		}
		f.unit, err = f.compileOwn(text.source, options)
	case text.held:
		f.unit, err = held[wire.HeldFile(f.name)].unit()
	default:
		f.unit, err = compileOnce(name, text.source)
	}
	if err == nil && es && !f.unit.ES { // only its name or its package says so
		f.unit, err = compile.File(text.source, options)
	}
	f.throwIfBroken(name, err)
	f.state = compiled
}

// throwIfBroken throws if err says that the file which is shown as name does not compile.
func (f *File) throwIfBroken(name string, err error) {
	if syntax, ok := errors.AsType[*compile.SyntaxError](err); ok {
		thrown := f.NewError("SyntaxError", "", syntax.Message)
		f.SetHint(thrown, syntax.Hint)
		frame := realm.Frame{File: name, Line: syntax.Line, Column: syntax.Column}
		f.Define(thrown, "stack", f.VM.ToValue(realm.FormatStack("SyntaxError: "+syntax.Message, []realm.Frame{frame})))
		registryOf(f.Realm).broken[thrown] = wire.Position{File: name, Line: syntax.Line, Column: syntax.Column}
		panic(thrown)
	}
}
