// Package messaging gives scripts MessageChannel. Both ports are in the script's one thread.
package messaging

import (
	_ "embed" // for the JavaScript source

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

//go:embed messaging.js
var text string

var source = realm.Source{Name: "messaging", Text: text}

// Library is MessageChannel, MessagePort and MessageEvent.
var Library = realm.Library{
	Name:    "messaging",
	Globals: []string{"MessageChannel", "MessagePort", "MessageEvent"},
	Load:    func(r *realm.Realm) *goja.Object { return r.Evaluate(&source, nil) },
}
