package main

import "testing"

func TestAnswer(t *testing.T) {
	if got := answer(); got != "42 <nil>" {
		t.Fatal(got)
	}
}
