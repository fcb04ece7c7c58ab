package repair

import (
	"testing"

	"github.com/dop251/goja"
)

func TestGojaStillRefusesAnInheritedGlobal(t *testing.T) {
	vm := goja.New()
	_, err := vm.RunString(`Object.setPrototypeOf(globalThis, {lazy: 0})`)
	if _, strict := vm.RunString(`"use strict"; lazy = 1`); err != nil || strict == nil {
		t.Errorf("strict code can assign to it (%v): noteGlobals need not look for assignments", err)
	}
}
