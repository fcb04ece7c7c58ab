package compile

import (
	"slices"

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
// It has more hooks:
//
//	declareVar(...names)          hoists var and function declarations
//	declareLexical(...names)      hoists let, const and class declarations
//	initLet(v, ...names)          gives v back; the next assignment to each name is its declaration
//	initConst(v, ...names)        likewise, for constants
//	declareImport(name, getter)   declares an imported variable
//	declareIfPresent(name, module[, export])  likewise, for one that may be a type
//	ended()                       gives false, or once the run is over a promise that never settles
type Session struct {
	// Declared reports whether an earlier script has declared name.
	Declared func(name string) bool
}

// withScope builds scope => { with (scope) return value }.
func withScope(value ast.Expression) ast.Expression {
	const scope = "%scope"
	return &ast.ArrowFunctionLiteral{Start: outside, End: outside, ParameterList: syntax.Parameters(outside, scope), Body: syntax.Block(outside,
		&ast.WithStatement{With: outside, Object: syntax.Name(scope, outside), Body: &ast.ReturnStatement{Return: outside, Argument: value}},
	)}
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
	}
	if n := len(l.placeholders); n > 0 {
		first := slices.Index(*l.top, l.placeholders[0])
		*l.top = slices.Delete(*l.top, first, first+n)
	}
	dropReceivers(body)
	if l.wrapper.Async {
		l.stopWhenEnded(body)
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

	hoisted := []ast.Statement{syntax.Statement(l.Hook("declareVar", at, s.vars...)), syntax.Statement(l.Hook("declareLexical", at, s.lexicals...))}
	syntax.Prepend(&body.List, slices.Concat(hoisted, s.functions)...)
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

// generated reports whether target is one of our temporaries, or esbuild's. They stay
// private, because the next script's have the same names.
func (s *sharer) generated(target ast.Expression) bool {
	id, ok := target.(*ast.Identifier)
	return ok && (id.Name[0] == '%' || s.words != nil && id.Name[0] == '_' && !s.words[id.Name.String()])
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
			s.functions = append(s.functions, syntax.Statement(syntax.Assign(name, &anonymous)))
		case *ast.ClassDeclaration:
			out = append(out, s.initialise(token.LET, st.Class.Name, st.Class))
		case *ast.LexicalDeclaration:
			for _, b := range st.List {
				if s.generated(b.Target) {
					out = append(out, syntax.Declare(st.Token, st.Idx, b.Target, b.Initializer))
				} else {
					out = append(out, s.initialise(st.Token, b.Target, b.Initializer))
				}
			}
		case *ast.VariableStatement:
			// An enum or a namespace adds to what its variable holds, which must not be an earlier run's.
			if name := declaredName(st); s.merges[name] {
				delete(s.merges, name)
				out = append(out, syntax.Statement(syntax.Assign(syntax.Name(name, st.Var), syntax.Undefined(st.Var))))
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
		value = syntax.Undefined(at)
	}
	if syntax.IsAnonymous(value) {
		// It gets its name only if it is assigned directly.
		return syntax.Statement(syntax.Sequence(s.Hook(init, at, slices.Insert(names, 0, syntax.Undefined(at))...), syntax.Assign(target, value)))
	}
	return syntax.Statement(syntax.Assign(target, s.Hook(init, lastPlace(value), slices.Insert(names, 0, value)...)))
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

func nameLiterals(target ast.Expression) (names []ast.Expression) {
	syntax.Names(target, func(id *ast.Identifier) { names = append(names, &ast.StringLiteral{Idx: id.Idx, Value: id.Name}) })
	return names
}

// dropReceivers turns f() into (null, f)(), or else f would get the scope as this.
func dropReceivers(body *ast.BlockStatement) {
	drop := func(callee *ast.Expression) {
		if optional, ok := (*callee).(*ast.Optional); ok {
			callee = &optional.Expression
		}
		if id, ok := (*callee).(*ast.Identifier); ok {
			*callee = syntax.Sequence(syntax.Null(id.Idx), id)
		}
	}
	syntax.Walk(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.WithStatement:
			return false // the script's own object may be the receiver
		case *ast.CallExpression:
			if !syntax.IsDirectEval(n) {
				drop(&n.Callee)
			}
		case *ast.TemplateLiteral:
			drop(&n.Tag)
		}
		return true
	})
}

// stopWhenEnded keeps a body that its run left suspended from going on when a
// later run settles what it awaits: wherever it can resume, it is suspended for good.
func (l *linker) stopWhenEnded(body *ast.BlockStatement) {
	at := body.LeftBrace
	stop := syntax.Binary(l.Hook("ended", at), token.LOGICAL_AND, &ast.AwaitExpression{Await: at, Argument: l.Hook("ended", at)})
	var (
		blocks []*ast.BlockStatement
		loops  bool // there is a for await, which can also resume at its end
		lists  []*[]ast.Statement
	)
	syntax.Rewrite(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ClassStaticBlock:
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
				block := syntax.Block(n.For, n.Body)
				n.Body, blocks, loops = block, append(blocks, block), true
			}
		}
		return true
	}, func(n ast.Node, place *ast.Expression) {
		if await, ok := n.(*ast.AwaitExpression); ok {
			at := await.Await
			*place = syntax.Index(syntax.Array(at, await, stop), syntax.Number(0, at), at)
		}
	})
	for i := 0; loops && i < len(lists); i++ {
		var list []ast.Statement
		for _, s := range *lists[i] {
			switch list = append(list, s); s.(type) {
			case *ast.ForOfStatement, *ast.LabelledStatement, *ast.IfStatement, *ast.SwitchStatement,
				*ast.ForStatement, *ast.ForInStatement, *ast.WhileStatement, *ast.DoWhileStatement:
				list = append(list, syntax.Statement(stop))
			}
		}
		*lists[i] = list
	}
	for _, b := range blocks {
		b.List = slices.Insert(b.List, 0, syntax.Statement(stop))
	}
}
