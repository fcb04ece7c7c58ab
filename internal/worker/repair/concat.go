package repair

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
	"github.com/sandbox/sandbox/internal/worker/repair/peek"
)

// goja's concat defines each element as a property, at many times the cost of a copy. That
// shows in all = all.concat(more), which copies every element again in each round.
func concatLists(vm *goja.Runtime, engine realm.Native) realm.Native {
	const most = 1 << 20 // more elements than this are not allocated at a stroke
	return func(call goja.FunctionCall) goja.Value {
		first, ok := peek.ListOf(call.This)
		if !ok || !first.PlainSpecies() {
			return engine(call)
		}
		operands := append([]goja.Value{call.This}, call.Arguments...)
		parts, length := make([][]goja.Value, len(operands)), 0
		for i, v := range operands {
			parts[i] = operands[i : i+1]
			if list, ok := peek.ListOf(v); ok {
				parts[i] = list.Elements()
			} else if peek.KindOf(v) == peek.Array {
				return engine(call)
			}
			if length += len(parts[i]); length > most || peek.MayHaveSymbol(v, goja.SymIsConcatSpreadable) {
				return engine(call)
			}
		}
		all := vm.NewArray()
		peek.Fill(all, slices.Concat(parts...))
		return all
	}
}
