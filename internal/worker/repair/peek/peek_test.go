package peek

import (
	"testing"

	"github.com/dop251/goja"
)

func object(t *testing.T, code string) *goja.Object {
	v, err := goja.New().RunString(code)
	if err != nil {
		t.Fatal(err)
	}
	return v.(*goja.Object)
}

func TestPlain(t *testing.T) {
	p, ok := Plain(object(t, `Object.defineProperty({a: 1, get b() {}}, "c", {value: 3})`))
	if !ok || len(p.Names) != 3 || p.Data("a").ToInteger() != 1 || p.Data("b") != nil || p.Data("c") != nil || p.Data("toString") != nil {
		t.Errorf("got %v, %v", p, ok)
	}
	for _, code := range []string{`[]`, `new Proxy({}, {})`, `new Map`, `() => {}`, `Math`, `new String("a")`} {
		if _, ok := Plain(object(t, code)); ok {
			t.Errorf("%s is plain", code)
		}
	}
}

func TestElements(t *testing.T) {
	if list, ok := Elements(object(t, `[1, undefined, "a"]`)); !ok || len(list) != 3 {
		t.Errorf("got %v, %v", list, ok)
	}
	for _, code := range []string{`[1, , 2]`, `Array(3)`, `a = [1]; a.length = 2; a`, `Object.freeze([1])`, `Object.defineProperty([], 0, {get() {}})`, `({length: 0})`, `new Proxy([], {})`} {
		if _, ok := Elements(object(t, code)); ok {
			t.Errorf("%s is dense", code)
		}
	}
}
