package analyze

import (
	"strings"

	"github.com/sandbox/sandbox/internal/wire"
)

// A problem is one thing that a rule reports: an index into problems.
type problem uint8

const (
	evalUsed problem = iota
	constructorUsed
	constructorPassed
	protoUsed
	protoInLiteral
	builtinPrototypeWritten
	constructorPrototypeWritten
	legacyAccessorUsed
	importCalled
	requireComputed
	moduleMissing
	optionalModuleMissing
	tooManyImports
	bindingUsed
	networkUsed
	loopEndless
	loopEndsByException
)

// ruleCount is the number of distinct rule ids in problems.
const ruleCount = 10

// problems holds all that the rules say. A message's %s is the name concerned.
var problems = [...]struct {
	rule     string
	severity wire.Severity
	message  string
	hint     string
}{
	evalUsed: {wire.RuleEval, wire.Error,
		"eval makes code from a string, which is not allowed",
		"Write the code out directly, or use JSON.parse to read data."},
	constructorUsed: {wire.RuleFunctionConstructor, wire.Error,
		"a function constructor makes code from a string, which is not allowed",
		"Write a function or an arrow function instead. The global object is globalThis."},
	constructorPassed: {wire.RuleFunctionConstructor, wire.Warning,
		"a function constructor is passed on as a value, and throws if it is called",
		`To recognise a function, use typeof value === "function".`},
	protoUsed: {wire.RuleProto, wire.Error,
		"__proto__ is not allowed",
		"Use Object.getPrototypeOf to read a prototype, and Object.create or a class to choose one."},
	protoInLiteral: {wire.RuleProto, wire.Warning,
		"__proto__ in an object literal sets the object's prototype, not a property",
		"Use Object.create to choose a prototype, or a Map to hold any key."},
	builtinPrototypeWritten: {wire.RulePrototypeWrite, wire.Error,
		"changing a built-in prototype is not allowed",
		"Write a plain function that takes the value as an argument, or extend the class."},
	constructorPrototypeWritten: {wire.RulePrototypeWrite, wire.Error,
		"writing through constructor.prototype is not allowed",
		"Name your own class instead, as in Foo.prototype.bar = value."},
	legacyAccessorUsed: {wire.RuleLegacyAccessor, wire.Error,
		"%s is not allowed",
		"Use get and set, Object.defineProperty or Object.getOwnPropertyDescriptor."},
	importCalled: {wire.RuleDynamicImport, wire.Error,
		"import() of a computed name is not allowed",
		`Give import() a string literal, or use a static import.`},
	requireComputed: {wire.RuleDynamicImport, wire.Warning,
		"the name given to require is computed, so it cannot be checked",
		"Give require a string literal."},
	moduleMissing: {wire.RuleUnavailableModule, wire.Error,
		`module "%s" is not available`,
		""}, // see moduleHint
	optionalModuleMissing: {wire.RuleUnavailableModule, wire.Warning,
		`module "%s" is not available, so this require always throws`,
		""},
	tooManyImports: {wire.RuleUnavailableModule, wire.Error,
		"the script imports more than %s different modules",
		"Import fewer modules."},
	bindingUsed: {wire.RuleProcessBinding, wire.Error,
		"process.%s reaches into native code, which is not allowed",
		"Import a built-in module instead, or call one of the tools."},
	networkUsed: {wire.RuleNetworkAPI, wire.Error,
		"%s is not available",
		"Use fetch, which reaches the hosts that the sandbox allows."},
	loopEndless: {wire.RuleEndlessLoop, wire.Error,
		"this loop has no way out",
		"Give the loop a condition that becomes false, or add a break or a return."},
	loopEndsByException: {wire.RuleEndlessLoop, wire.Warning,
		"this loop ends only if something in it throws or exits",
		"Give the loop a condition that becomes false, or add a break or a return."},
}

// describe words a problem. The caller fills in the position.
func describe(p problem, name string) wire.Finding {
	text := problems[p]
	f := wire.Finding{
		Rule:     text.rule,
		Severity: text.severity,
		Message:  strings.Replace(text.message, "%s", printable(name), 1),
		Hint:     text.hint,
	}
	if p == moduleMissing || p == optionalModuleMissing {
		f.Hint = moduleHint(name)
	}
	return f
}

// moduleHint says what to use in place of a module that is not available.
func moduleHint(name string) string {
	if strings.Contains(name, "://") || strings.HasPrefix(name, "data:") {
		return "Code cannot be loaded from a URL. Put it in the script, or have the host add it to Config.Modules."
	}
	if strings.HasPrefix(name, ".") || strings.HasPrefix(name, "/") {
		return "A script cannot import files. Put the code in the script, or have the host run it as a Project."
	}
	family, _, _ := strings.Cut(strings.TrimPrefix(name, "node:"), "/")
	switch family {
	case "child_process", "cluster":
		return "A script cannot start programs. Do the work in JavaScript, or call one of the tools."
	case "http", "https", "http2", "net", "tls", "dgram", "dns", "axios", "node-fetch", "got", "undici", "request", "ws":
		return "Use the global fetch, which reaches the hosts that the sandbox allows."
	case "worker_threads":
		return "A script has one thread. Use promises to overlap work that waits."
	case "vm", "repl":
		return "Code cannot be made from data. Write it out directly."
	}
	return "Packages cannot be installed. Use a built-in module, write the code in the script, or have the host add it to Config.Packages."
}
