package compile

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// A file with import or export statements starts:
//
//	export(() => a, () => b)      so that a module in a cycle finds them
//	x = bindLater("m", "x")       for a function that such a module calls early
//	p = import("m")               for each module, in order
//	p && await p                  for each that may have a top-level await
//	x = bind("m", "x")
//
// Each read of x becomes x(), so that it sees what the module's variable holds now.

// A read is a place where an imported variable is used.
type read struct {
	id      *ast.Identifier
	replace func(ast.Expression)
}

// findUses fills in l.reads and l.used.
func (l *linker) findUses() {
	imported := map[string]bool{}
	for _, q := range l.module.requests {
		for _, b := range q.bindings {
			imported[b.local] = b.local != ""
		}
	}
	if len(imported) == 0 {
		return
	}
	l.used, l.reexported = map[string]bool{}, map[string]bool{}
	for _, s := range l.wrapper.Body.List {
		syntax.FreeReads(s, imported, func(id *ast.Identifier, replace func(ast.Expression)) {
			l.reads, l.used[id.Name.String()] = append(l.reads, read{id, replace}), true
		})
	}
	for _, e := range l.exported {
		l.used[e.local], l.reexported[e.local] = true, !l.used[e.local] || l.reexported[e.local]
	}
}

// dropped reports whether b is left out: in TypeScript, what is not used as a value may be a type.
func (l *linker) dropped(b binding) bool {
	return b.local != "" && !l.used[b.local] && l.isTypeScript()
}

// runs reports whether q's module is loaded.
func (l *linker) runs(q request) bool {
	return q.always || l.Dialect.keepsImports || slices.ContainsFunc(q.bindings, func(b binding) bool { return !l.dropped(b) }) || len(q.bindings) == 0 && !l.isTypeScript()
}

// imports lists what the file asks for.
func (l *linker) imports() (list []Import) {
	for _, q := range l.module.requests {
		if runs := l.runs(q); runs || l.Session != nil {
			imp := Import{Name: q.module, Optional: !runs}
			imp.Line, imp.Column = l.source.position(l.source.body, q.offset)
			for _, b := range q.bindings {
				imp.Locals, imp.Taken = append(imp.Locals, b.local), append(imp.Taken, b.name)
			}
			list = append(list, imp)
		}
	}
	for _, call := range l.dynamics {
		line, column := l.position(call.Callee.Idx0())
		list = append(list, Import{Name: syntax.Text(call.ArgumentList[0]), Dynamic: true, Line: line, Column: column})
	}
	return list
}

// site gives the position in the tree of the statement at offset.
func (l *linker) site(offset int) file.Idx {
	i, _ := slices.BinarySearch(l.module.marked, offset)
	return l.sites[i]
}

// linkImports puts the start in. Going before a directive is safe: such a file is inside a strict function.
func (l *linker) linkImports() {
	var early, load, wait, bind []ast.Statement
	evals := l.Session == nil && (strings.Contains(l.text.code, "eval") || strings.Contains(l.text.code, `\u`)) && callsEval(l.wrapper.Body)
	add := func(list *[]ast.Statement, e ast.Expression) { *list = append(*list, syntax.Statement(e)) }
	for i, q := range l.module.requests {
		at := l.site(q.offset)
		module := syntax.String(q.module, at)
		if l.runs(q) && strings.HasPrefix(q.module, "node:") {
			add(&load, l.Hook("import", at, module))
		} else if l.runs(q) {
			pending := l.Variable("pending "+strconv.Itoa(i), at)
			add(&load, syntax.Assign(pending, l.Hook("import", at, module)))
			add(&wait, syntax.Binary(pending, token.LOGICAL_AND, &ast.AwaitExpression{Await: at, Argument: pending}))
			l.wrapper.Async = true
		}
		for _, b := range q.bindings {
			export := []ast.Expression{module, syntax.String(b.name, at)}
			if b.whole {
				export = export[:1]
			}
			switch {
			case b.local == "":
				if !b.whole && (!l.Module || !l.isTypeScript()) { // a module may pass a type on
					add(&bind, l.Hook("bind", at, export...))
				}
				continue
			case l.Session != nil && l.dropped(b):
				add(&bind, l.Hook("declareIfPresent", at, append([]ast.Expression{syntax.String(b.local, at)}, export...)...))
			case l.Session != nil:
				add(&bind, l.Hook("declareImport", at, syntax.String(b.local, at), l.Hook("bind", at, export...)))
			case l.dropped(b):
			case l.reexported[b.local] && l.isTypeScript():
				add(&early, syntax.Assign(l.getter(b.local, at), l.Hook("bindLater", at, export...))) // it could be a type
			default:
				if l.Module {
					add(&early, syntax.Assign(l.getter(b.local, at), l.Hook("bindLater", at, export...)))
				}
				add(&bind, syntax.Assign(l.getter(b.local, at), l.Hook("bind", at, export...)))
			}
			// The variable itself serves to refuse an assignment or a second declaration.
			if !l.dropped(b) || l.declared[b.local] == 0 {
				l.placeholders = append(l.placeholders, syntax.Declare(token.CONST, at, syntax.Name(b.local, at), syntax.Undefined(at)))
				if evals {
					l.placeholders = append(l.placeholders, syntax.Declare(token.CONST, at, syntax.Name(importGetter+b.local, at), l.Hook("bindLater", at, export...)))
				}
			}
		}
	}
	for _, r := range l.reads {
		if l.Session == nil { // whose scope calls the getter
			r.replace(syntax.Call(l.getter(r.id.Name.String(), r.id.Idx), r.id.Idx))
		}
	}
	if at := l.wrapper.Body.LeftBrace; len(l.getters) > 0 {
		add(&early, l.Hook("export", at, l.getters...))
	}
	*l.top = slices.Concat(l.placeholders, early, load, wait, bind, *l.top)
}

func (l *linker) getter(local string, at file.Idx) *ast.Identifier {
	return l.Variable("import "+local, at)
}

// resolveExports fills in l.exports and l.getters.
func (l *linker) resolveExports() *failure {
	if !l.module.exporting {
		return nil
	}
	imported := map[string]Export{}
	for _, q := range l.module.requests {
		for _, b := range q.bindings {
			imported[b.local] = Export{Module: q.module, Name: b.name, Whole: b.whole}
		}
	}
	l.exports = map[string]Export{}
	seen, getters := map[string]export{}, map[string]int{}
	for _, e := range l.exported {
		target, foreign := imported[e.local]
		switch first, again := seen[e.name]; {
		case again && (first.local != e.local || e.local == ""): // overloads and merged declarations repeat a name
			return &failure{"Duplicate export of " + quote(e.name), l.source.body.origin(e.offset)}
		case e.local == "":
			target = e.from
		case foreign:
		case l.declared[e.local] != 0 || l.Session != nil && l.Session.Declared(e.local):
			if _, ok := getters[e.local]; !ok {
				at := cmp.Or(l.declared[e.local], l.site(e.offset)) // an error takes the name from there
				getters[e.local], l.getters = len(l.getters), append(l.getters, syntax.Arrow(at, syntax.Name(e.local, at)))
			}
			target = Export{Getter: getters[e.local]}
		case l.isTypeScript():
			continue // a type
		default:
			return &failure{quote(e.local) + " is exported, but is not a variable of this file", l.source.body.origin(e.offset)}
		}
		seen[e.name], l.exports[e.name] = e, target
	}
	return nil
}
