// Package events gives scripts Node's events module.
package events

import (
	"embed"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed *.js
var files embed.FS

// Most users of the class never need the module's functions compiled.
var parts = realm.Parts{
	"events capture check": realm.Embedded(files, "emitter.js", "events"),
	"unhandled warnOfLeak watch addAbortListener once on getEventListeners getMaxListeners listenerCount setMaxListeners": realm.Embedded(files, "statics.js", "events/statics"),
}

// Library is the events module. Its export "events" is the EventEmitter class.
var Library = realm.Library{Name: "events", Modules: []string{"events"}, Load: load}

func load(r *realm.Realm) *goja.Object { return r.EvaluateParts(parts, nil) }
