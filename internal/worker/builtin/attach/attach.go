// Package attach is the global attach, by which a script gives its caller a file.
package attach

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

// Library is attach.
var Library = realm.Library{
	Name: "attach", Globals: []string{"attach"},
	Load: func(r *realm.Realm) *goja.Object {
		exports := r.VM.CreateObject(nil)
		r.Put(exports, "attach", r.Function("attach", 1, func(call goja.FunctionCall) goja.Value {
			attach(r, call.Argument(0), call.Argument(1))
			return goja.Undefined()
		}))
		return exports
	},
}

func attach(r *realm.Realm, data, options goja.Value) {
	name, mimeType := option(r, options, "name"), option(r, options, "mimeType")
	usual := wire.UnknownMimeType
	if isBlob(r, data) {
		name, mimeType = cmp.Or(name, option(r, data, "name")), cmp.Or(mimeType, option(r, data, "type"))
		data = r.Call(r.Library("blob").Get("blobBytes"), goja.Undefined(), data)
	}
	bytes, ok := r.Bytes(data) // no script code may run from here on, since these are live
	if goja.IsString(data) {
		bytes, usual = []byte(data.String()), "text/plain"
	} else if !ok {
		panic(r.InvalidType("data", "of type string or an instance of Blob, ArrayBuffer, Buffer, TypedArray, or DataView", data))
	}
	m := &wire.Attachment{Name: cmp.Or(name, "attachment-"+strconv.Itoa(r.Attached.Len()+1)), MimeType: wire.MimeType(cmp.Or(mimeType, usual)), Data: bytes}
	switch {
	case !wire.IsAttachmentName(m.Name):
		panic(r.InvalidValue("options.name", `must be a file name of at most 255 bytes, with no "/", "\", ":", control character or leading "."`, r.VM.ToValue(name)))
	case m.MimeType == "":
		panic(r.InvalidValue("options.mimeType", `must be a MIME type of at most 255 bytes, such as "image/png"`, r.VM.ToValue(mimeType)))
	case !r.Attached.Add(m, r.Job.DataSize):
		err := r.NewError("RangeError", "ERR_ATTACHMENT_LIMIT", fmt.Sprintf("cannot attach %s (%s): a run may attach %d files, of %s in all",
			m.Name, plaintext.Size(int64(len(bytes))), wire.MaxAttachments, plaintext.Size(r.Job.DataSize)))
		r.SetHint(err, "Attach less. The total size is that of Limits.DataSize.")
		panic(err)
	}
	r.Send(m)
}

func isBlob(r *realm.Realm, v goja.Value) bool {
	_, isObject := v.(*goja.Object)
	return isObject && r.Loaded("blob") && r.Call(r.Library("blob").Get("isBlob"), goja.Undefined(), v).ToBoolean()
}

// option returns a string property of options, or "" if either is missing.
func option(r *realm.Realm, options goja.Value, name string) string {
	if goja.IsUndefined(options) || goja.IsNull(options) {
		return ""
	}
	o, ok := options.(*goja.Object)
	if !ok {
		panic(r.InvalidType("options", "of type object", options))
	}
	v := o.Get(name)
	if v == nil || goja.IsUndefined(v) || goja.IsNull(v) {
		return ""
	} else if !goja.IsString(v) {
		panic(r.InvalidType("options."+name, "of type string", v))
	}
	return v.String()
}
