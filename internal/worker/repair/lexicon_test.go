package repair

import (
	"strconv"
	"testing"
	"unsafe"

	"github.com/dop251/goja"
)

func TestLexiconSharesWhatTheEngineCopies(t *testing.T) {
	vm := goja.New()
	word := func() goja.Value {
		v, _ := vm.RunString(`var n = 1; "word" + n`)
		return v
	}
	same := func(a, b goja.Value) bool { return unsafe.StringData(a.String()) == unsafe.StringData(b.String()) }
	if same(word(), word()) {
		t.Error("goja now shares equal strings")
	}
	var l lexicon
	for i := range fewWords + maxWords + 10 {
		l.shared(vm.ToValue("w" + strconv.Itoa(i)))
	}
	if len(l.words) != 10 || !same(l.shared(word()), l.shared(word())) {
		t.Errorf("it holds %d words, or did not share one", len(l.words))
	}
}
