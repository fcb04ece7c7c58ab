// Package fs is node:fs and node:fs/promises. It touches no file: each function
// is a request to the host.
package fs

import (
	"cmp"
	"embed"
	"path"
	"slices"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed *.js
var sources embed.FS

var (
	source = realm.Embedded(sources, "fs.js", "fs")
	parts  = realm.Parts{
		"files":                  realm.Embedded(sources, "openfile.js", "fs/openfile"),
		"descriptors":            realm.Embedded(sources, "descriptors.js", "fs/descriptors"),
		"handles":                realm.Embedded(sources, "filehandle.js", "fs/filehandle"),
		"ReadStream WriteStream": realm.Embedded(sources, "streams.js", "fs/streams"),
		"globs":                  realm.Embedded(sources, "glob.js", "fs/glob"),
		"copies":                 realm.Embedded(sources, "cp.js", "fs/cp"),
	}
)

// Library is the modules fs and fs/promises. It also exports keepOpenFiles(early), to be
// called last in a run that has succeeded: it closes what the script left open for writing,
// and throws if that fails. early says that the run ended with work still pending.
var Library = realm.Library{Name: "fs", Modules: []string{"fs", "fs/promises"}, Load: load}

func load(r *realm.Realm) *goja.Object {
	run := 0
	r.OnRetire(func() { run++ })
	natives := map[string]realm.Native{
		"callSync": func(c goja.FunctionCall) goja.Value {
			q, call := newRequest(r, c.Argument(0))
			reply := r.Loop.CallSync(call)
			if reply == nil {
				r.End(realm.ErrInterrupted)
				return goja.Undefined()
			}
			return q.answer(reply, r.Site())
		},
		"call": func(c goja.FunctionCall) goja.Value {
			q, call := newRequest(r, c.Argument(0))
			site, done := r.Site(), c.Argument(1)
			r.Loop.Call(call, func(reply *wire.Reply) { r.Call(done, goja.Undefined(), q.answer(reply, site)) })
			return goja.Undefined()
		},
		"join": func(c goja.FunctionCall) goja.Value {
			return r.VM.ToValue(path.Join(c.Argument(0).String(), c.Argument(1).String()))
		},
		"run":      func(goja.FunctionCall) goja.Value { return r.VM.ToValue(run) },
		"chunk":    func(goja.FunctionCall) goja.Value { return r.VM.ToValue(wire.FileChunk(r.Job.DataSize)) },
		"dataSize": func(goja.FunctionCall) goja.Value { return r.VM.ToValue(r.Job.DataSize) },
		"module":   func(c goja.FunctionCall) goja.Value { return r.BuiltinModule(c.Argument(0).String()) },
		"immediately": func(c goja.FunctionCall) goja.Value {
			fn := c.Argument(0)
			r.Loop.Immediately(func() { r.Call(fn, goja.Undefined()) })
			return goja.Undefined()
		},
		"randomName": func(goja.FunctionCall) goja.Value {
			const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
			name := make([]byte, 6)
			r.Random(name)
			for i, b := range name {
				name[i] = letters[int(b)%len(letters)]
			}
			return r.VM.ToValue(string(name))
		},
	}
	return r.AddParts(r.Evaluate(source, natives), parts, natives)
}

// A request is what must be remembered of a call in order to read its reply.
type request struct {
	r *realm.Realm
	wire.FileRequest
	wantsText bool
}

// newRequest reads one of the request objects that fs.js makes.
func newRequest(r *realm.Realm, v goja.Value) (*request, wire.Call) {
	o := v.ToObject(r.VM)
	// Otherwise a script's Object.prototype.force would be an option of every call.
	_ = o.SetPrototype(nil)
	get := func(name string) goja.Value { return cmp.Or(o.Get(name), goja.Undefined()) }
	// What is too long to send is cut to a length that the host still refuses.
	str := func(name string) string {
		if !goja.IsString(get(name)) {
			return ""
		}
		s := get(name).String()
		return s[:min(len(s), wire.MaxPath+1)]
	}
	q := &request{r: r, wantsText: get("text").ToBoolean(), FileRequest: wire.FileRequest{
		Op: str("op"), Path: str("path"), Dest: str("dest"), Mode: int(get("mode").ToInteger()),
		Recursive: get("recursive").ToBoolean(), Force: get("force").ToBoolean(),
		Exclusive: get("exclusive").ToBoolean(), Flush: get("flush").ToBoolean(),
		Read: get("read").ToBoolean(), Write: get("write").ToBoolean(), Create: get("create").ToBoolean(),
		Truncate: get("truncate").ToBoolean(), Append: get("append").ToBoolean(), Whole: get("whole").ToBoolean(),
		Handle: int(get("handle").ToInteger()), Position: get("position").ToInteger(), Length: get("length").ToInteger(),
	}}
	var body []byte
	switch data := get("data").Export().(type) {
	case string:
		body, q.Size = bodyOf(data, r.Job.DataSize)
	case []byte:
		body, q.Size = bodyOf(data, r.Job.DataSize)
	}
	return q, wire.Call{Service: wire.Files, Args: wire.Marshal(&q.FileRequest), Body: body}
}

// bodyOf copies data, which the script may change before it is sent. Data over
// the limit is left out: its size is enough for the host to refuse it.
func bodyOf[T string | []byte](data T, limit int64) (body []byte, size int64) {
	if size = int64(len(data)); size <= limit {
		body = append(body, data...)
	}
	return body, size
}

// answer turns a reply into {error} or {result}.
func (q *request) answer(reply *wire.Reply, site []goja.StackFrame) goja.Value {
	r := q.r
	var result wire.FileResult
	if err := wire.Unmarshal(reply.Result, &result); err != nil && reply.Fault.Code == "" {
		panic(r.NewError("Error", "EIO", "the host's reply could not be read"))
	}
	answer := r.VM.CreateObject(nil)
	if reply.Fault.Code == "" {
		r.Put(answer, "result", q.value(&result, reply.Body))
		return answer
	}
	err := r.FaultError("Error", reply, site)
	r.Put(err, "errno", r.VM.ToValue(result.Errno))
	r.Put(err, "syscall", r.VM.ToValue(result.Syscall))
	if q.Handle == 0 {
		r.Put(err, "path", r.VM.ToValue(q.Path))
	}
	if q.Dest != "" {
		r.Put(err, "dest", r.VM.ToValue(q.Dest))
	}
	r.Put(answer, "error", err)
	return answer
}

func (q *request) value(result *wire.FileResult, body []byte) goja.Value {
	vm := q.r.VM
	o := vm.CreateObject(nil)
	put := func(name string, v any) { q.r.Put(o, name, vm.ToValue(v)) }
	switch q.Op {
	case "readFile", "read":
		if q.wantsText && utf8.Valid(body) {
			put("body", string(body))
		} else if len(body) == 0 {
			put("body", vm.NewArrayBuffer([]byte{}))
		} else { // each reply has a frame of its own
			put("body", vm.NewArrayBuffer(slices.Clip(body)))
		}
	case "readdir":
		paths, kinds := make([]any, len(result.Entries)), make([]any, len(result.Entries))
		for i, e := range result.Entries {
			paths[i], kinds[i] = e.Path, int(e.Kind)
		}
		put("paths", vm.NewArray(paths...))
		put("kinds", vm.NewArray(kinds...))
	case "open":
		put("handle", result.Handle)
	case "write":
		put("size", result.Size)
	case "stat", "lstat", "fstat":
		put("kind", int(result.Kind))
		put("perm", result.Perm)
		put("size", result.Size)
		put("modified", float64(result.Modified)/1000)
	default:
		put("path", result.Path)
	}
	return o
}
