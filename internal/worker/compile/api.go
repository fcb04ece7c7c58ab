// Package compile turns a file of JavaScript or TypeScript into a goja program. Scripts,
// modules and a Session's entries all take the same steps:
//
//	source.go    take off a byte order mark, a Markdown fence and a #! line
//	modules.go   read the import and export statements, and leave markers in their place
//	compile.go   parse with goja, or else
//	lower.go       put the text through esbuild first
//	tsconfig.go  with the options of a project
//	link.go      take the markers out, and show the tree to the validator
//	imports.go   turn imports and exports into calls of hooks
//	             (package repair then rewrites what goja would get wrong)
//	session.go   move a Session's declarations to its scope
//	emit.go      wrap the tree in a function, and compile it
//
// That function takes its hooks as parameters, which the file cannot name. Beside those
// of the repairs and of a Session, they are:
//
//	value(v)                   the value of a script's last statement, if that is an expression
//	end()                      control fell off a script's end, as opposed to a top-level return
//	export(...getters)         a getter for each of Unit.Exports that is the file's own
//	import(module)             runs a module; gives a promise if it has yet to finish
//	bind(module[, name])       gives a getter of an export or of the namespace, or throws
//	bindLater(module[, name])  likewise, but does nothing until the getter is called
//	importDynamic(module)      gives a promise of a namespace
//	importPhase(module)        gives a rejected promise, for import.source and import.defer
//	meta()                     gives import.meta
//
// With AllowEval, eval.go, generated.go and surroundings.go do the like for code that a
// script makes from a string.
//
// Both goja's parser and esbuild can be made to hang or to exhaust the stack,
// so this package belongs in the worker, under the run's limits.
package compile

import (
	"fmt"
	"path"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// ScriptName is the name that a script has in stacks.
const ScriptName = "script.js"

// A Language decides the few things that JavaScript and TypeScript read differently:
// a < b > (c), and whether an unused import runs. It refuses nothing.
type Language uint8

// The values of Language.
const (
	// Either is TypeScript if it has anything that JavaScript lacks.
	Either Language = iota
	JavaScript
	TypeScript
)

// LanguageOf goes by the extension of a file's name.
func LanguageOf(name string) Language {
	switch path.Ext(name) {
	case ".js", ".mjs", ".cjs":
		return JavaScript
	case ".ts", ".mts", ".cts":
		return TypeScript
	}
	return Either
}

// Options describes a file.
type Options struct {
	Name     string // in stacks
	Language Language
	// Module gives the file its own exports, require, module, __filename and __dirname.
	// It has no value, unless it is also the Entry of a project.
	Module, Entry bool
	// ES makes it strict, as an ES module is even without an import or an export.
	ES bool
	// Dialect is for a file of TypeScript.
	Dialect Dialect
	// Session, if not nil, makes the top-level declarations outlast the file.
	Session *Session
	// Inspect, if not nil, is called once, before the tree is rewritten. It
	// must not change or keep the tree. File may still fail afterwards.
	Inspect func(Tree)
}

// A Tree is a parsed file. TypeScript is already lowered, and import and
// export statements are gone from Body.
type Tree struct {
	// Body is the wrapper function, whose body is the file.
	Body *ast.FunctionLiteral
	// Imports lists static imports and re-exports, less those that TypeScript drops,
	// and then every import(). Calls of require are ordinary calls in Body.
	Imports []Import
	// Position gives a place in the caller's source, or 0, 0 for code that the
	// caller did not write.
	Position func(file.Idx) (line, column int)
	// Declared, if not nil, reports the variables that earlier scripts have left.
	Declared func(name string) bool
}

// An Import is a file's request for a module.
type Import struct {
	Name         string // "" for an import() of anything but a literal
	Dynamic      bool
	Optional     bool     // a Session keeps it for later scripts, if it exists
	Locals       []string // the variables that the statement declares
	Taken        []string // the export that each of Locals is, or "" for the namespace
	Line, Column int
}

// An Export is a name that a file offers.
type Export struct {
	// Getter is the export hook's argument that reads it, if Module is "".
	Getter int
	// Module is where it comes from, and Name its name there, unless it is the Whole namespace.
	Module, Name string
	Whole        bool
}

// A SyntaxError says why a file does not compile.
type SyntaxError struct {
	Message      string
	Hint         string // the next step, where it is known
	Line, Column int    // in the caller's source, from 1
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s (line %d, column %d)", e.Message, e.Line, e.Column)
}
