package repair

import (
	"math/big"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// goja's BigInt.prototype has a length of 0 and a name, so a BigInt passes for an empty list.
var bigIntLibrary = realm.Amended("BigInt", func(_ *realm.Realm, class *goja.Object) *goja.Object {
	prototype := class.Get("prototype").(*goja.Object)
	_, _ = prototype.Delete("length"), prototype.Delete("name") // these fail only if the script froze it
	return class
})

// noteBigInt has that mended for a file that makes BigInts without naming the class.
func (p *pass) noteBigInt(n *ast.NumberLiteral) {
	if _, ok := n.Value.(*big.Int); ok {
		p.needs.globals = append(p.needs.globals, "BigInt")
	}
}
