package repair

import (
	"sort"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// To delete a property, goja searches the object's names from the first and moves all that
// follow, so emptying an object is quadratic in any order. delete a[b] becomes
//
//	delete remove(a, t = b)[t]
//
// where the hook deletes what it can do quickly, and returns a. The operator
// then finds nothing to do, or does all the rest, errors included.
func (p *pass) hastenDelete(e *ast.UnaryExpression) {
	member, ok := e.Operand.(*ast.BracketExpression)
	if !ok || e.Operator != token.DELETE || syntax.IsAnonymous(member.Member) {
		return
	}
	if _, ok := member.Left.(*ast.SuperExpression); !ok {
		t := p.Variable(temporary, member.LeftBracket)
		member.Left, member.Member = p.Hook("remove", member.LeftBracket, member.Left, syntax.Assign(t, member.Member)), t
	}
}

func removeHook(*realm.Realm) realm.Native {
	find := new(nameFinder).find
	return func(call goja.FunctionCall) goja.Value {
		peek.Delete(call.Argument(0), call.Argument(1), find)
		return call.Argument(0)
	}
}

func deleteProperty(_ *goja.Runtime, engine realm.Native) realm.Native {
	remove := removeHook(nil)
	return func(call goja.FunctionCall) goja.Value {
		remove(call)
		return engine(call)
	}
}

// A nameFinder searches from both ends. Once that has cost more than numbering the names
// would, it numbers them, and bisects. The numbers are only a hint: they may be another object's.
type nameFinder struct {
	numbers  map[unistring.String]int // from 1
	searched int
}

// numberingCost is what it costs to number a name, in steps of a search.
const numberingCost = 32

func (f *nameFinder) find(names []unistring.String, name unistring.String) int {
	if number := f.numbers[name]; number != 0 {
		i := sort.Search(len(names), func(i int) bool {
			n := f.numbers[names[i]]
			return n == 0 || n >= number // a name that was added since comes later
		})
		delete(f.numbers, name)
		if i < len(names) && names[i] == name {
			return i
		}
	}
	i, last := 0, len(names)-1
	for names[i] != name && names[last-i] != name {
		i++
	}
	if f.searched += max(0, i-numberingCost); f.searched > numberingCost*len(names) {
		f.numbers, f.searched = make(map[unistring.String]int, len(names)), 0
		for i, other := range names {
			f.numbers[other] = i + 1
		}
		delete(f.numbers, name)
	}
	if names[i] == name {
		return i
	}
	return last - i
}
