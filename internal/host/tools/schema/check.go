package schema

import (
	"encoding/base64"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sandbox/sandbox/internal/host/share"
)

// A check may take baseSteps, and stepsPerByte for each byte of the argument. A
// step is about the work of applying one subschema to one value.
const (
	baseSteps    = 200_000
	stepsPerByte = 32
	bytesPerStep = 16
	maxCallDepth = 10_000
)

// ErrTooComplex refuses an argument that would take too long to check.
var ErrTooComplex = errors.New("the argument takes too much work to check against the schema; send less, or nest it less deeply")

// Check returns what is wrong with text, which must be valid JSON. The message
// names keys, but repeats no value. A nil Schema accepts any value that has no
// duplicate key. With formats, the date-time and base64 of an inferred schema
// are enforced too.
func (s *Schema) Check(shift *share.Shift, text []byte, formats bool) error {
	if !shift.Spend(len(text)) {
		return shift.Err()
	}
	v, err := parse(text)
	if err != nil || s == nil {
		return err
	}
	c := checker{shift: shift, formats: formats, steps: baseSteps + stepsPerByte*int64(len(text))}
	f := c.spelling(s.root.group, v)
	if f == nil {
		f = c.check(s.root, v, nil)
	}
	// This comes first: under "not", a check that was cut short would pass.
	if c.stopped != nil {
		return c.stopped
	}
	if f != nil {
		return errors.New(f.message(true))
	}
	return nil
}

// Omitted returns what stands for an argument that was not given: an empty
// object if the schema has room for an object, and otherwise null.
func (s *Schema) Omitted() []byte {
	if s != nil {
		for n := s.root; n != nil; n = n.ref {
			if n.types != nil && !slices.Contains(n.types, kindObject) {
				return []byte("null")
			}
		}
	}
	return []byte("{}")
}

type checker struct {
	shift   *share.Shift
	formats bool
	steps   int64
	depth   int
	stopped error
	scratch []byte
	// guesses counts the partial nodes that were applied. A failure is always certain, but a
	// pass during which this grew is not, so nothing may be refused because of that pass.
	guesses int
}

// spend takes steps from the budget, and reports whether the check goes on.
func (c *checker) spend(steps int) bool {
	switch c.steps -= int64(steps); {
	case c.stopped != nil:
	case c.steps < 0 || c.depth > maxCallDepth:
		c.stopped = ErrTooComplex
	case !c.shift.Spend(steps * bytesPerStep / 2):
		c.stopped = c.shift.Err()
	}
	return c.stopped == nil
}

// read returns a string or a key, and pays for it.
func (c *checker) read(v value) string {
	if !c.spend(1 + len(v.raw())/bytesPerStep) {
		return ""
	}
	return v.str()
}

func (c *checker) matches(re *regexp.Regexp, s string) bool {
	found := c.spend(1+len(s)) && c.shift.Find(re, s) != nil
	return c.spend(0) && found // the search may have been cut short
}

func (n *node) item(i int) *node {
	if i < len(n.prefix) {
		return n.prefix[i]
	}
	return n.items
}

// eachProperty visits the subschemas that n has for a key.
func (c *checker) eachProperty(n *node, name string, visit func(*node)) {
	named := n.properties[name]
	if named != nil {
		visit(named)
	}
	matched := false
	for _, p := range n.patterns {
		if p.pattern == nil {
			matched = true
		} else if c.matches(p.pattern, name) {
			matched = true
			visit(p.schema)
		}
	}
	if named == nil && !matched && n.additional != nil {
		visit(n.additional)
	}
}

// evaluated is the members or items that some subschema has covered. It is nil
// unless unevaluatedProperties or unevaluatedItems will ask.
type evaluated map[int32]bool

func (e evaluated) add(v value) {
	if e != nil {
		e[v.i] = true
	}
}

func (c *checker) check(n *node, v value, outer evaluated) *failure {
	if n == nil {
		return nil
	}
	if !c.spend(1) || n.never {
		return fail(v, func() string { return "is not allowed" })
	}
	if n.nullable && v.kind() == kindNull {
		return nil
	}
	guesses := c.guesses
	if n.partial {
		c.guesses++
	}
	var seen evaluated
	if outer != nil || n.unevaluatedItems != nil || n.unevaluatedProperties != nil {
		seen = evaluated{}
	}
	c.depth++
	f := c.checkValue(n, v, seen)
	if f == nil && len(n.group) > 1 {
		f = c.checkParts(n, v, seen)
	}
	if f == nil && seen != nil && c.guesses == guesses {
		f = c.checkRest(n, v, seen)
	}
	c.depth--
	if f == nil && outer != nil && c.spend(len(seen)) {
		maps.Copy(outer, seen)
	}
	return f
}

