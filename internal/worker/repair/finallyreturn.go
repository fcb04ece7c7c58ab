package repair

import (
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// goja has one place for the value of a return that waits for a finally block. A return
// inside that block overwrites it, even if it is abandoned in its turn. So such a return
// is put off until the block has been left:
//
//	finally { let v; done: { returning: { … v = x; break returning; … break done } return v } }
func postponeReturns(try *ast.TryStatement) {
	try.Finally = returnAfter(try.Finally, try.Try)
}

// returnAfter gives a block that does what block does, and returns only from its own top level.
// Its names are made from at.
func returnAfter(block *ast.BlockStatement, at file.Idx) *ast.BlockStatement {
	name := func(role string) *ast.Identifier { return syntax.Name("%"+role+strconv.Itoa(int(at)), at) }
	leave := func(label string) ast.Statement {
		return &ast.BranchStatement{Idx: at, Token: token.BREAK, Label: name(label)}
	}
	found := false
	syntax.Statements(block, func(place *ast.Statement) {
		if r, ok := (*place).(*ast.ReturnStatement); ok {
			value := syntax.Undefined(at)
			if r.Argument != nil {
				value = syntax.Unnamed(r.Argument)
			}
			*place, found = syntax.Block(at, syntax.Statement(syntax.Assign(name("v"), value)), leave("returning")), true
		}
	})
	if !found {
		return block
	}
	return syntax.Block(at, syntax.Declare(token.LET, at, name("v"), nil), syntax.Label(name("done"), syntax.Block(at,
		syntax.Label(name("returning"), syntax.Block(at, block, leave("done"))),
		&ast.ReturnStatement{Return: at, Argument: name("v")},
	)))
}
