package analyze

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/worker/compile"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// names is what the first pass learns.
type names struct {
	variables references
	// picks restates each property of a pattern as the member that it reads:
	// const {a} = o reads o["a"]. Left is nil when o is not known.
	picks map[ast.Property]*ast.BracketExpression
	// ownMethods holds the plainMethod names that the script also defines.
	ownMethods map[string]bool
}

// A resolver keeps one map of the innermost variable for each name, rather than
// a map for each scope, so that a lookup costs the same at any depth.
type resolver struct {
	names
	visible  map[unistring.String]*variable
	declared []*variable // of all open scopes, outermost first
	depth    int
	strict   bool
	visitor  func(ast.Node) bool // r.visit, bound once
	earlier  func(string) bool   // see compile.Tree.Declared
}

// resolve ties the identifiers in script to their variables. The wrapper's
// parameters are not the script's own, so they count as globals.
func resolve(t compile.Tree) names {
	script := t.Body
	r := &resolver{
		names: names{
			variables:  newReferences(script),
			picks:      map[ast.Property]*ast.BracketExpression{},
			ownMethods: map[string]bool{},
		},
		visible: map[unistring.String]*variable{},
		earlier: t.Declared,
	}
	r.visitor = r.visit
	var imported ast.ParameterList
	for _, imp := range t.Imports {
		for _, local := range imp.Locals {
			// Imported under its usual name, process is the global.
			if local != "process" {
				imported.List = append(imported.List, &ast.Binding{Target: &ast.Identifier{Name: unistring.NewFromString(local)}})
			}
		}
	}
	r.function(&imported, script.Body)
	return r.names
}

func (r *resolver) walk(n ast.Node) { syntax.Walk(n, r.visitor) }

func (r *resolver) open() { r.depth++ }

func (r *resolver) close() {
	for len(r.declared) > 0 {
		v := r.declared[len(r.declared)-1]
		if v.depth < r.depth {
			break
		}
		r.visible[v.name] = v.shadows
		r.declared = r.declared[:len(r.declared)-1]
	}
	r.depth--
}

func (r *resolver) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.Identifier:
		if v := r.lookup(n); v != nil {
			v.read = true
		}
	case *ast.Binding:
		r.binding(n, false)
	case *ast.LexicalDeclaration:
		for _, b := range n.List {
			r.binding(b, true)
		}
	case *ast.AssignExpression:
		if n.Operator == token.ASSIGN {
			r.assign(n.Left, n.Right)
		} else {
			r.assign(n.Left, nil)
		}
		r.walk(n.Right)
	case *ast.UnaryExpression:
		if n.Operator != token.INCREMENT && n.Operator != token.DECREMENT {
			return true
		}
		r.assign(n.Operand, nil)
	case *ast.PropertyKeyed:
		r.defines(n.Key)
		return true
	case *ast.PropertyShort:
		r.definesName(n.Name.Name)
		return true
	case *ast.MethodDefinition:
		r.defines(n.Key)
		return true
	case *ast.FieldDefinition:
		r.defines(n.Key)
		return true
	default:
		return !r.scope(n)
	}
	return false
}

// scope walks n if it opens a scope, and reports whether it does.
func (r *resolver) scope(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FunctionDeclaration:
		r.assign(n.Function.Name, n.Function)
		r.function(n.Function.ParameterList, n.Function.Body)
	case *ast.FunctionLiteral:
		r.open()
		r.ownName(n.Name, n)
		r.function(n.ParameterList, n.Body)
		r.close()
	case *ast.ArrowFunctionLiteral:
		r.function(n.ParameterList, n.Body)
	case *ast.ClassStaticBlock:
		r.function(&ast.ParameterList{}, n.Block)
	case *ast.ClassDeclaration:
		r.assign(n.Class.Name, n.Class)
		r.class(n.Class)
	case *ast.ClassLiteral:
		r.open()
		r.ownName(n.Name, n)
		r.class(n)
		r.close()
	case *ast.BlockStatement:
		r.open()
		r.block(n.List)
		r.close()
	case *ast.SwitchStatement:
		r.walk(n.Discriminant)
		r.open()
		for _, c := range n.Body {
			syntax.Lexicals(c.Consequent, r.declare)
		}
		for _, c := range n.Body {
			r.walk(c)
		}
		r.close()
	case *ast.CatchStatement:
		r.open()
		syntax.Names(n.Parameter, r.declare)
		r.assign(n.Parameter, nil)
		r.walk(n.Body)
		r.close()
	case *ast.ForStatement:
		r.open()
		syntax.Names(n.Initializer, r.declare)
		r.walk(n.Initializer)
		r.walk(n.Test)
		r.walk(n.Update)
		r.walk(n.Body)
		r.close()
	case *ast.ForInStatement:
		r.forEach(n.Into, n.Source, n.Body)
	case *ast.ForOfStatement:
		r.forEach(n.Into, n.Source, n.Body)
	default:
		return false
	}
	return true
}

// ownName declares the name that a function or class expression has inside.
func (r *resolver) ownName(name *ast.Identifier, self ast.Expression) {
	if name != nil {
		r.declare(name)
		r.assign(name, self)
	}
}

