package compile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// An evaluator is the repair.Generator of a realm whose runs have AllowEval.
type evaluator struct {
	*realm.Realm
	count    int             // of the texts so far
	declared map[string]bool // see declare
}

// Eval implements repair.Generator.
func (e *evaluator) Eval(source goja.String, direct, strict bool) goja.Value {
	g := &generated{strict: strict}
	g.add(source)
	if direct {
		return e.run(g)
	}
	return e.runGlobally(g)
}

// Function implements repair.Generator.
func (e *evaluator) Function(keyword string, args []goja.Value) *goja.Object {
	var parameters, body goja.StringBuilder
	for i, arg := range slices.Clone(args) { // a conversion may run script code
		part := &parameters
		if i == len(args)-1 {
			part = &body
		} else if i > 0 {
			part.WriteRune(',')
		}
		part.WriteString(e.Call(e.RunProgram(toText()), goja.Undefined(), arg).(goja.String))
	}
	g := &generated{code: "(" + keyword + " anonymous("}
	g.add(parameters.String())
	g.code += "\n) "
	g.brace = len(g.code)
	g.code += "{\n"
	g.add(body.String())
	g.code += "\n})"
	return e.runGlobally(g).(*goja.Object)
}

var (
	toText        = realm.Fragment("v => `${v}`")
	inGlobalScope = realm.Fragment("native => native()")
)

func (e *evaluator) runGlobally(g *generated) goja.Value {
	return e.Call(e.RunProgram(inGlobalScope()), goja.Undefined(), e.VM.ToValue(func(goja.FunctionCall) goja.Value { return e.run(g) }))
}

// run runs g in the scope of the present native function's caller.
func (e *evaluator) run(g *generated) goja.Value {
	e.count++
	g.name = "<eval-" + strconv.Itoa(e.count) + ">"
	unit, hidden, fault := g.compile(e.VM)
	if fault != nil {
		err := e.NewError("SyntaxError", "", fault.Message)
		e.SetHint(err, fmt.Sprintf("The fault is at line %d, column %d of the code that was made from a string.", fault.Line, fault.Column))
		panic(err)
	}
	program := unit.program
	e.AddScript(unit.Name, unit)
	unit.Detach(e.ScriptRemover(unit.Name))
	syntax.Names(hidden, e.declare)
	unit.needs.Meet(e.Realm)
	return peek.RunHere(e.VM, program)
}

// declare makes a hook, or a hidden variable, one of the global scope. Generated code has
// no function around it to take them as parameters. No script can spell their names, and
// they are not properties of the global object.
func (e *evaluator) declare(id *ast.Identifier) {
	name := id.Name.String()
	if e.declared[name] {
		return
	}
	value := repair.Hook(e.Realm, name[1:])
	if name == "%importDynamic" { // a direct eval finds the hook of its file first
		value = e.VM.ToValue(e.refuseImport)
	}
	variable := syntax.Name(name, outside)
	program, err := goja.CompileAST(&ast.Program{File: file.NewFile("", "", outside), Body: []ast.Statement{
		syntax.Declare(token.LET, outside, variable, nil),
		syntax.Statement(syntax.Arrow(outside, syntax.Assign(variable, syntax.Name("value", outside)), "value")),
	}}, true)
	if err != nil {
		panic(err)
	}
	set := e.RunProgram(program)
	if e.declared == nil {
		e.declared = map[string]bool{}
	}
	if e.declared[name] = true; value != nil {
		e.Call(set, goja.Undefined(), value)
	}
}

func (e *evaluator) refuseImport(goja.FunctionCall) goja.Value {
	err := e.NewError("TypeError", "", "import() is not supported in a function constructor or an indirect eval")
	e.SetHint(err, "Import the module outside, and pass it in.")
	promise, _, reject := e.NewPromise()
	reject(err)
	return promise
}
