package tools

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sandbox/sandbox/internal/wire"
)

const (
	// MaxMatches is the most that Search returns.
	MaxMatches = 20
	maxTerms   = 16
	// maxSearched is how much of a description is searched, and returned.
	maxSearched    = 2 << 10
	maxSuggestions = 3
)

// A Match is a tool that Search found.
type Match struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// Search returns at most limit tools that share a word with query, best first.
// A word counts for more in a name than in a description, and for more the
// fewer tools have it. A query with no words matches every tool.
func (s *Set) Search(query string, limit int) []Match {
	query = clip(query, wire.MaxToolText)
	terms := strings.Fields(words(query))
	scores, weights := make([]float64, len(s.tools)), make([]float64, len(s.tools))
	for _, term := range terms[:min(len(terms), maxTerms)] {
		whole, found := " "+term+" ", 0.0
		for i, t := range s.tools {
			if weights[i] = t.weight(whole); weights[i] > 0 {
				found++
			}
		}
		rarity := math.Log(1 + float64(len(s.tools))/max(found, 1))
		for i, weight := range weights {
			scores[i] += weight * rarity
		}
	}
	var order []int
	named := s.find(strings.TrimPrefix(strings.TrimSpace(query), "tools."))
	for i, t := range s.tools {
		if t == named {
			scores[i] = math.Inf(1)
		}
		if scores[i] > 0 || len(terms) == 0 {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	matches := []Match{}
	for _, i := range order[:max(0, min(len(order), limit, MaxMatches))] {
		matches = append(matches, Match{s.tools[i].name, clip(s.tools[i].description, maxSearched)})
	}
	return matches
}

// weight scores a word, which has a space at each end.
func (t *tool) weight(whole string) (weight float64) {
	t.indexed.Do(func() { t.nameWords, t.descriptionWords = words(t.name), words(clip(t.description, maxSearched)) })
	in := func(text string) float64 {
		switch word := whole[1 : len(whole)-1]; {
		case strings.Contains(text, whole):
			return 2
		case len(word) > 2 && strings.Contains(text, word):
			return 1
		}
		return 0
	}
	return 3*in(t.nameWords) + in(t.descriptionWords)
}

// words splits text at punctuation and in camelCase, lowers it, drops plural
// endings, and puts a space on each side of each word.
func words(text string) string {
	var b strings.Builder
	before := ' '
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			r = ' '
		} else if unicode.IsUpper(r) && unicode.IsLower(before) {
			b.WriteByte(' ')
		}
		b.WriteRune(unicode.ToLower(r))
		before = r
	}
	list := strings.Fields(b.String())
	for i, word := range list {
		if stem, ok := strings.CutSuffix(word, "ies"); ok && len(stem) > 2 {
			list[i] = stem + "y"
		} else if len(word) > 3 && !strings.HasSuffix(word, "ss") {
			list[i] = strings.TrimSuffix(word, "s")
		}
	}
	return " " + strings.Join(list, " ") + " "
}

// Near returns a few names that may have been meant by one that s lacks.
func (s *Set) Near(name string) []string {
	plain := func(name string) string {
		return strings.Map(func(r rune) rune {
			if r == '-' || r == '_' || r == '.' {
				return -1
			}
			return unicode.ToLower(r)
		}, name)
	}
	const maxEdits = 3
	wanted := plain(clip(strings.TrimPrefix(name, mcpPrefix), wire.MaxToolName))
	limit := min(maxEdits, 1+len(wanted)/4)
	var byEdits [maxEdits + 1][]string
	for _, t := range s.tools {
		if edits := Distance(wanted, plain(t.name), limit); edits <= limit {
			byEdits[edits] = append(byEdits[edits], t.name)
		}
	}
	near := slices.Concat(byEdits[:]...)
	if len(near) == 0 {
		for _, m := range s.Search(name, maxSuggestions) {
			near = append(near, m.Name)
		}
	}
	return near[:min(len(near), maxSuggestions)]
}

// Distance counts the edits between a and b, a swap of neighbours being one. It
// gives up with a count over limit, so its cost is linear in their length.
func Distance(a, b string, limit int) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	switch {
	case a == "" || b == "":
		return len(a) + len(b)
	case limit == 0 || max(len(a)-len(b), len(b)-len(a)) > limit:
		return limit + 1
	}
	least := min(Distance(a[1:], b[1:], limit-1), Distance(a[1:], b, limit-1), Distance(a, b[1:], limit-1))
	if len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] {
		least = min(least, Distance(a[2:], b[2:], limit-1))
	}
	return least + 1
}

// clip returns at most limit bytes of s, as valid UTF-8.
func clip(s string, limit int) string { return strings.ToValidUTF8(s[:min(len(s), limit)], "") }
