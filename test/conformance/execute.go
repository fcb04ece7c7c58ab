package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox"
)

// An executor runs jobs in the child.
type executor struct {
	config    sandbox.Config
	sandbox   *sandbox.Sandbox
	harnesses map[string]*harness
}

// A harness is the files that a test includes. In the sandbox they are one module, which
// the worker compiles once.
type harness struct {
	name, module string
	defines      []string
	program      *goja.Program // for bare goja
}

func baseConfig() sandbox.Config {
	return sandbox.Config{
		Limits:    sandbox.Limits{Timeout: time.Hour, CPUPercent: 100, CodeSize: 16 << 20},
		Validator: sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { return nil }),
		Redaction: sandbox.Redaction{KeepCredentials: true},
	}
}

func newExecutor() *executor {
	config := baseConfig()
	config.Isolation = sandbox.InProcess{}
	return &executor{config, sandbox.New(config), map[string]*harness{}}
}

// An ending is what a test printed, and what it threw if anything.
type ending struct {
	output, name, message string
	threw                 bool
}

func (e *executor) run(j job) (failure string) {
	h, err := e.harness(j.Root, j.Test.harness())
	if err != nil {
		return err.Error()
	}
	run := e.sandboxed
	if j.Mode == bare {
		run = runBare
	}
	t, end := j.Test, run(j, h)
	switch {
	case t.Throws != "" && end.name == t.Throws:
		return ""
	case end.threw:
		return end.name + ": " + end.message
	case t.Throws != "":
		return "no " + t.Throws + " was thrown"
	case t.has("async") && strings.TrimSpace(end.output) != "Test262:AsyncTestComplete":
		return "not complete: " + end.output
	}
	return ""
}

var (
	declaration = regexp.MustCompile(`(?m)^(?:async )?(?:function\*?|var|let|const|class) ([\w$]+)`)
	relative    = regexp.MustCompile(`['"](\./[\w.-]+)['"]`)
)

func (e *executor) harness(root string, files []string) (*harness, error) {
	name := "harness/" + strings.Join(files, "+")
	if h := e.harnesses[name]; h != nil {
		return h, nil
	}
	var text string
	for i, file := range files {
		data, err := os.ReadFile(filepath.Join(root, "harness", file))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(files[:i], file) {
			text += string(data) + "\n"
		}
	}
	if len(files) > 0 {
		text += `Object.defineProperty(Test262Error.prototype, "name", {value: "Test262Error", writable: true});` + "\n"
	}
	h := &harness{name: fmt.Sprintf("harness%d.js", len(e.harnesses))}
	h.module = "function print(text) { console.log(text) }\n" +
		"var $262 = { detachArrayBuffer(b) { if (!b.detached) try { structuredClone(b, { transfer: [b] }) } catch {} } };\n" + text
	if slices.Contains(files, "asyncHelpers.js") && slices.Contains(files, "doneprintHandle.js") {
		h.module += "globalThis.$DONE = $DONE;\n"
	}
	for _, m := range declaration.FindAllStringSubmatch(h.module, -1) {
		h.defines = append(h.defines, m[1])
		h.module += fmt.Sprintf("if (typeof %s !== 'undefined') exports.%[1]s = %[1]s;\n", m[1])
	}
	var err error
	if h.program, err = goja.Compile(name, text, false); err != nil {
		h.program = nil // bare goja then fails the test
	}
	e.harnesses[name] = h
	return h, nil
}

// annotation sends a test through esbuild. It follows a raw test, whose start matters.
const annotation = "var viaEsbuild: unknown;"

// prelude gives the test's first line.
func prelude(j job, h *harness) (line string) {
	t := j.Test
	if j.Strict {
		line = `"use strict";`
	}
	if t.has("module") {
		line = "export {};"
	}
	if t.has("raw") {
		return line
	}
	if j.Mode == asEsbuild {
		line += annotation
	}
	for _, name := range h.defines {
		// Some tests have a print of their own.
		if strings.Contains(t.Source, name) && (name != "print" || strings.Contains(t.Source, "print(") || strings.Contains(t.Source, "= print;")) {
			line += fmt.Sprintf("var %s = require(%q).%[1]s;", name, h.name)
		}
	}
	if strings.Contains(t.Source, "Promise") || strings.Contains(t.Source, "async") || strings.Contains(t.Source, "import") {
		line += `process.on("unhandledRejection", () => {});`
	}
	return line
}

func (e *executor) sandboxed(j job, h *harness) ending {
	t, config := j.Test, e.config
	config.AllowEval = j.Eval
	self, source := "./"+path.Base(t.Path), t.Source
	if !strings.HasPrefix(source, "#!") {
		source = prelude(j, h) + source
		if j.Mode == asEsbuild && t.has("raw") {
			source += "\n" + annotation
		}
	}
	if t.Phase != "parse" {
		source += "\n;void 0" // or the last value would be awaited, called and encoded
	}
	config.Modules = map[string]string{h.name: h.module, self: source}
	addFixtures(config.Modules, filepath.Join(j.Root, "test", path.Dir(t.Path)), t.Source)
	if j.Mode == asModule || t.has("module") {
		source = fmt.Sprintf("import %q", self)
	}
	sb := e.sandbox.Derive(config)
	defer sb.Close()
	var end ending
	res, err := sb.Run(context.Background(), source)
	if res != nil {
		end.output = res.Stdout
	}
	if failure, ok := errors.AsType[*sandbox.Error](err); ok {
		end.threw, end.name, end.message = true, failure.Name, failure.Message
		if failure.Kind == sandbox.ErrSyntax {
			end.name = "SyntaxError"
		} else if failure.Kind != sandbox.ErrException {
			end.name = string(failure.Kind)
		}
	}
	return end
}

// addFixtures adds the files that source names, and those that they name.
func addFixtures(modules map[string]string, dir, source string) {
	for _, m := range relative.FindAllStringSubmatch(source, -1) {
		if _, ok := modules[m[1]]; ok {
			continue
		}
		if data, err := os.ReadFile(filepath.Join(dir, m[1])); err == nil { // some are meant to be missing
			modules[m[1]] = string(data)
			addFixtures(modules, dir, string(data))
		}
	}
}

func runBare(j job, h *harness) (end ending) {
	if j.Test.has("module") || h.program == nil {
		return ending{threw: true, message: "goja cannot compile a module, or this harness"}
	}
	defer func() {
		if cause := recover(); cause != nil {
			end = ending{threw: true, name: "panic", message: fmt.Sprint(cause)}
		}
	}()
	source := j.Test.Source
	if j.Strict {
		source = `"use strict";` + source
	}
	program, err := goja.Compile(j.Test.Path, source, false)
	if err != nil {
		return ending{threw: true, name: "SyntaxError", message: err.Error()}
	}
	vm := goja.New()
	vm.SetMaxCallStackSize(10_000)
	_ = vm.Set("print", func(text string) { end.output += text }) // a new runtime refuses neither
	_ = vm.Set("$262", map[string]func(goja.ArrayBuffer){"detachArrayBuffer": func(b goja.ArrayBuffer) { b.Detach() }})
	if _, err = vm.RunProgram(h.program); err == nil {
		_, err = vm.RunProgram(program)
	}
	if err != nil {
		end.threw = true
		end.name, end.message, _ = strings.Cut(err.Error(), ": ")
	}
	return end
}
