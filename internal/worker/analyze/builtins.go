package analyze

// builtinClass reports whether a global is a constructor with a prototype.
func builtinClass(name string) bool {
	switch name {
	case "Object", "Array", "String", "Number", "Boolean", "Symbol", "BigInt", "Date", "RegExp",
		"Promise", "Iterator", "Map", "Set", "WeakMap", "WeakSet", "WeakRef", "FinalizationRegistry",
		"Error", "AggregateError", "EvalError", "RangeError", "ReferenceError", "SuppressedError",
		"SyntaxError", "TypeError", "URIError", "DisposableStack", "AsyncDisposableStack",
		"ArrayBuffer", "SharedArrayBuffer", "DataView", "Int8Array", "Int16Array", "Int32Array",
		"Uint8Array", "Uint8ClampedArray", "Uint16Array", "Uint32Array", "Float16Array",
		"Float32Array", "Float64Array", "BigInt64Array", "BigUint64Array",
		"Buffer", "URL", "URLSearchParams", "TextEncoder", "TextDecoder", "AbortController",
		"AbortSignal", "Event", "EventTarget", "DOMException", "Headers", "Request", "Response",
		"Blob", "FormData", "ReadableStream", "WritableStream", "TransformStream":
		return true
	}
	return false
}

// builtinFunction reports whether a global is a function but not a class.
func builtinFunction(name string) bool {
	switch name {
	case "eval", "require", "fetch", "Proxy", "parseInt", "parseFloat", "isNaN", "isFinite",
		"encodeURI", "encodeURIComponent", "decodeURI", "decodeURIComponent", "escape", "unescape",
		"atob", "btoa", "structuredClone", "queueMicrotask", "setTimeout", "setInterval",
		"setImmediate", "clearTimeout", "clearInterval", "clearImmediate":
		return true
	}
	return false
}

// builtinNamespace reports whether a global is an object that holds functions.
func builtinNamespace(name string) bool {
	switch name {
	case "Math", "JSON", "Reflect", "console", "process", "performance":
		return true
	}
	return false
}

// writesFirstArgument reports whether a built-in changes the object it is given.
func writesFirstArgument(f value) bool {
	if f.kind != method || f.owner != "Object" && f.owner != "Reflect" {
		return false
	}
	switch f.name {
	case "assign", "defineProperty", "defineProperties", "setPrototypeOf", "set", "deleteProperty":
		return true
	}
	return false
}

// plainMethod reports whether a method of this name, on a built-in string,
// array or collection, is one that no loop relies on to throw.
func plainMethod(name string) bool {
	switch name {
	case "push", "pop", "shift", "unshift", "fill", "concat", "slice", "join", "repeat", "add", "set":
		return true
	}
	return false
}

// plainFunction reports whether f is a built-in that no loop relies on to throw.
func plainFunction(f value) bool {
	switch f.kind {
	case method:
		return f.owner == "console" || f.owner == "Math" || f.name == "now"
	case global:
		switch f.name {
		case "Array", "Object", "String", "Number", "Date", "Map", "Set", "Error",
			"setTimeout", "setInterval", "setImmediate", "queueMicrotask":
			return true
		}
	}
	return false
}
