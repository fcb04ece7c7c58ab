package main

import "testing"

func TestEveryGuardIsStillThere(t *testing.T) {
	for _, g := range guards() {
		if _, err := g.without("../../.."); err != nil {
			t.Error(err)
		}
	}
}
