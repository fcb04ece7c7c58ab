package repair

import (
	"slices"

	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/syntax"
)

// If a break or continue stands directly in a finally block, goja gives its target to every
// other one that leaves the try statement, even to those that come before it in that block.
// It does not look into a nested block.
func nestJumps(try *ast.TryStatement) {
	if slices.ContainsFunc(try.Finally.List, func(s ast.Statement) bool { _, ok := s.(*ast.BranchStatement); return ok }) {
		try.Finally = syntax.Block(try.Try, try.Finally)
	}
}
