package tools

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/sandbox/sandbox/internal/host/share"
)

// score returns how well each tool fits the terms, by tool.id.
//
// A term counts once, in the best field that has it, and for more the fewer tools have it.
// The sum grows with the share of the name and of the summary that the terms account for,
// and shrinks with each other word of the name: "create issue" is all of issues.create, and
// only part of issues.createComment.
func (s *Set) score(shift *share.Shift, terms []string) []float64 {
	x := s.index()
	scores, likeness, covered := make([]float64, len(x.plain)), make([][fields]float64, len(x.plain)), make([][fields]float64, len(x.plain))
	for _, term := range terms {
		if !shift.Spend(x.size) {
			break
		}
		x.lookUp(term, likeness)
		found := 0.0
		for _, t := range s.tools {
			found += slices.Max(likeness[t.id][:])
		}
		rarity := math.Log(1 + float64(len(s.tools))/max(found, 1))
		for id, l := range likeness {
			scores[id] += rarity * max(l[inName], 0.7*l[inSummary], 0.4*l[inRest])
			covered[id][inName] += l[inName]
			covered[id][inSummary] += l[inSummary]
		}
	}
	for id := range scores {
		part := func(field int) float64 { return min(1, covered[id][field]/max(1, x.sizes[id][field])) }
		unasked := x.sizes[id][inName] * (1 - part(inName))
		scores[id] *= (0.5 + part(inName)) / (1 + unasked/4) * (1 + part(inSummary)/5)
	}
	return scores
}

// lookUp sets, for each field of each tool, how like term its nearest word is, from 0 to 1.
func (x *index) lookUp(term string, likeness [][fields]float64) {
	clear(likeness)
	var others []string
	for _, group := range synonyms {
		if slices.Contains(group, term) {
			others = group
		}
	}
	for i := range x.words {
		p, like := &x.words[i], 0.5
		switch {
		case p.word == term:
			like = 1
		case slices.Contains(others, p.word), len(p.word) > 3 && strings.HasPrefix(term, p.word): // as "repo" is for "repository"
			like = 0.7
		case len(term) <= 2 || !strings.Contains(p.word, term):
			continue
		}
		for field, ids := range p.in {
			for _, id := range ids {
				likeness[id][field] = max(likeness[id][field], like)
			}
		}
	}
}

// synonyms are the verbs that APIs use for one another.
var synonyms = [...][]string{
	words("create add new make"), words("get read fetch retrieve show"), words("update edit modify change"),
	words("delete remove"), words("search find"),
}

func isFiller(word string) bool {
	switch word {
	case "a", "an", "the", "of", "to", "for", "in", "on", "at", "by", "from", "with", "and", "or", "i", "my", "is", "it":
		return true
	}
	return false
}

// termsOf returns the different words of a query, without fillers unless it has no others.
func termsOf(query string) []string {
	all := words(query)
	var terms []string
	for _, word := range all {
		if !isFiller(word) && !slices.Contains(terms, word) {
			terms = append(terms, word)
		}
	}
	if terms == nil {
		terms = all
	}
	return terms[:min(len(terms), maxTerms)]
}

// words splits text at punctuation and in camelCase, and gives the stems in lower case.
func words(text string) []string {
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
		list[i] = stem(word)
	}
	return list
}

// stem drops English endings, so that "merge", "merges", "merged" and "merging" are one word.
func stem(word string) string {
	if start, ok := strings.CutSuffix(word, "ies"); ok && len(start) > 2 {
		return start + "y"
	}
	if len(word) > 3 && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		word = strings.TrimSuffix(word, "s")
	}
	for _, ending := range [...]string{"ing", "ed", "e"} {
		if start, ok := strings.CutSuffix(word, ending); ok && len(start) > 3 {
			return start
		}
	}
	return word
}
