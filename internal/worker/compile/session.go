package compile

import (
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// A Session describes the place of a script among others that share a scope.
//
// Such a script declares nothing at its top level. It runs inside a with
// statement, on an object that holds the variables, and its declarations become
// assignments. The global lexical scope would not do: nothing there can be
// declared again, and the built-ins would see it.
//
// Running the program gives a function, which takes that object and gives the
// usual entry point. There are more hooks:
//
//	declareVar(...names)           hoists var and function declarations
//	declareLexical(...names)       hoists let, const and class declarations
//	initLet(v, ...names)           gives v back; the next assignment to each name is its declaration
//	initConst(v, ...names)         likewise, for constants
//	importUnused(module, local[, name])  binds an import that may be a type, if it exists
//	ended()                        gives false, or once the run is over a promise that never settles
type Session struct {
	// FileName stands in for the package's FileName.
	FileName string
	// Declared reports whether an earlier script has declared name.
	Declared func(name string) bool
}

// Detach takes the program out of u, and has another goroutine call unused when
// nothing refers to its code any more. Position and Subject go on working.
func (u *Unit) Detach(unused func()) {
	runtime.AddCleanup(u.file, func(fn func()) { fn() }, unused)
	u.Program, u.file = nil, nil
}

// withScope builds scope => { with (scope) return value }.
func withScope(value ast.Expression) ast.Expression {
	const at = 1
	return &ast.ArrowFunctionLiteral{
		Start:         at,
		End:           at,
		ParameterList: &ast.ParameterList{Opening: at, Closing: at, List: []*ast.Binding{{Target: identifier(scopeName, at)}}},
		Body: &ast.BlockStatement{LeftBrace: at, RightBrace: at, List: []ast.Statement{
			&ast.WithStatement{With: at, Object: identifier(scopeName, at), Body: &ast.ReturnStatement{Return: at, Argument: value}},
		}},
	}
}

// A sharer moves a script's top-level declarations to the session's scope.
type sharer struct {
	*linker
	words  map[string]bool // of the source, if esbuild may have added variables
	merges map[string]bool // enums and namespaces whose declaration is still to come

	vars, lexicals []ast.Expression // names, as literals
	functions      []ast.Statement
}

func (l *linker) share() {
	s, body := &sharer{linker: l}, l.wrapper.Body
	if l.lowered != nil {
		s.readWords()
		s.undoRenaming()
	}
	dropReceivers(body)
	if awaits(body) {
		stopWhenEnded(body)
	}
	var private []*ast.Binding
	for _, d := range l.wrapper.DeclarationList {
		for _, b := range d.List {
			if s.generated(b.Target) {
				private = append(private, b)
			} else {
				s.vars = append(s.vars, nameLiterals(b.Target)...)
			}
		}
	}
	at := body.LeftBrace
	l.wrapper.DeclarationList = []*ast.VariableDeclaration{{Var: at, List: private}}
	if l.top != &body.List {
		*l.top = s.rewrite(*l.top)
	}
	body.List = s.rewrite(body.List)

	start := slices.IndexFunc(body.List, func(s ast.Statement) bool {
		_, directive := expressionOf(s).(*ast.StringLiteral)
		return !directive
	})
	hoisted := []ast.Statement{statement(hook("declareVar", at, s.vars...)), statement(hook("declareLexical", at, s.lexicals...))}
	body.List = slices.Insert(body.List, start, slices.Concat(hoisted, s.functions, l.unusedImports())...)
}

func (s *sharer) readWords() {
	s.words, s.merges = map[string]bool{defaultName: true}, map[string]bool{}
	for i := range s.body.list {
		if s.body.kind(i) == kindWord {
			s.words[s.body.raw(i)] = true
		}
	}
	for i := 0; i < len(s.body.list); i = s.body.over(i) {
		if w := s.body.is(i); (w == "enum" || w == "namespace" || w == "module") && s.body.namesSomething(i) {
			s.merges[s.body.raw(i+1)] = true
		}
	}
}

// generated reports whether target is one of esbuild's temporaries. They stay
// private, because the next script's have the same names.
func (s *sharer) generated(target ast.Expression) bool {
	id, ok := target.(*ast.Identifier)
	return ok && s.words != nil && strings.HasPrefix(id.Name.String(), "_") && !s.words[id.Name.String()]
}

// undoRenaming turns Symbol2 back into Symbol: esbuild renames a variable that
// has the name of a global that its helpers use.
func (s *sharer) undoRenaming() {
	declared := map[string]bool{}
	note := func(id *ast.Identifier) { declared[id.Name.String()] = true }
	for _, d := range s.wrapper.DeclarationList {
		for _, b := range d.List {
			eachName(b.Target, note)
		}
	}
	for _, st := range *s.top {
		switch st := st.(type) {
		case *ast.LexicalDeclaration:
			for _, b := range st.List {
				eachName(b.Target, note)
			}
		case *ast.FunctionDeclaration:
			note(st.Function.Name)
		case *ast.ClassDeclaration:
			note(st.Class.Name)
		}
	}
	syntax.Walk(s.wrapper.Body, func(n ast.Node) bool {
		if id, ok := n.(*ast.Identifier); ok && declared[id.Name.String()] && !s.words[id.Name.String()] {
			if name := strings.TrimRight(id.Name.String(), "0123456789"); s.words[name] && !declared[name] && name[0] != '_' {
				*id = *identifier(name, id.Idx)
			}
		}
		return true
	})
}

// rewrite replaces the declarations in list. A var statement can stay: without
// its entry in the function's DeclarationList, it is an assignment.
func (s *sharer) rewrite(list []ast.Statement) (out []ast.Statement) {
	for _, st := range list {
		switch st := st.(type) {
		case *ast.FunctionDeclaration:
			// Without a name of its own, the function finds itself through the scope.
			anonymous, name := *st.Function, st.Function.Name
			anonymous.Name = nil
			s.vars = append(s.vars, nameLiterals(name)...)
			s.functions = append(s.functions, statement(assignment(name, &anonymous)))
		case *ast.ClassDeclaration:
			out = append(out, s.initialise(token.LET, st.Class.Name, st.Class))
		case *ast.LexicalDeclaration:
			for _, b := range st.List {
				if s.generated(b.Target) {
					out = append(out, declare(st.Token, st.Idx, b.Target, b.Initializer))
				} else {
					out = append(out, s.initialise(st.Token, b.Target, b.Initializer))
				}
			}
		case *ast.VariableStatement:
			// An enum or a namespace adds to what its variable holds, which must not be an earlier run's.
			if name := declaredName(st); s.merges[name] {
				delete(s.merges, name)
				out = append(out, statement(assignment(identifier(name, st.Var), undefined(st.Var))))
			}
			out = append(out, st)
		default:
			out = append(out, st)
		}
	}
	return out
}

func (s *sharer) initialise(kind token.Token, target, value ast.Expression) ast.Statement {
	at, names, init := target.Idx0(), nameLiterals(target), "initLet"
	if kind == token.CONST {
		init = "initConst"
	}
	s.lexicals = append(s.lexicals, names...)
	if value == nil {
		value = undefined(at)
	}
	class, _ := value.(*ast.ClassLiteral)
	if isAnonymousFunction(value) || class != nil && class.Name == nil {
		// It gets its name only if it is assigned directly.
		return statement(&ast.SequenceExpression{Sequence: []ast.Expression{
			hook(init, at, slices.Insert(names, 0, undefined(at))...), assignment(target, value),
		}})
	}
	return statement(assignment(target, hook(init, lastPlace(value), slices.Insert(names, 0, value)...)))
}

// lastPlace is where the engine places an error about the value of e.
func lastPlace(e ast.Expression) file.Idx {
	switch e := e.(type) {
	case *ast.DotExpression:
		return e.Identifier.Idx
	case *ast.BracketExpression:
		return e.LeftBracket
	case *ast.CallExpression:
		return e.LeftParenthesis
	}
	return e.Idx0()
}

func (l *linker) unusedImports() (list []ast.Statement) {
	for _, q := range l.module.requests {
		site, _ := slices.BinarySearch(l.module.marked, q.offset)
		for _, b := range q.bindings {
			if q.always || b.local == "" || l.used[b.local] {
				continue
			}
			at := l.sites[site]
			call := hook("importUnused", at, stringLiteral(q.module, at), stringLiteral(b.local, at))
			if !b.whole {
				call.ArgumentList = append(call.ArgumentList, stringLiteral(b.name, at))
			}
			list = append(list, statement(call))
		}
	}
	return list
}

func assignment(target, value ast.Expression) ast.Expression {
	return &ast.AssignExpression{Operator: token.ASSIGN, Left: target, Right: value}
}

func undefined(at file.Idx) ast.Expression {
	return &ast.UnaryExpression{Operator: token.VOID, Idx: at, Operand: &ast.NullLiteral{Idx: at, Literal: "null"}}
}

func nameLiterals(target ast.Expression) (names []ast.Expression) {
	eachName(target, func(id *ast.Identifier) { names = append(names, &ast.StringLiteral{Idx: id.Idx, Value: id.Name}) })
	return names
}

// eachName visits the variables that a pattern declares.
func eachName(target ast.Node, visit func(*ast.Identifier)) {
	switch t := target.(type) {
	case *ast.Identifier:
		visit(t)
	case *ast.AssignExpression:
		eachName(t.Left, visit)
	case *ast.PropertyShort:
		visit(&t.Name)
	case *ast.PropertyKeyed:
		eachName(t.Value, visit)
	case *ast.ArrayPattern:
		for _, e := range t.Elements {
			eachName(e, visit)
		}
		eachName(t.Rest, visit)
	case *ast.ObjectPattern:
		for _, p := range t.Properties {
			eachName(p, visit)
		}
		eachName(t.Rest, visit)
	}
}

// dropReceivers turns f() into (null, f)(), or else f would get the scope as this.
func dropReceivers(body *ast.BlockStatement) {
	drop := func(callee *ast.Expression) {
		if optional, ok := (*callee).(*ast.Optional); ok {
			callee = &optional.Expression
		}
		if id, ok := (*callee).(*ast.Identifier); ok {
			*callee = &ast.SequenceExpression{Sequence: []ast.Expression{&ast.NullLiteral{Idx: id.Idx, Literal: "null"}, id}}
		}
	}
	syntax.Walk(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.WithStatement:
			return false // the script's own object may be the receiver
		case *ast.CallExpression:
			drop(&n.Callee)
		case *ast.TemplateLiteral:
			drop(&n.Tag)
		}
		return true
	})
}

