// Package events gives scripts Node's events module.
package events

import (
	_ "embed" // for the JavaScript sources

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

var (
	//go:embed emitter.js
	emitterText string
	//go:embed statics.js
	staticsText string

	emitterSource = realm.Source{Name: "events", Text: emitterText}
	staticsSource = realm.Source{Name: "events/statics", Text: staticsText}
)

// Library is the events module. Its export "events" is the EventEmitter class.
var Library = realm.Library{Name: "events", Modules: []string{"events"}, Load: load}

func load(r *realm.Realm) *goja.Object {
	natives := r.WithCommon(nil)
	// Most users of the class never need the module's functions compiled.
	natives["statics"] = r.Lazy(&staticsSource, natives)
	return r.Evaluate(&emitterSource, natives)
}
