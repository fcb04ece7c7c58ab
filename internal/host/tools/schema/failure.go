package schema

import (
	"fmt"
	"slices"
	"strings"
)

// maxListed bounds the names, values or alternatives that a message lists.
const maxListed = 20

// A failure is a value that breaks a schema. Most are dropped when another
// branch of a union matches, so the words are put together only at the end.
type failure struct {
	at value
	// One of these is set.
	types        []string
	choices      []value
	alternatives []*failure
	words        func() string
}

func fail(at value, words func() string) *failure { return &failure{at: at, words: words} }

func (f *failure) message(detailed bool) string { return f.at.path() + " " + f.problem(detailed) }

func (f *failure) problem(detailed bool) string {
	switch {
	case f.words != nil:
		return f.words()
	case f.types != nil:
		return "must be of type " + strings.Join(f.types, " or ") + ", not " + f.at.kind()
	case f.choices != nil:
		return "must be " + listOf(f.choices, func(v value) string { return fmt.Sprintf("%.*s", maxQuoted, v.raw()) }, " or ")
	case f.alternatives == nil:
		return "is not allowed"
	case detailed:
		return "matches no alternative: either " + listOf(f.alternatives, func(f *failure) string { return f.message(false) }, "; or ")
	}
	return "must match one of the schema's alternatives"
}

func listOf[T any](items []T, format func(T) string, separator string) string {
	if len(items) == 0 {
		return "none"
	}
	var words []string
	for _, item := range items[:min(len(items), maxListed)] {
		words = append(words, format(item))
	}
	if len(items) > maxListed {
		words = append(words, fmt.Sprintf("%d more", len(items)-maxListed))
	}
	return strings.Join(words, separator)
}

// merge explains why v matches no branch of a union. It leaves out the branches
// that were plainly not meant: those for another type, or with another tag.
func merge(v value, failures []*failure) *failure {
	for _, unmeant := range []func(*failure) bool{
		func(f *failure) bool { return f.at == v && f.types != nil },
		func(f *failure) bool { return f.at != v && len(f.choices) == 1 },
	} {
		if meant := slices.DeleteFunc(slices.Clone(failures), unmeant); len(meant) > 0 {
			failures = meant
		}
	}
	if len(failures) == 1 {
		return failures[0]
	}
	merged := &failure{at: failures[0].at}
	for _, f := range failures {
		merged.types = append(merged.types, f.types...)
		merged.choices = append(merged.choices, f.choices[:min(len(f.choices), maxListed+1)]...)
		if f.at != merged.at || f.types == nil && f.choices == nil || merged.types != nil && merged.choices != nil {
			return &failure{at: v, alternatives: flatten(failures)}
		}
	}
	slices.Sort(merged.types)
	merged.types = slices.Compact(merged.types)
	return merged
}

// flatten drops the alternatives' own alternatives, which are never shown, so
// that a failure does not hold on to a tree of them.
func flatten(failures []*failure) []*failure {
	for _, f := range failures {
		if f.alternatives != nil {
			f.alternatives = []*failure{}
		}
	}
	return failures
}
