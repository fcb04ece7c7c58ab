package repair

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// temporary is a hidden variable that holds a value for the moment between testing and using it.
const temporary = "t"

// Needs is what a realm must make before rewritten code runs. It makes the rest on first use.
type Needs struct {
	globals  []string
	kinds    functionKind
	compares mendedComparisons

	// Evals is set if the file has a direct eval.
	Evals bool
	// Refusal is set if the file must not run at all.
	Refusal *Refusal
}

// Meet makes what is needed.
func (n Needs) Meet(r *realm.Realm) {
	r.Own(n.globals...)
	if n.kinds != 0 {
		mendKinds(r, n.kinds)
	}
	if n.compares != (mendedComparisons{}) {
		n.compares.mend(r)
	}
}

// A pass is one walk over a file, in which each repair gets the nodes that concern it.
type pass struct {
	*syntax.Hidden
	needs Needs

	generated bool         // the code is made from a string
	scopes    []peek.Scope // around such code

	frame        *frame
	methods      int                     // of classes, around the present node
	loops        int                     // around the present node
	assignments  []*ast.AssignExpression // around the present node
	receiver     *ast.RegExpLiteral      // see noteReceiver
	untouched    map[ast.Expression]bool
	lastSuper    file.Idx
	orphans      map[ast.Node]bool   // see adopt.go
	lastAssigned map[string]file.Idx // where each name was last assigned to
}

// Rewrite applies the repairs to the body of the function around a file. What the new
// code refers to is added to hidden.
func Rewrite(wrapper *ast.FunctionLiteral, strict bool, hidden *syntax.Hidden) Needs {
	p := newPass(wrapper, strict, hidden)
	p.rewrite(wrapper, syntax.Parameters(0, "exports", "require", "module"))
	return p.needs
}

func newPass(wrapper *ast.FunctionLiteral, strict bool, hidden *syntax.Hidden) *pass {
	return &pass{
		Hidden: hidden, frame: &frame{strict: strict || syntax.IsStrict(wrapper.Body)},
		orphans: map[ast.Node]bool{}, lastAssigned: map[string]file.Idx{},
	}
}

func (p *pass) rewrite(wrapper *ast.FunctionLiteral, parameters *ast.ParameterList) {
	syntax.Rewrite(wrapper.Body, p.enter, p.leave)
	p.finish(parameters, wrapper.Body, &wrapper.DeclarationList)
	slices.Sort(p.needs.globals)
	p.needs.globals = slices.Clone(slices.Compact(p.needs.globals))
}

func (p *pass) enter(n ast.Node) bool {
	p.noteGlobals(n)
	p.enterFrame(n)
	if isLoop(n) {
		p.loops++
	}
	switch n := n.(type) {
	case *ast.CallExpression:
		p.noteReceiver(n)
	case *ast.MethodDefinition:
		p.methods++
	case *ast.AssignExpression:
		p.assignments = append(p.assignments, n)
	case *ast.UnaryExpression:
		evaluateDeleted(n)
	case *ast.SuperExpression:
		p.lastSuper = n.Idx
	case *ast.FunctionLiteral:
		p.noteKind(n.Async, n.Generator)
	case *ast.ArrowFunctionLiteral:
		p.noteKind(n.Async, false)
	case *ast.DotExpression:
		p.needs.compares.note(string(n.Identifier.Name))
	case *ast.PropertyShort:
		p.needs.compares.note(string(n.Name.Name))
	case *ast.BracketExpression:
		p.needs.compares.note(syntax.Text(n.Member))
	}
	p.routeErrors(n)
	return true
}

func (p *pass) leave(n ast.Node, place *ast.Expression) {
	p.lowerAsyncGenerator(n, place)
	p.leaveFrame(n, place != nil)
	p.replace(n, place)
	p.adoptOrphans(n, place)
	if field, ok := n.(*ast.FieldDefinition); ok { // once its value has been given a name
		p.allowSuper(field)
	}
	if isLoop(n) {
		p.loops--
	}
}

func isLoop(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement, *ast.WhileStatement, *ast.DoWhileStatement:
		return true
	}
	return false
}

func (p *pass) replace(n ast.Node, place *ast.Expression) {
	switch n := n.(type) {
	case *ast.CallExpression:
		if syntax.IsDirectEval(n) {
			p.needs.Evals, p.frame.evals = true, !p.frame.strict
			p.keepNewTarget(n.LeftParenthesis)
		}
	case *ast.ThrowStatement:
		p.noteThrow(n)
	case *ast.ForInStatement:
		p.orderKeys(n)
		p.keepLoopScope(n.Into, &n.Source)
	case *ast.ForOfStatement:
		p.keepLoopScope(n.Into, &n.Source)
	case *ast.ParameterList:
		nameDefaults(n)
	case *ast.UnaryExpression:
		p.hastenDelete(n)
	case *ast.TryStatement:
		if n.Finally != nil {
			postponeReturns(n)
			nestJumps(n)
		}
	case *ast.IfStatement:
		hideBranch(n)
	case *ast.WhileStatement:
		hideLoopTest(&n.Test)
	case *ast.ForStatement:
		hideLoopTest(&n.Test)
	case *ast.MethodDefinition:
		p.methods--
	case *ast.AssignExpression:
		p.assignments = p.assignments[:len(p.assignments)-1]
	case *ast.WithStatement:
		n.Object = p.Hook("with", n.With, n.Object)
	case *ast.YieldExpression:
		if n.Delegate && *place == n {
			n.Argument = p.Hook("delegate", n.Yield, n.Argument)
		}
	case *ast.OptionalChain:
		p.untangleSpread(n)
	case *ast.RegExpLiteral:
		p.routePattern(n, place)
	}
	if place == nil {
		return
	}
	switch n := n.(type) {
	case *ast.BinaryExpression:
		if n.Operator == token.EXPONENT {
			*place = p.power(n)
		} else {
			*place = p.testEmptiness(n)
		}
	case *ast.AssignExpression:
		if n.Operator == token.EXPONENT {
			*place = p.assignPower(n)
		}
		p.useOwnAssignment(n.Left, place)
	case *ast.UnaryExpression:
		if n.Operator == token.INCREMENT || n.Operator == token.DECREMENT {
			p.useOwnAssignment(n.Operand, place)
		}
		evaluateSuperKey(n, place)
	case *ast.MetaProperty:
		*place = p.newTarget(n)
	case *ast.ObjectLiteral:
		*place = p.literal(n)
	case *ast.TemplateLiteral:
		*place = p.linkTemplate(n)
	}
}
