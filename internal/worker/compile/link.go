package compile

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/repair"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

const (
	notTopLevel   = "import and export statements must stand alone at the top level"
	misplacedMark = "The last statement could not be found"
)

// A linker takes the markers out of a tree and puts the hooks in.
type linker struct {
	*compiler
	*parsed
	syntax.Hidden
	top *[]ast.Statement // the file's top-level statements

	sites    []file.Idx               // where each import or export statement is
	last     *ast.ExpressionStatement // the statement that gives the value
	valued   *ast.ExpressionStatement // the statement that bore the value marker
	dynamics []*ast.CallExpression
	phases   []*ast.CallExpression
	metas    []*ast.CallExpression
	methods  int // how many are called import

	declared     map[string]file.Idx // at the top level, if the file has imports or exports
	used         map[string]bool     // the imported variables that are read or exported
	reexported   map[string]bool     // those that are only exported
	reads        []read
	placeholders []ast.Statement // the declarations of the imported variables
	exported     []export        // the reader's, and the variables that are exported where they are declared
	exports      map[string]Export
	getters      []ast.Expression
}

func (c *compiler) link(p *parsed) (*Unit, *failure) {
	l := &linker{compiler: c, parsed: p, top: &p.wrapper.Body.List, exported: slices.Clip(c.module.exports)}
	if p.lowered != nil {
		l.top = topLevel(p.wrapper)
		restoreCaseFunctions(p)
		l.restoreNames()
		l.completeEnums()
		rebindDecorated(p)
	}
	if f := l.unmark(); f != nil {
		return nil, f
	}
	if c.module.present {
		l.declared = l.topLevelNames()
		l.findUses()
		if f := l.resolveExports(); f != nil {
			return nil, f
		}
	}
	p.wrapper.Async = strings.Contains(p.text.code, "await") && syntax.Awaits(p.wrapper.Body)
	es, callValue := c.module.present || p.wrapper.Async, l.isOnlyFunction()
	endsInWrite, uncalled := l.endsInWrite(), l.uncalled()
	if inspect := c.Inspect; inspect != nil {
		c.Inspect = nil
		tree := Tree{Body: p.wrapper, Imports: l.imports(), Position: l.position}
		if c.Session != nil {
			tree.Declared = c.Session.Declared
		}
		inspect(tree)
	}
	l.addHooks()
	needs := repair.Rewrite(p.wrapper, c.module.present, &l.Hidden)
	if r := needs.Refusal; r != nil {
		c.refused = &failure{r.Message, l.text.origin(int(r.At) - 1)}
		return nil, c.refused
	}
	if needs.Evals {
		l.Hook("importDynamic", outside) // for the code that it runs
	}
	unit, f := l.emit(false)
	if f == nil && c.Session != nil {
		// Only the first compilation could find fault with the declarations.
		l.share()
		unit, f = l.emit(true)
	}
	if f != nil {
		return nil, f
	}
	unit.ES, unit.CallValue, unit.needs = es, callValue, needs
	unit.EndsInWrite, unit.Uncalled = endsInWrite, uncalled
	unit.Exports, unit.Stars, unit.Assigns = l.exports, c.module.stars, c.module.assigns
	return unit, nil
}

// isTypeScript may have to ask esbuild.
func (l *linker) isTypeScript() bool {
	return l.Language == TypeScript || l.module.typed || l.lowered != nil && l.lowered.typed()
}

func (l *linker) topLevelNames() map[string]file.Idx {
	names := map[string]file.Idx{}
	note := func(id *ast.Identifier) { names[id.Name.String()] = id.Idx }
	for _, d := range l.wrapper.DeclarationList {
		syntax.Names(d, note)
	}
	syntax.Lexicals(*l.top, note)
	return names
}

func (l *linker) position(at file.Idx) (line, column int) {
	return l.source.position(l.text, int(at)-1)
}

// leadingName gives x for the statements "x;" and "x, rest;".
func leadingName(s ast.Statement) (name string, at file.Idx) {
	e := syntax.Expression(s)
	if sequence, ok := e.(*ast.SequenceExpression); ok {
		e = sequence.Sequence[0]
	}
	if id, ok := e.(*ast.Identifier); ok {
		return string(id.Name), id.Idx
	}
	return "", 0
}

// dropLeadingName turns "x, rest;" into "rest;", or gives nil for "x;".
func dropLeadingName(s ast.Statement) *ast.ExpressionStatement {
	sequence, ok := syntax.Expression(s).(*ast.SequenceExpression)
	if !ok {
		return nil
	}
	rest := s.(*ast.ExpressionStatement)
	if sequence.Sequence = sequence.Sequence[1:]; len(sequence.Sequence) == 1 {
		rest.Expression = sequence.Sequence[0]
	}
	return rest
}

