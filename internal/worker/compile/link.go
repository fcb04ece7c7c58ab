package compile

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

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
	top *[]ast.Statement // the script's top-level statements

	sites    []file.Idx               // where each import or export statement is
	last     *ast.ExpressionStatement // the statement that gives the value
	exported *ast.ExpressionStatement // export default expression
	deferred ast.Expression           // a default export to read at the end
	valued   *ast.ExpressionStatement // the statement that bore the value marker
	dynamics []*ast.CallExpression
	metas    []*ast.CallExpression
	methods  int             // how many are called import
	used     map[string]bool // every variable name, if there are imports
}

func (c *compiler) link(p *parsed) (*Unit, *failure) {
	l := &linker{compiler: c, parsed: p, top: &p.wrapper.Body.List}
	if p.lowered != nil {
		l.top = topLevel(p.wrapper)
		restoreNames(p)
	}
	if f := l.unmark(); f != nil {
		return nil, f
	}
	p.wrapper.Async = awaits(p.wrapper.Body)
	module, callValue := c.module.present || p.wrapper.Async, l.isOnlyFunction()
	if inspect := c.inspect; inspect != nil {
		c.inspect = nil
		tree := Tree{Body: p.wrapper, Imports: l.imports(), Position: l.position}
		if c.session != nil {
			tree.Declared = c.session.Declared
		}
		inspect(tree)
	}
	routeErrors(p.wrapper.Body)
	l.addHooks()
	bridgeGaps(p.wrapper)
	unit, f := c.emit(p)
	if f == nil && c.session != nil {
		// Only the first compilation could find fault with the declarations.
		l.share()
		p.shared, p.wrapper.Async = true, awaits(p.wrapper.Body)
		unit, f = c.emit(p)
	}
	if f != nil {
		return nil, f
	}
	unit.Module, unit.CallValue = module, callValue
	return unit, nil
}

func (l *linker) position(at file.Idx) (line, column int) {
	return l.source.position(l.text, int(at)-1)
}

// leadingName gives x for the statements "x;" and "x, rest;".
func leadingName(s ast.Statement) (name string, at file.Idx) {
	e := expressionOf(s)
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
	sequence, ok := expressionOf(s).(*ast.SequenceExpression)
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
	if len(l.module.requests) > 0 {
		l.used = map[string]bool{}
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
		syntax.Walk(l.deferred, visit)
	}
	switch {
	case f != nil:
		return f
	case l.lowered != nil && l.lowered.marked && l.valued == nil:
		return &failure{message: misplacedMark}
	case len(l.sites) != len(l.module.marked), len(l.dynamics)+len(l.metas)+l.methods != l.operators:
		return &failure{message: "A slash near import or export could be read as a division or as a regular expression; put that expression in parentheses"}
	}
	if l.lowered != nil && l.last != nil && l.last != l.valued && !l.lowered.isLast(l.text, l.last) {
		l.last = nil
	}
	return nil
}

func (l *linker) unmarkStatements() *failure {
	kept := (*l.top)[:0]
	for _, s := range *l.top {
		if _, empty := s.(*ast.EmptyStatement); empty {
			continue
		}
		name, at := leadingName(s)
		if name != l.marks.statement && name != l.marks.exported && name != l.marks.deferred {
			l.last, _ = s.(*ast.ExpressionStatement)
			kept = append(kept, s)
			continue
		}
		l.sites, l.last = append(l.sites, at), nil
		if name == l.marks.statement {
			continue
		}
		rest := dropLeadingName(s)
		switch {
		case rest == nil:
			return &failure{notTopLevel, l.text.origin(int(at) - 1)}
		case name == l.marks.exported:
			l.exported = rest
			kept = append(kept, rest)
		default:
			l.deferred = rest.Expression
		}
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
		case string(id.Name) == l.marks.dynamic:
			if len(n.ArgumentList) == 0 {
				return &failure{"import() needs the name of a module", l.text.origin(int(id.Idx) - 1)}
			}
			id.Name, l.dynamics = "import", append(l.dynamics, n)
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
		case l.marks.dynamic, l.marks.meta:
			return &failure{`Unexpected "import"`, l.text.origin(int(id.Idx) - 1)}
		case l.marks.anonymous:
			id.Name = defaultName
		default:
			return &failure{notTopLevel, l.text.origin(int(id.Idx) - 1)}
		}
	}
	if l.used != nil {
		l.used[id.Name.String()] = true
	}
	return nil
}

// awaits reports whether a function body awaits, other than in the functions that it holds.
func awaits(body *ast.BlockStatement) (found bool) {
	syntax.Walk(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
			return false
		case *ast.AwaitExpression:
			found = true
		case *ast.ForOfStatement:
			found = found || n.Await
		}
		return !found
	})
	return found
}

