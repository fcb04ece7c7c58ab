package tools

import (
	"strings"

	"github.com/sandbox/sandbox/internal/plaintext"
)

// An index is what searches need of the tools of a Config. It is made once, by the
// first search, and serves every subset too. Its slices are by tool.id.
type index struct {
	words []posting
	sizes [][fields]float64 // how many different words each field has, without fillers
	plain []string          // the names, as Near compares them
	lower []string          // the texts in which discover looks
	size  int               // about the work of looking up one term
}

// The fields of a tool that are searched.
const (
	inName    = iota
	inSummary // the first sentence of the description
	inRest
	fields
)

// A posting is a word, and the ids of the tools that have it in each field.
type posting struct {
	word string
	in   [fields][]int32
}

func newIndex(tools []*tool) *index {
	x := &index{}
	byWord := map[string]int{}
	for _, t := range tools {
		description := plaintext.Clip(t.description, maxSearched)
		x.plain = append(x.plain, plainName(t.name))
		x.lower = append(x.lower, strings.ToLower(mcpName(t.name)+"\n"+t.name+"\n"+description))
		summary, _, _ := strings.Cut(strings.TrimSpace(description), "\n")
		summary, _, _ = strings.Cut(summary, ". ")
		var sizes [fields]float64
		for field, text := range [fields]string{t.name, summary, strings.TrimSpace(description)[len(summary):]} {
			for _, word := range words(text) {
				i, ok := byWord[word]
				if !ok {
					i, byWord[word] = len(x.words), len(x.words)
					x.words, x.size = append(x.words, posting{word: word}), x.size+len(word)
				}
				if ids := &x.words[i].in[field]; len(*ids) == 0 || (*ids)[len(*ids)-1] != t.id {
					*ids = append(*ids, t.id)
					if !isFiller(word) {
						sizes[field]++
					}
				}
			}
		}
		x.sizes = append(x.sizes, sizes)
	}
	x.size += len(tools)
	return x
}
