package tools

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/plaintext"
	"github.com/sandbox/sandbox/internal/spelling"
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

// Search returns at most limit tools that have a word of query, or one like it, best
// first. A query with no words matches every tool.
func (s *Set) Search(query string, limit int) []Match { return s.search(nil, query, limit) }

// search means nothing if shift is stopped.
func (s *Set) search(shift *share.Shift, query string, limit int) []Match {
	matches := []Match{}
	if limit = min(limit, MaxMatches); len(s.tools) == 0 || limit <= 0 {
		return matches
	}
	query = plaintext.Clip(query, wire.MaxToolText)
	terms := termsOf(query)
	scores := s.score(shift, terms)
	if named := s.find(strings.TrimPrefix(strings.TrimSpace(query), "tools.")); named != nil {
		scores[named.id] = math.Inf(1)
	}
	best := make([]*tool, 0, limit+1)
	for _, t := range s.tools {
		i := len(best)
		for i > 0 && scores[best[i-1].id] < scores[t.id] {
			i--
		}
		if i < limit && (scores[t.id] > 0 || len(terms) == 0) {
			best = slices.Insert(best, i, t)[:min(len(best)+1, limit)]
		}
	}
	for _, t := range best {
		matches = append(matches, Match{t.name, strings.ToValidUTF8(plaintext.Clip(t.description, maxSearched), "")})
	}
	return matches
}

func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == '.' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Near returns a few names that may have been meant by one that s lacks.
func (s *Set) Near(name string) []string {
	const maxEdits = 3
	wanted := plainName(plaintext.Clip(strings.TrimPrefix(name, mcpPrefix), wire.MaxToolName))
	limit := min(maxEdits, 1+len(wanted)/4)
	var byEdits [maxEdits + 1][]string
	for _, t := range s.tools {
		if edits := spelling.Distance(wanted, s.index().plain[t.id], limit); edits <= limit {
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