func (l *linker) isOnlyFunction() bool {
	if l.last == nil || l.deferred != nil {
		return false
	}
	for _, s := range *l.top {
		if _, directive := expressionOf(s).(*ast.StringLiteral); !directive && s != l.last {
			return false
		}
	}
	switch l.last.Expression.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
		return true
	}
	return false
}

// needed gives the bindings of q that the script uses as values. As in
// TypeScript, the rest may be types, and a statement left with none is dropped.
func (l *linker) needed(q request) (bindings []binding, load bool) {
	for _, b := range q.bindings {
		if q.always || l.used[b.local] {
			bindings = append(bindings, b)
		}
	}
	return bindings, q.always || len(bindings) > 0
}

// imports lists what the script asks for. That includes an import that is
// dropped because nothing mentions it, but not one that only types mention,
// unless a Session keeps it for later.
func (l *linker) imports() []Import {
	var list []Import
	mentions := map[string]int{}
	if l.lowered != nil && len(l.module.requests) > 0 {
		for i := range l.body.list {
			mentions[l.body.is(i)]++
		}
	}
	for _, q := range l.module.requests {
		_, load := l.needed(q)
		typesOnly := !load && slices.ContainsFunc(q.bindings, func(b binding) bool { return mentions[b.local] > 1 })
		if !typesOnly || l.session != nil {
			line, column := l.source.position(l.source.body, q.offset)
			imp := Import{Name: q.module, Optional: typesOnly, Line: line, Column: column}
			for _, b := range q.bindings {
				imp.Locals = append(imp.Locals, b.local)
			}
			list = append(list, imp)
		}
	}
	for _, call := range l.dynamics {
		line, column := l.position(call.Callee.Idx0())
		list = append(list, Import{Name: literalText(call.ArgumentList[0]), Dynamic: true, Line: line, Column: column})
	}
	return list
}

func literalText(e ast.Expression) string {
	switch e := e.(type) {
	case *ast.StringLiteral:
		return e.Value.String()
	case *ast.TemplateLiteral:
		if e.Tag == nil && len(e.Elements) == 1 {
			return e.Elements[0].Parsed.String()
		}
	}
	return ""
}

func (l *linker) addHooks() {
	body := l.wrapper.Body
	for _, call := range l.dynamics {
		call.Callee = hookMethod("importDynamic", call.Callee.Idx0())
	}
	for _, call := range l.metas {
		call.Callee = hookMethod("meta", call.Callee.Idx0())
	}
	if s := l.exported; s != nil {
		s.Expression = hook("exportDefault", s.Idx0(), s.Expression)
	}
	if s := l.last; s != nil {
		if literal, ok := s.Expression.(*ast.StringLiteral); ok {
			// It may be a directive, which has to stay one.
			*l.top = append(*l.top, statement(hook("value", literal.Idx, literal)))
		} else {
			s.Expression = hook("value", s.Idx0(), s.Expression)
		}
	}
	if l.deferred != nil {
		*l.top = append(*l.top, statement(hook("exportDefault", l.deferred.Idx0(), l.deferred)))
	}
	// Going before the directive is safe: a script with imports is inside a strict function.
	body.List = append(append(l.importStatements(), body.List...), statement(hook("end", body.RightBrace)))
}

func (l *linker) importStatements() []ast.Statement {
	var list []ast.Statement
	for _, q := range l.module.requests {
		bindings, load := l.needed(q)
		if !load {
			continue
		}
		site, _ := slices.BinarySearch(l.module.marked, q.offset)
		at := l.sites[site]
		call := hook("import", at, stringLiteral(q.module, at))
		pattern := &ast.ObjectPattern{LeftBrace: at, RightBrace: at}
		var namespace ast.Expression = call
		for _, b := range bindings {
			if !b.whole {
				call.ArgumentList = append(call.ArgumentList, stringLiteral(b.name, at))
			}
			switch {
			case b.local == "":
			case b.whole:
				list = append(list, declare(token.CONST, at, identifier(b.local, at), call))
				namespace = identifier(b.local, at)
			default:
				pattern.Properties = append(pattern.Properties, &ast.PropertyKeyed{
					Key: stringLiteral(b.name, at), Kind: ast.PropertyKindValue, Value: identifier(b.local, at),
				})
			}
		}
		if len(pattern.Properties) > 0 {
			list = append(list, declare(token.CONST, at, pattern, namespace))
		} else {
			list = append(list, statement(namespace))
		}
	}
	return list
}
