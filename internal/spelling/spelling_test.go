package spelling

import "testing"

func TestDistance(t *testing.T) {
	const limit = 2
	for word, want := range map[string]int{
		"timeout": 0, "timeot": 1, "timeoutt": 1, "tineout": 1, "timeuot": 1, "itmeot": 2, "memory": limit + 1, "": limit + 1,
	} {
		if got := min(Distance(word, "timeout", limit), limit+1); got != want {
			t.Errorf("%q is %d edits from timeout, want %d", word, got, want)
		}
	}
}
