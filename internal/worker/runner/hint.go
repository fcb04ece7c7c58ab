package runner

import (
	"regexp"
	"strings"

	"github.com/sandbox/sandbox/internal/wire"
)

// hintForHyphen explains tools.a.get-sum(), which is a subtraction. It goes by the line
// that failed, since the error depends on what else the script has named sum.
func hintForHyphen(source string, line int) string {
	for text := range strings.Lines(source) {
		if line--; line != 0 || !strings.Contains(text, "tools.") {
			continue
		}
		call := regexp.MustCompile(`(?:^|[^\w$."'/])(tools\.[\w$.]+-[\w$.-]+)\(`).FindStringSubmatch(text)
		if call != nil && len(call[1]) <= wire.MaxToolName {
			return "JavaScript reads the hyphen in " + call[1] + " as a minus. Write " + wire.ToolAlias(call[1]) + "(…)."
		}
	}
	return ""
}

// hintFor gives the next step for the errors that the engine itself raises.
func hintFor(name, message string) string {
	missing, undefined := strings.CutSuffix(message, " is not defined")
	switch {
	case name == "ReferenceError" && undefined:
		return hintForGlobal(missing)
	case strings.HasPrefix(message, "Converting circular structure"):
		return "Values cross as JSON, which cannot hold a cycle. Copy out the fields that you need."
	case strings.HasPrefix(message, "Cannot read properties of"):
		return "The value is undefined or null. Check it before reading from it, or use optional chaining (a?.b)."
	case strings.Contains(message, "serialize a BigInt"):
		return "Convert the BigInt with String or Number, or return it: a script's value may hold BigInts."
	}
	return ""
}

func hintForGlobal(name string) string {
	switch name {
	case "window", "document", "localStorage", "sessionStorage", "navigator", "location", "DOMParser":
		return "This is not a browser: there is no page. Use globalThis for globals."
	case "alert", "print":
		return "Use console.log."
	case "prompt":
		return "A script cannot ask questions. Its data is in the global `input`."
	case "XMLHttpRequest", "WebSocket", "EventSource", "axios":
		return "The only network API is fetch."
	case "Deno", "Bun":
		return "Use Node's APIs, such as node:fs and fetch."
	case "Worker", "SharedArrayBuffer", "Atomics", "WebAssembly":
		return name + " is not supported: a script is one thread of JavaScript."
	case "Temporal":
		return "Temporal is not supported. Use Date and Intl.DateTimeFormat."
	case "FileReader":
		return "FileReader is not supported. Use blob.text() or blob.arrayBuffer()."
	case "BroadcastChannel":
		return name + " is not supported: a script is one thread of JavaScript."
	case "URLPattern":
		return "URLPattern is not supported. Use URL and a regular expression."
	case "True", "False", "None":
		return "This is JavaScript: write true, false and null."
	case "fs", "path", "util", "assert", "readline", "zlib", "stream":
		return "Import it first: import " + name + ` from "node:` + name + `".`
	}
	return ""
}
