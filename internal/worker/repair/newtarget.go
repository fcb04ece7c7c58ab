package repair

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// In goja a plain call keeps the new.target of its caller. A function that uses new.target
// asks, when it starts, whether the value is its own. See Realm.NewTarget.

const ownTarget = "%target"

func (p *pass) newTarget(e *ast.MetaProperty) ast.Expression {
	owner := p.frame.owner()
	switch fn := owner.function; {
	case owner.outer == nil && p.generated:
		return p.callersNewTarget(e)
	case fn == nil:
		return e
	case fn.Async || fn.Generator:
		return syntax.Undefined(e.Idx)
	case e.Idx < fn.Body.LeftBrace:
		return p.Hook("newTarget", e.Idx, e)
	}
	owner.newTarget = e
	return syntax.Name(ownTarget, e.Idx)
}

// owner gives the frame whose new.target f has.
func (f *frame) owner() *frame {
	for f.arrow {
		f = f.outer
	}
	return f
}

// keepNewTarget is given each direct eval, whose code may ask for it.
func (p *pass) keepNewTarget(at file.Idx) {
	if owner := p.frame.owner(); owner.function != nil && at > owner.function.Body.LeftBrace {
		owner.newTarget = &ast.MetaProperty{Meta: syntax.Name("new", at), Property: syntax.Name("target", at), Idx: at}
	}
}

// callersNewTarget reads what keepNewTarget has kept.
func (p *pass) callersNewTarget(e *ast.MetaProperty) ast.Expression {
	i := slices.IndexFunc(p.scopes, func(s peek.Scope) bool { return s.Has(ownTarget) || s.HasThis() })
	if (i < 0 || !p.scopes[i].Has(ownTarget)) && p.needs.Refusal == nil {
		p.needs.Refusal = &Refusal{"In eval, new.target is supported only in the body of a function", e.Idx}
	}
	return syntax.Name(ownTarget, e.Idx)
}

func (p *pass) declareNewTarget(body *ast.BlockStatement) {
	e := p.frame.newTarget
	if e == nil {
		return
	}
	value := syntax.Undefined(e.Idx)
	if fn := p.frame.function; !fn.Async && !fn.Generator {
		value = p.Hook("newTarget", e.Idx, e)
	}
	syntax.Prepend(&body.List, syntax.Declare(token.CONST, e.Idx, syntax.Name(ownTarget, e.Idx), value))
}