func (c *checker) checkValue(n *node, v value, seen evaluated) *failure {
	kind := v.kind()
	if kind == kindNumber {
		c.spend(len(v.raw()) / bytesPerStep)
	}
	if n.types != nil && !slices.Contains(n.types, kind) && (kind != kindNumber || !slices.Contains(n.types, kindInteger) || !isInteger(v)) {
		return &failure{at: v, types: n.types}
	}
	for _, e := range n.enums {
		if !e.canonical[string(c.canonical(v))] {
			return &failure{at: v, choices: e.values}
		}
	}
	switch kind {
	case kindNumber:
		return c.checkNumber(n, v)
	case kindString:
		return c.checkString(n, v)
	case kindArray:
		return c.checkArray(n, v, seen)
	case kindObject:
		return c.checkObject(n, v, seen)
	}
	return nil
}

func isInteger(v value) bool {
	if v.plainInteger() {
		return true
	}
	_, exponent := v.decimal()
	return exponent >= 0
}

// canonical's result is good until the next call.
func (c *checker) canonical(v value) []byte {
	if !c.spend(4*int(v.doc.tokens[v.i].next-v.i-1) + len(v.raw())/bytesPerStep) {
		return nil
	}
	c.scratch = v.appendCanonical(c.scratch[:0])
	return c.scratch
}

func (c *checker) checkNumber(n *node, v value) *failure {
	for _, b := range n.bounds {
		if order := compareNumbers(v, b.limit); order == b.sign || order == 0 && b.exclusive {
			return fail(v, func() string { return "must be " + b.words + b.limit.raw() })
		}
	}
	if n.multipleOf.present() {
		digits, exponent := v.decimal()
		if c.spend(20+len(digits)+max(exponent, -exponent)) && !new(big.Rat).Quo(v.rat(), n.multipleOf.rat()).IsInt() {
			return fail(v, func() string { return "must be a multiple of " + n.multipleOf.raw() })
		}
	}
	return nil
}

func (s span) check(v value, count int, unit string) *failure {
	switch {
	case count < s.least:
		return fail(v, func() string { return fmt.Sprintf("must have at least %d %s, not %d", s.least, unit, count) })
	case s.capped && count > s.most:
		return fail(v, func() string { return fmt.Sprintf("must have at most %d %s, not %d", s.most, unit, count) })
	}
	return nil
}

func (c *checker) checkString(n *node, v value) *failure {
	if n.length == (span{}) && n.pattern == nil && (!c.formats || n.format == "") {
		return nil
	}
	s := c.read(v)
	if n.pattern != nil && !c.matches(n.pattern, s) {
		return fail(v, func() string { return fmt.Sprintf("must match /%.200s/", n.source.get("pattern").str()) })
	}
	if c.formats && n.format == "date-time" && new(time.Time).UnmarshalText([]byte(s)) != nil {
		return fail(v, func() string { return `must be a Date, or a time such as "2024-01-31T09:00:00Z"` })
	}
	if c.formats && n.format == "base64" {
		if _, err := base64.StdEncoding.DecodeString(s); err != nil {
			return fail(v, func() string { return "must be a Uint8Array, or a string in base64" })
		}
	}
	return n.length.check(v, utf8.RuneCountInString(s), "characters")
}

func (c *checker) checkArray(n *node, v value, seen evaluated) *failure {
	count, contained, guesses := 0, 0, c.guesses
	for i, item := range v.items() {
		if count++; !c.spend(1) {
			return nil
		}
		if sub := n.item(i); sub != nil {
			if f := c.check(sub, item, nil); f != nil {
				return f
			}
			seen.add(item)
		}
		if n.contains != nil && c.check(n.contains, item, nil) == nil {
			contained++
			seen.add(item)
		}
	}
	if f := n.itemCount.check(v, count, "items"); f != nil {
		return f
	}
	if n.contains != nil {
		wanted := n.containsCount
		wanted.capped = wanted.capped && c.guesses == guesses
		if f := wanted.check(v, contained, `items that match the schema's "contains"`); f != nil {
			return f
		}
	}
	if n.unique {
		return c.checkUnique(v)
	}
	return nil
}

// checkUnique keeps two random hashes of each item, rather than the item.
func (c *checker) checkUnique(v value) *failure {
	a, b, first := maphash.MakeSeed(), maphash.MakeSeed(), map[[2]uint64]int{}
	for i, item := range v.items() {
		text := c.canonical(item)
		hash := [2]uint64{maphash.Bytes(a, text), maphash.Bytes(b, text)}
		if earlier, ok := first[hash]; ok || !c.spend(4) {
			return fail(item, func() string { return fmt.Sprintf("repeats item %d; the items must be unique", earlier) })
		}
		first[hash] = i
	}
	return nil
}

