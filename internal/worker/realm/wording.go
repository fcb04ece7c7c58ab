package realm

import (
	"strings"

	"github.com/dop251/goja"
)

// wordings pairs the engine's commonest messages with Node's. A * stands for
// the same text in both.
var wordings = []struct{ engine, node string }{
	{"Cannot read property '*' of undefined", "Cannot read properties of undefined (reading '*')"},
	{"Object has no member '*'", "* is not a function"},
}

// rewordError gives err Node's message if it has one of the engine's, and
// returns the header of its stack, changed likewise.
func (r *Realm) rewordError(err *goja.Object, header string) string {
	message, ok := strings.CutPrefix(header, "TypeError: ")
	if !ok {
		return header
	}
	for _, w := range wordings {
		prefix, suffix, _ := strings.Cut(w.engine, "*")
		rest, ok := strings.CutPrefix(message, prefix)
		if subject, ends := strings.CutSuffix(rest, suffix); ok && ends {
			message = strings.Replace(w.node, "*", subject, 1)
			_ = err.Set("message", message)
			return "TypeError: " + message
		}
	}
	return header
}
