package repair

import (
	"reflect"

	"github.com/dop251/goja"
)

// A lexicon lets records share the short strings that recur in them, such as names and
// categories. goja keeps a copy for each time that one is computed.
type lexicon struct {
	seen  int
	words map[string]goja.Value
}

const (
	// fewWords is how many strings a script puts in records before any is looked up.
	fewWords = 4096
	// A full lexicon is about 1 MB, and starts again.
	maxWords, maxWordLength = 14_000, 24
)

// shared returns v, or an equal string that came before it.
func (l *lexicon) shared(v goja.Value) goja.Value {
	if reflect.TypeOf(v).Kind() != reflect.String { // goja's type for ASCII
		return v
	}
	word := v.String()
	if l.seen++; l.seen <= fewWords || len(word) > maxWordLength {
		return v
	}
	if known, ok := l.words[word]; ok {
		return known
	}
	if l.words == nil || len(l.words) == maxWords {
		l.words = map[string]goja.Value{}
	}
	l.words[word] = v
	return v
}