// unmark removes every marker, and fails if one is not where it belongs.
func (l *linker) unmark() *failure {
	if f := l.unmarkStatements(); f != nil {
		return f
	}
	var f *failure
	if l.module.present || l.operators > 0 || l.lowered != nil {
		visit := func(n ast.Node) bool {
			if f == nil {
				f = l.unmarkNode(n)
			}
			return f == nil
		}
		syntax.Walk(l.wrapper, visit)
	}
	switch {
	case f != nil:
		return f
	case l.lowered != nil && l.lowered.marked && l.valued == nil:
		return &failure{message: misplacedMark}
	case len(l.sites) != len(l.module.marked), len(l.dynamics)+len(l.phases)+len(l.metas)+l.methods != l.operators:
		return &failure{message: "A slash near import or export could be read as a division or as a regular expression; put that expression in parentheses"}
	}
	if (l.ES || l.Dialect.strict) && l.last != nil && l.text.origin(int(l.last.Idx0())-1) == nowhere {
		l.last = nil // it is our own "use strict"
	}
	if l.lowered != nil && l.last != nil && l.last != l.valued && !l.lowered.isLast(l.text, l.last) {
		l.last = nil
	}
	return nil
}

func (l *linker) unmarkStatements() *failure {
	kept, exporting := (*l.top)[:0], false
	for _, s := range *l.top {
		name, at := leadingName(s)
		if _, empty := s.(*ast.EmptyStatement); empty {
			continue
		}
		if exporting {
			offset := l.module.marked[min(len(l.sites), len(l.module.marked))-1]
			syntax.Names(s, func(id *ast.Identifier) {
				l.exported = append(l.exported, export{name: id.Name.String(), local: id.Name.String(), offset: offset})
			})
		}
		switch exporting = name == l.marks.variables; name {
		case l.marks.statement, l.marks.variables:
		case l.marks.exported:
			rest := dropLeadingName(s)
			if rest == nil {
				return &failure{notTopLevel, l.text.origin(int(at) - 1)}
			}
			kept = append(kept, syntax.Declare(token.CONST, at, syntax.Name(defaultName, at), rest.Expression))
		default:
			l.last, _ = s.(*ast.ExpressionStatement)
			kept = append(kept, s)
			continue
		}
		l.sites, l.last = append(l.sites, at), nil
	}
	*l.top = kept
	return nil
}

func (l *linker) unmarkNode(n ast.Node) *failure {
	switch n := n.(type) {
	case *ast.ExpressionStatement:
		if name, _ := leadingName(n); name == l.marks.value {
			l.valued = dropLeadingName(n)
		}
	case *ast.CallExpression:
		// The callee becomes a keyword, which an inspector cannot take for a variable.
		switch id, _ := n.Callee.(*ast.Identifier); {
		case id == nil:
		case string(id.Name) == l.marks.dynamic, string(id.Name) == l.marks.phase:
			if len(n.ArgumentList) == 0 || len(n.ArgumentList) > 2 || syntax.Spreads(n) {
				return &failure{"import() needs the name of a module, and takes only options beside it", l.text.origin(int(id.Idx) - 1)}
			}
			if string(id.Name) == l.marks.phase {
				l.phases = append(l.phases, n)
			} else {
				l.dynamics = append(l.dynamics, n)
			}
			id.Name = "import"
		case string(id.Name) == l.marks.meta:
			id.Name, l.metas = "import.meta", append(l.metas, n)
		}
	case *ast.StringLiteral:
		switch string(n.Value) {
		case l.marks.dynamic:
			n.Value, n.Literal = "import", "import"
			l.methods++
		case l.marks.anonymous:
			n.Value = defaultName
		}
	case *ast.Identifier:
		return l.unmarkIdentifier(n)
	}
	return nil
}

func (l *linker) unmarkIdentifier(id *ast.Identifier) *failure {
	name := string(id.Name)
	if strings.HasPrefix(name, l.marks.prefix) {
		switch name {
		case l.marks.value:
			return &failure{message: misplacedMark}
		case l.marks.dynamic, l.marks.phase, l.marks.meta:
			return &failure{`Unexpected "import"`, l.text.origin(int(id.Idx) - 1)}
		case l.marks.anonymous:
			id.Name = defaultName
		default:
			return &failure{notTopLevel, l.text.origin(int(id.Idx) - 1)}
		}
	}
	return nil
}

func (l *linker) isOnlyFunction() bool {
	if l.last == nil {
		return false
	}
	for _, s := range *l.top {
		if _, directive := syntax.Expression(s).(*ast.StringLiteral); !directive && s != l.last {
			return false
		}
	}
	switch l.last.Expression.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return true
	}
	return false
}

func (l *linker) addHooks() {
	for _, call := range l.dynamics {
		call.Callee = l.Hook("importDynamic", call.Callee.Idx0()).Callee
	}
	for _, call := range l.phases {
		call.Callee = l.Hook("importPhase", call.Callee.Idx0()).Callee
	}
	for _, call := range l.metas {
		call.Callee = l.Hook("meta", call.Callee.Idx0()).Callee
	}
	if l.module.present {
		l.linkImports()
	}
	if l.Module && !l.Entry {
		return
	}
	if s := l.last; s != nil {
		if literal, ok := s.Expression.(*ast.StringLiteral); ok {
			// It may be a directive, which has to stay one.
			*l.top = append(*l.top, syntax.Statement(l.Hook("value", literal.Idx, literal)))
		} else {
			s.Expression = l.Hook("value", s.Idx0(), s.Expression)
		}
	}
	body := l.wrapper.Body
	body.List = append(body.List, syntax.Statement(l.Hook("end", body.RightBrace)))
}
