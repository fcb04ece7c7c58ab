package realm

import (
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"
)

// WithCommon adds to a Source's own natives those that many need:
//
//	error(class, code, message), invalidType(name, expected, value)
//	nextTick(fn, ...args), warn(text), setStack(error)
func (r *Realm) WithCommon(own map[string]Native) map[string]Native {
	natives := map[string]Native{
		"error": func(call goja.FunctionCall) goja.Value {
			return r.NewError(call.Argument(0).String(), call.Argument(1).String(), call.Argument(2).String())
		},
		"invalidType": func(call goja.FunctionCall) goja.Value {
			name := call.Argument(0).String()
			err := r.InvalidType(name, call.Argument(1).String(), call.Argument(2))
			if !strings.Contains(name, ".") {
				return err
			}
			return r.NewError("TypeError", "ERR_INVALID_ARG_TYPE", strings.Replace(err.Get("message").String(), "argument", "property", 1))
		},
		"nextTick": func(call goja.FunctionCall) goja.Value {
			fn, args := r.Callback(call.Argument(0)), slices.Clone(call.Arguments[1:])
			r.NextTick(func() { r.Call(fn, goja.Undefined(), args...) })
			return goja.Undefined()
		},
		"warn": func(call goja.FunctionCall) goja.Value {
			r.Print(true, call.Argument(0).String()+"\n")
			return goja.Undefined()
		},
		"setStack": func(call goja.FunctionCall) goja.Value {
			r.SetStack(call.Argument(0).ToObject(r.VM), r.Site())
			return goja.Undefined()
		},
	}
	maps.Copy(natives, own)
	return natives
}

// Lazy returns a native that gives the exports of s, evaluated on its first call.
func (r *Realm) Lazy(s *Source, natives map[string]Native) Native {
	var exports *goja.Object
	return func(goja.FunctionCall) goja.Value {
		if exports == nil {
			exports = r.Evaluate(s, natives)
		}
		return exports
	}
}

// Parts are the sources of one library, by the names that they export, with spaces between.
type Parts map[string]*Source

// EvaluateParts returns the exports of all the parts. Each is evaluated when one of its own is first read.
func (r *Realm) EvaluateParts(parts Parts, natives map[string]Native) *goja.Object {
	exports := r.VM.CreateObject(nil)
	for names, source := range parts {
		for name := range strings.FieldsSeq(names) {
			get := r.Function(name, 0, func(goja.FunctionCall) goja.Value {
				made := r.Evaluate(source, natives)
				for _, key := range made.Keys() {
					r.Put(exports, key, made.Get(key))
				}
				return made.Get(name)
			})
			_ = exports.DefineAccessorProperty(name, get, nil, goja.FLAG_TRUE, goja.FLAG_TRUE) // exports is new
		}
	}
	return exports
}
