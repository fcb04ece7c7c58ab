// Package stream is Node's streams and readline.
package stream

import (
	"embed"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed *.js
var files embed.FS

func part(name string) *realm.Source { return realm.Embedded(files, name+".js", "stream/"+name) }

// Libraries are the package's modules. A built-in that needs one class reads it from
// the library "stream" by its name, such as "Writable", and so compiles no other.
var Libraries = []realm.Library{{
	Name:    "stream",
	Modules: []string{"stream", "stream/promises", "stream/consumers", "readline", "readline/promises"},
	Load:    load,
}}

func load(r *realm.Realm) *goja.Object {
	return r.EvaluateParts(parts, map[string]realm.Native{
		"splitter": func(goja.FunctionCall) goja.Value { return newSplitter(r) },
		"ready":    readyItem(r),
	})
}

var parts = realm.Parts{
	"stream stream/promises":      part("module"),
	"Stream base":                 part("base"),
	"Readable":                    part("readable"),
	"pipe unpipe pipeLegacy wrap": part("pipe"),
	"Writable":                    part("writable"),
	"Duplex Transform PassThrough duplexPair": part("duplex"),
	"is":                              part("status"),
	"finished addAbortSignal destroy": part("finished"),
	"iterate from asyncIterators":     part("iterate"),
	"runPipeline badReturn":           part("pipeline"),
	"stream/consumers":                part("consumers"),
	"operators":                       part("operators"),
	"compose toDuplex":                part("compose"),
	"web":                             part("web"),
	"readline readline/promises":      part("readline"),
}
