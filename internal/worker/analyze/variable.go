package analyze

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"
)

// A variable is a name that the script declares.
type variable struct {
	name    unistring.String
	depth   int       // of its scope
	shadows *variable // the same name, further out

	writes      int
	source      ast.Expression // what the last write gave it; nil if not known
	initialised bool           // by let or const, so it is never read before that write
	read        bool
	imported    bool // resolve declares these at the top, with no place

	valued bool // the second pass has worked out value
	value  value
}

// constant gives the one expression that is ever assigned to v, or nil.
func (v *variable) constant() ast.Expression {
	if v == nil || v.writes != 1 {
		return nil
	}
	return v.source
}

// references maps identifiers to variables. It is indexed by place in the
// source, which is much quicker than a Go map.
type references struct {
	first  []int32 // by Idx: one more than an index into list
	list   []reference
	others map[*ast.Identifier]*variable // made by the compiler, with no place of their own
}

type reference struct {
	id       *ast.Identifier
	variable *variable
}

func newReferences(script *ast.FunctionLiteral) references {
	size := max(int(script.Body.RightBrace), 0)
	return references{
		first:  make([]int32, size),
		list:   make([]reference, 0, size/8),
		others: map[*ast.Identifier]*variable{},
	}
}

func (r *references) add(id *ast.Identifier, v *variable) {
	switch at := uint(id.Idx); {
	case at < uint(len(r.first)) && r.first[at] == 0:
		r.list = append(r.list, reference{id, v})
		r.first[at] = int32(len(r.list))
	case r.of(id) != v:
		r.others[id] = v
	}
}

// of gives the variable that id names, or nil for a global.
func (r *references) of(id *ast.Identifier) *variable {
	if at := uint(id.Idx); at < uint(len(r.first)) {
		if r.first[at] == 0 {
			return nil
		}
		if ref := r.list[r.first[at]-1]; ref.id == id {
			return ref.variable
		}
	}
	return r.others[id]
}
