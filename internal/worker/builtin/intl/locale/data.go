package locale

import (
	"embed"
	"io"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
)

// Inflate returns the text of the brotli file NAME.br.
func Inflate(files embed.FS, name string) string {
	var text strings.Builder
	file, err := files.Open(name + ".br")
	if err == nil {
		_, err = io.Copy(&text, brotli.NewReader(file))
	}
	if err != nil {
		panic("locale data " + name + ": " + err.Error())
	}
	return text.String()
}

// Line returns the rest of the line of text that starts with key and a tab. The
// first line of text is empty.
func Line(text, key string) (value string, ok bool) {
	_, rest, ok := strings.Cut(text, "\n"+key+"\t")
	value, _, _ = strings.Cut(rest, "\n")
	return value, ok
}

// A Memo keeps what a process has loaded. Its keys must come from a fixed set.
type Memo[V any] struct{ values sync.Map }

// Get returns the value of key, loading it if need be.
func (m *Memo[V]) Get(key string, load func(string) V) V {
	v, ok := m.values.Load(key)
	if !ok {
		v, _ = m.values.LoadOrStore(key, load(key))
	}
	return v.(V)
}
