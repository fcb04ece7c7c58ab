package matcher

import (
	_ "embed" // for the tables
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
)

//go:generate node generate.mjs

// tables is searched where it lies. Go's own tables are two versions of Unicode behind
// Node's, and lack the emoji and a third of the other properties.
//
// A line has names, each between spaces, and then a tab and numbers, each in base 36 as
// its difference from the one before. For a property those are the edges of a set, and any
// strings follow, each after a tab. For case/i and case/iu they are the pairs of a folding.
//
//go:embed unicode.txt
var tables string

func readTable(name string) (numbers []rune, texts string, found bool) {
	for line := range strings.Lines(tables) {
		names, rest, _ := strings.Cut(line[:len(line)-1], "\t")
		if rest == "" || !strings.Contains(names, " "+name+" ") {
			continue
		}
		rest, texts, _ = strings.Cut(rest, "\t")
		var n rune
		for word := range strings.FieldsSeq(rest) {
			step, _ := strconv.ParseInt(word, 36, 32) // a test reads every line
			n += rune(step)
			numbers = append(numbers, n)
		}
		return numbers, texts, true
	}
	return nil, "", false
}

// properties holds a class for each name that has been asked for and exists.
var properties sync.Map

// property gives the members of \p{name}, which the caller must not change.
func property(name string) (class, bool) {
	if known, ok := properties.Load(name); ok {
		return known.(class), true
	}
	keys := []string{"gc=" + name, name}
	if kind, value, ok := strings.Cut(name, "="); ok {
		short := map[string]string{
			"General_Category": "gc", "gc": "gc", "Script": "sc", "sc": "sc", "Script_Extensions": "scx", "scx": "scx",
		}[kind]
		keys = []string{short + "=" + value}
	}
	for _, key := range keys {
		edges, texts, found := readTable(key)
		if !found {
			continue
		}
		c := class{mayHaveStrings: texts != ""}
		for edge := range slices.Chunk(edges, 2) {
			c.set = append(c.set, span{edge[0], edge[1] - 1})
		}
		for text := range strings.FieldsSeq(texts) {
			c.strings = append(c.strings, []rune(text))
		}
		slices.SortFunc(c.strings, slices.Compare)
		properties.Store(name, c)
		return c, true
	}
	return class{}, false
}

// A folding lists, in order, the characters that match others when case is ignored.
// Those that match each other form a ring. The nil folding ignores nothing.
type folding []struct{ char, next rune }

var (
	unitFolding    = sync.OnceValue(func() folding { return readFolding("case/i") })
	unicodeFolding = sync.OnceValue(func() folding { return readFolding("case/iu") })
)

func readFolding(name string) folding {
	numbers, _, _ := readTable(name)
	f := make(folding, len(numbers)/2)
	for i := range f {
		f[i].char, f[i].next = numbers[2*i], numbers[2*i+1]
	}
	return f
}

func (f folding) from(c rune) folding {
	return f[sort.Search(len(f), func(i int) bool { return f[i].char >= c }):]
}

func (f folding) next(c rune) rune {
	if rest := f.from(c); len(rest) > 0 && rest[0].char == c {
		return rest[0].next
	}
	return c
}

// canonical gives the least character that matches c.
func (f folding) canonical(c rune) rune {
	for f.next(c) > c {
		c = f.next(c)
	}
	return f.next(c)
}

// widen adds to s all that matches one of its members.
func (f folding) widen(s set) set {
	var added set
	for _, r := range s {
		for _, pair := range f.from(r.low) {
			if pair.char > r.high {
				break
			}
			// A member further round the ring adds what follows it.
			for c := pair.next; !s.has(c); c = f.next(c) {
				added = append(added, span{c, c})
			}
		}
	}
	if added == nil {
		return s
	}
	return append(added, s...).tidy()
}
