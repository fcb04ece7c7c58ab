package repair

import (
	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/worker/realm"
)

// goja's AsyncFunction and GeneratorFunction inherit from Function.prototype, and not
// from Function. It makes each with the first function of its kind, and so does this.

// A functionKind is a set of kinds: bit i stands for kindSamples[i].
type functionKind uint8

const (
	asyncFunction functionKind = 1 << iota
	generatorFunction
)

var kindSamples = [...]func() *goja.Program{realm.Fragment("(async function () {})"), realm.Fragment("(function* () {})")}

func (p *pass) noteKind(async, generator bool) {
	if async {
		p.needs.kinds |= asyncFunction
	}
	if generator {
		p.needs.kinds |= generatorFunction
	}
}

func mendKinds(r *realm.Realm, kinds functionKind) {
	mended := realm.State[functionKind](r)
	for i, sample := range kindSamples {
		if kind := functionKind(1) << i; kinds&^*mended&kind != 0 {
			*mended |= kind
			if constructor, ok := r.RunProgram(sample()).(*goja.Object).Get("constructor").(*goja.Object); ok {
				_ = constructor.SetPrototype(r.Standard("Function")) // fails only if the script froze it
			}
		}
	}
}