func (c *checker) has(v value, name string) bool {
	for key := range v.members() {
		if c.read(key) == name || c.stopped != nil {
			return true
		}
	}
	return false
}

func (c *checker) checkRequired(n *node, v value, names []string) *failure {
	for _, name := range names {
		if !c.has(v, name) {
			return fail(v, func() string {
				if sub := n.properties[name]; sub != nil && sub.types != nil {
					return "must have the property " + quote(name) + " (" + strings.Join(sub.types, " or ") + ")"
				}
				return "must have the property " + quote(name)
			})
		}
	}
	return nil
}

// checkObject looks at what is cheap first, so that the wrong branches of a
// tagged union are given up before their children are entered.
func (c *checker) checkObject(n *node, v value, seen evaluated) *failure {
	count := 0
	var first *failure
	for key, member := range v.members() {
		if count++; !c.spend(1) {
			return nil
		}
		if f := c.check(n.keys, key, nil); f != nil {
			return fail(member, func() string { return "has a key that " + f.problem(false) })
		}
		if member.container() {
			continue
		}
		if f := c.checkMember(n, key, member, seen); f != nil && f.choices != nil {
			return f // a wrong tag explains the rest
		} else if first == nil {
			first = f
		}
	}
	if first != nil {
		return first
	}
	if f := c.checkRequired(n, v, n.required); f != nil {
		return f
	}
	for _, d := range n.dependents {
		if c.spend(1) && c.has(v, d.key) {
			if f := c.checkRequired(n, v, d.required); f != nil {
				return f
			}
			if f := c.check(d.schema, v, seen); f != nil {
				return f
			}
		}
	}
	for key, member := range v.members() {
		if member.container() {
			if f := c.checkMember(n, key, member, seen); f != nil {
				return f
			}
		}
	}
	return n.memberCount.check(v, count, "properties")
}

func (c *checker) checkMember(n *node, key, member value, seen evaluated) (f *failure) {
	c.eachProperty(n, c.read(key), func(sub *node) {
		switch seen.add(member); {
		case f != nil:
		case sub == n.additional && sub.never:
			f = fail(member, func() string {
				return "is not a known property; the properties are: " + listOf(n.names, quote, ", ")
			})
		default:
			f = c.check(sub, member, nil)
		}
	})
	return f
}

// checkParts applies the subschemas that are about v itself.
func (c *checker) checkParts(n *node, v value, seen evaluated) *failure {
	if f := c.check(n.ref, v, seen); f != nil {
		return f
	}
	for _, part := range n.allOf {
		if f := c.check(part, v, seen); f != nil {
			return f
		}
	}
	if f := c.checkUnion(n.anyOf, false, v, seen); f != nil {
		return f
	}
	if f := c.checkUnion(n.oneOf, true, v, seen); f != nil {
		return f
	}
	if guesses := c.guesses; n.not != nil && c.check(n.not, v, nil) == nil && c.guesses == guesses {
		return fail(v, func() string { return fmt.Sprintf("must not match %.200s", n.not.source.raw()) })
	}
	switch guesses := c.guesses; {
	case n.when == nil:
	case c.check(n.when, v, seen) != nil:
		return c.check(n.otherwise, v, seen)
	case c.guesses == guesses:
		return c.check(n.then, v, seen)
	}
	return nil
}

func (c *checker) checkUnion(branches []*node, exactlyOne bool, v value, seen evaluated) *failure {
	var failures []*failure
	guesses := c.guesses
	for _, branch := range branches {
		if f := c.check(branch, v, seen); f != nil {
			failures = append(failures, f)
		} else if !exactlyOne && seen == nil {
			return nil
		}
		if c.stopped != nil {
			return nil
		}
	}
	switch matched := len(branches) - len(failures); {
	case matched > 1 && exactlyOne && c.guesses == guesses:
		return fail(v, func() string {
			return fmt.Sprintf("must match exactly one of the schema's alternatives, not %d", matched)
		})
	case matched == 0 && len(failures) > 0:
		return merge(v, failures)
	}
	return nil
}

// checkRest applies unevaluatedItems and unevaluatedProperties.
func (c *checker) checkRest(n *node, v value, seen evaluated) *failure {
	apply := func(sub *node, child value) *failure {
		if c.spend(1); sub == nil || seen[child.i] {
			return nil
		}
		seen.add(child)
		return c.check(sub, child, nil)
	}
	for _, item := range v.items() {
		if f := apply(n.unevaluatedItems, item); f != nil {
			return f
		}
	}
	for _, member := range v.members() {
		if f := apply(n.unevaluatedProperties, member); f != nil {
			return f
		}
	}
	return nil
}