func (r *resolver) function(params *ast.ParameterList, body ast.ConciseBody) {
	wasStrict := r.strict
	r.open()
	syntax.Names(params, r.declare)
	for _, p := range params.List {
		r.assign(p.Target, nil)
		r.walk(p.Initializer)
	}
	r.assign(params.Rest, nil)
	if block, ok := body.(*ast.BlockStatement); ok {
		r.strict = r.strict || saysUseStrict(block.List)
		r.hoist(block)
		r.block(block.List)
	} else {
		r.walk(body)
	}
	r.close()
	r.strict = wasStrict
}

func (r *resolver) class(n *ast.ClassLiteral) {
	wasStrict := r.strict
	r.strict = true
	r.walk(n.SuperClass)
	for _, element := range n.Body {
		r.walk(element)
	}
	r.strict = wasStrict
}

func (r *resolver) block(list []ast.Statement) {
	syntax.Lexicals(list, r.declare)
	for _, s := range list {
		r.walk(s)
	}
}

func (r *resolver) forEach(into ast.ForInto, source ast.Expression, body ast.Statement) {
	r.walk(source)
	r.open()
	switch into := into.(type) {
	case *ast.ForDeclaration:
		syntax.Names(into, r.declare)
		r.assign(into.Target, nil)
	case *ast.ForIntoVar:
		r.assign(into.Binding.Target, nil)
		r.walk(into.Binding.Initializer)
	case *ast.ForIntoExpression:
		r.assign(into.Expression, nil)
	}
	r.walk(body)
	r.close()
}

func saysUseStrict(body []ast.Statement) bool {
	for _, s := range body {
		directive, ok := syntax.Expression(s).(*ast.StringLiteral)
		if !ok {
			return false
		}
		if directive.Value == "use strict" {
			return true
		}
	}
	return false
}

// hoist declares a function's var names, and in sloppy mode the functions in
// its blocks. It enters no expression, so it sees each statement only once.
func (r *resolver) hoist(body *ast.BlockStatement) {
	syntax.Walk(body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Binding:
			syntax.Names(n, r.declare)
		case *ast.FunctionDeclaration:
			if !r.strict {
				syntax.Names(n, r.declare)
			}
		case *ast.LexicalDeclaration, ast.Expression:
		default:
			return true
		}
		return false
	})
}

// declare adds a name to the innermost scope.
func (r *resolver) declare(id *ast.Identifier) {
	if outer := r.visible[id.Name]; outer == nil || outer.depth != r.depth {
		v := &variable{name: id.Name, depth: r.depth, shadows: outer, imported: r.depth == 1 && id.Idx == 0}
		r.visible[id.Name] = v
		r.declared = append(r.declared, v)
	}
}

// patternProperty splits `key: target = fallback`, or its shorthand.
func patternProperty(p ast.Property) (key, target, fallback ast.Expression) {
	switch p := p.(type) {
	case *ast.PropertyShort:
		return &ast.StringLiteral{Idx: p.Name.Idx, Value: p.Name.Name}, &p.Name, p.Initializer
	case *ast.PropertyKeyed:
		if withDefault, ok := p.Value.(*ast.AssignExpression); ok {
			return p.Key, withDefault.Left, withDefault.Right
		}
		return p.Key, p.Value, nil
	}
	return nil, nil, nil
}

func (r *resolver) lookup(id *ast.Identifier) *variable {
	v := r.visible[id.Name]
	if v == nil && r.earlier != nil && id.Name != "process" && r.earlier(id.Name.String()) {
		v = &variable{name: id.Name, writes: 1} // by an earlier script, of a value that is not known
		r.visible[id.Name] = v
	}
	if v != nil {
		r.variables.add(id, v)
	}
	return v
}

func (r *resolver) binding(b *ast.Binding, lexical bool) {
	if b.Initializer != nil {
		r.assign(b.Target, b.Initializer)
		r.walk(b.Initializer)
	}
	if id, ok := b.Target.(*ast.Identifier); ok {
		if v := r.lookup(id); v != nil {
			v.initialised = lexical && b.Initializer != nil
		}
	}
}

// assign records that target is given source, which is nil if not known. It
// walks target but not source.
func (r *resolver) assign(target, source ast.Expression) {
	switch t := target.(type) {
	case *ast.Identifier:
		if v := r.lookup(t); v != nil {
			v.writes++
			v.source = source
		}
	case *ast.AssignExpression:
		r.assign(t.Left, nil)
		r.walk(t.Right)
	case *ast.ArrayPattern:
		for _, element := range t.Elements {
			r.assign(element, nil)
		}
		r.assign(t.Rest, nil)
	case *ast.ObjectPattern:
		for _, p := range t.Properties {
			key, target, fallback := patternProperty(p)
			pick := &ast.BracketExpression{Left: source, Member: key}
			r.picks[p] = pick
			r.walk(key)
			r.assign(target, pick)
			r.walk(fallback)
		}
		r.assign(t.Rest, nil)
	case *ast.DotExpression:
		r.definesName(t.Identifier.Name)
		r.walk(t)
	default:
		r.walk(t)
	}
}

func (r *resolver) defines(key ast.Expression) {
	if name, ok := key.(*ast.StringLiteral); ok {
		r.definesName(name.Value)
	}
}

func (r *resolver) definesName(name unistring.String) {
	if plainMethod(string(name)) {
		r.ownMethods[string(name)] = true
	}
}
