// Package compile turns a script's source, JavaScript or TypeScript, into a goja program.
//
// Running the program gives a function, async if the script awaits. The engine
// calls it with one argument, an object of hooks that the script cannot name:
//
//	value(v)               the value of the last statement, if that is an expression
//	exportDefault(v)       the default export
//	end()                  control fell off the end, as opposed to a top-level return
//	import(name, ...names) gives a module's namespace; throws if it lacks one of names
//	importDynamic(name)    gives a promise of a module's namespace
//	meta()                 gives import.meta
//	error(v)               gives v back; sees each caught value, and the object of
//	                       each read of .stack or .message
//	throw(v)               gives v back; sees each thrown value that is not made by new
//	power(a, b)            gives a ** b
//	spread(o, last, ...)   builds an object literal; see bridgeSpread
//	sticky(v)              gives v back; sees each new pattern that may be sticky
//	text(v)                gives v back; sees the text of each exec and matchAll
//	unreadable(v, name)    throws, for a read of a property of null or undefined
//
// Both goja's parser and esbuild can be made to hang or to exhaust the stack,
// so this package belongs in the worker, under the run's limits.
package compile

import (
	"fmt"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
)

// FileName is the name under which goja reports positions in a script.
const FileName = "script.js"

// Options adjusts a compilation.
type Options struct {
	// Inspect, if not nil, is called once, before the tree is rewritten. It
	// must not change or keep the tree. Script may still fail afterwards.
	Inspect func(Tree)
	// Session, if not nil, makes the top-level declarations outlast the script.
	Session *Session
}

// A Tree is a parsed script. TypeScript is already lowered, and import and
// export statements are gone from Body.
type Tree struct {
	// Body is the wrapper function, whose body is the script.
	Body *ast.FunctionLiteral
	// Imports lists static imports and re-exports, less those of types only,
	// and then every import(). Calls of require are ordinary calls in Body.
	Imports []Import
	// Position gives a place in the caller's source, or 0, 0 for code that the
	// caller did not write.
	Position func(file.Idx) (line, column int)
	// Declared, if not nil, reports the variables that earlier scripts have left.
	Declared func(name string) bool
}

// An Import is a script's request for a module.
type Import struct {
	Name         string // "" for an import() of anything but a literal
	Dynamic      bool
	Optional     bool     // only types mention it, so it is loaded only if it exists
	Locals       []string // the variables that the statement declares
	Line, Column int
}

// A Unit is a compiled script. It is safe for concurrent use.
type Unit struct {
	Program *goja.Program
	// Module reports that the script uses import, export or top-level await.
	Module bool
	// CallValue reports that the script is only a function expression.
	CallValue bool
	// Awaits reports that Program gives an async function.
	Awaits bool
	Needs  Needs

	file     *file.File // which each function of Program refers to
	source   *source
	compiled text
	lines    func() *lineIndex // of compiled

	indexOnce sync.Once
	subjects  subjects
}

// Position converts a position that goja reports in FileName to one in the
// caller's source: from 1, with columns in UTF-16 units. It gives 0, 0 for code
// that the caller did not write.
func (u *Unit) Position(line, column int) (int, int) {
	offset := u.lines().atByte(line-1, column-1)
	if offset == nowhere {
		return 0, 0
	}
	return u.source.position(u.compiled, offset)
}

// A SyntaxError says why a script does not compile.
type SyntaxError struct {
	Message      string
	Hint         string // the next step, where it is known
	Line, Column int    // in the caller's source, from 1
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%s (line %d, column %d)", e.Message, e.Line, e.Column)
}