// stopWhenEnded keeps a body that its run left suspended from going on when a
// later run settles what it awaits: wherever it can resume, it is suspended for good.
func stopWhenEnded(body *ast.BlockStatement) {
	at := body.LeftBrace
	stop := &ast.BinaryExpression{
		Operator: token.LOGICAL_AND, Left: hook("ended", at), Right: &ast.AwaitExpression{Await: at, Argument: hook("ended", at)},
	}
	var (
		places []*ast.Expression
		blocks []*ast.BlockStatement
		loops  bool // there is a for await, which can also resume at its end
		lists  []*[]ast.Statement
	)
	syntax.Walk(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassStaticBlock, *ast.WithStatement:
			return false
		case *ast.BlockStatement:
			lists = append(lists, &n.List)
		case *ast.CatchStatement:
			blocks = append(blocks, n.Body)
		case *ast.TryStatement:
			if n.Finally != nil {
				blocks = append(blocks, n.Finally)
			}
		case *ast.ForOfStatement:
			if n.Await {
				block := &ast.BlockStatement{LeftBrace: n.For, RightBrace: n.For, List: []ast.Statement{n.Body}}
				n.Body, blocks, loops = block, append(blocks, block), true
			}
		}
		places = append(places, awaitsIn(n)...)
		return true
	})
	for _, place := range places {
		at := (*place).Idx0()
		*place = &ast.BracketExpression{ // [await x, stop][0]
			Left:        &ast.ArrayLiteral{LeftBracket: at, RightBracket: at, Value: []ast.Expression{*place, stop}},
			Member:      &ast.NumberLiteral{Idx: at, Literal: "0", Value: int64(0)},
			LeftBracket: at, RightBracket: at,
		}
	}
	for i := 0; loops && i < len(lists); i++ {
		var list []ast.Statement
		for _, s := range *lists[i] {
			switch list = append(list, s); s.(type) {
			case *ast.ForOfStatement, *ast.LabelledStatement, *ast.IfStatement, *ast.SwitchStatement,
				*ast.ForStatement, *ast.ForInStatement, *ast.WhileStatement, *ast.DoWhileStatement:
				list = append(list, statement(stop))
			}
		}
		*lists[i] = list
	}
	for _, b := range blocks {
		b.List = slices.Insert(b.List, 0, statement(stop))
	}
}

// awaitsIn gives the fields of n that hold an await, whatever kind of node n is.
func awaitsIn(n ast.Node) (places []*ast.Expression) {
	note := func(place *ast.Expression) {
		if _, ok := (*place).(*ast.AwaitExpression); ok {
			places = append(places, place)
		}
	}
	node := reflect.ValueOf(n).Elem()
	for i := range node.NumField() {
		if !node.Field(i).CanInterface() {
			continue
		}
		switch field := node.Field(i).Addr().Interface().(type) {
		case *ast.Expression:
			note(field)
		case *[]ast.Expression:
			for j := range *field {
				note(&(*field)[j])
			}
		}
	}
	return places
}
