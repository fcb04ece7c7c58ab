package engine

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/builtin/language"
	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// hooks returns the object that compiled code reports to; see package compile.
// It also readies the realm for what the script mentions.
func (s *run) hooks() *goja.Object {
	s.AddSubjects(s.file, s.unit.Subject)
	if s.unit.ReadsLastMatch() {
		s.Call(language.RegExps(s.Realm).Get("track"), goja.Undefined())
	}
	return s.VM.NewDynamicObject(&hooks{run: s, made: map[string]goja.Value{}})
}

// hooks makes each function when it is first called for: most scripts use two.
type hooks struct {
	*run
	made map[string]goja.Value
}

func (h *hooks) Get(name string) goja.Value {
	fn := h.made[name]
	if fn == nil {
		if native := h.hook(name); native != nil {
			fn = h.VM.ToValue(native)
			h.made[name] = fn
		}
	}
	return fn
}

func (h *hooks) Has(name string) bool      { return h.hook(name) != nil }
func (*hooks) Set(string, goja.Value) bool { return false }
func (*hooks) Delete(string) bool          { return false }
func (*hooks) Keys() []string              { return nil }

func (s *run) hook(name string) realm.Native {
	// observe makes a hook that looks at its argument and hands it back.
	observe := func(fn func(goja.Value)) realm.Native {
		return func(call goja.FunctionCall) goja.Value {
			fn(call.Argument(0))
			return call.Argument(0)
		}
	}
	switch name {
	case "value":
		return observe(func(v goja.Value) { s.last = v })
	case "exportDefault":
		return observe(func(v goja.Value) { s.exported = v })
	case "end":
		return observe(func(goja.Value) { s.reachedEnd = true })
	case "error":
		return observe(s.NormalizeError)
	case "throw":
		return observe(func(v goja.Value) {
			if o, ok := v.(*goja.Object); !ok || o.ClassName() != "Error" {
				present := s
				if s.session != nil {
					present = s.session.current
				}
				present.thrown, present.thrownStack = v, s.Site()
			}
		})
	case "power":
		return s.power
	case "spread":
		return language.Spread(s.Realm)
	case "text":
		if s.session != nil {
			return s.session.searchable
		}
		return language.Searchable(s.VM)
	case "sticky":
		return func(call goja.FunctionCall) goja.Value {
			return s.Call(language.RegExps(s.Realm).Get("sticky"), goja.Undefined(), call.Argument(0))
		}
	case "unreadable":
		return func(call goja.FunctionCall) goja.Value {
			panic(s.NewError("TypeError", "", "Cannot read properties of "+call.Argument(0).String()+" (reading '"+call.Argument(1).String()+"')"))
		}
	case "import":
		return s.importStatic
	case "importDynamic":
		return s.importDynamic
	case "meta":
		meta := s.VM.CreateObject(nil)
		s.Put(meta, "url", s.VM.ToValue("file:///"+compile.FileName))
		s.Put(meta, "main", s.VM.ToValue(true))
		return func(goja.FunctionCall) goja.Value { return meta }
	}
	if s.session != nil {
		return s.sessionHook(name)
	}
	return nil
}

// enginePower gives the engine's own operator, for BigInts and conversions.
var enginePower = realm.Fragment("(a, b) => a ** b")

func (s *run) power(call goja.FunctionCall) goja.Value {
	a, b := call.Argument(0), call.Argument(1)
	if goja.IsNumber(a) && goja.IsNumber(b) {
		return s.VM.ToValue(language.Pow(a.ToFloat(), b.ToFloat()))
	}
	return s.Call(s.RunProgram(enginePower(), realm.Needs{}), goja.Undefined(), a, b)
}

func (s *run) importStatic(call goja.FunctionCall) goja.Value {
	return s.Call(s.Library("modules").Get("import"), goja.Undefined(), call.Arguments...)
}

func (s *run) importDynamic(call goja.FunctionCall) goja.Value {
	promise, resolve, reject := s.NewPromise()
	call.Arguments = call.Arguments[:min(1, len(call.Arguments))]
	if thrown := s.VM.Try(func() { resolve(s.importStatic(call)) }); thrown != nil {
		reject(thrown.Value())
	}
	return promise
}
