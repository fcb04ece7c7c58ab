package schema

import (
	"slices"
)

// spelling refuses a key that encoding/json would take for a field that it is
// not. It looks at every subschema that could apply, so that no branch of a
// union lets such a key through.
func (c *checker) spelling(group []*node, v value) *failure {
	if len(group) == 0 {
		return nil
	}
	add := func(inner []*node, n *node) []*node {
		if n == nil || !c.spend(len(inner)*len(n.group)/bytesPerStep) {
			return inner
		}
		return union(inner, n.group)
	}
	var inner []*node
	for i, item := range v.items() {
		if !item.container() {
			continue
		}
		if inner = nil; !c.spend(len(group)) {
			return nil
		}
		for _, n := range group {
			inner = add(add(add(inner, n.item(i)), n.contains), n.unevaluatedItems)
		}
		if f := c.spelling(inner, item); f != nil {
			return f
		}
	}
	for key, member := range v.members() {
		name := key.str()
		if inner = nil; !c.spend(len(group) * (1 + len(name)/bytesPerStep)) {
			return nil
		}
		if field := misspelt(group, name); field != "" {
			return fail(member, func() string { return "must be spelt " + quote(field) + ": keys are case-sensitive" })
		}
		if !member.container() {
			continue
		}
		for _, n := range group {
			c.eachProperty(n, name, func(sub *node) { inner = add(inner, sub) })
			inner = add(inner, n.unevaluatedProperties)
		}
		if f := c.spelling(inner, member); f != nil {
			return f
		}
	}
	return nil
}

// misspelt returns the field that differs from name only in case, unless name is a field too.
func misspelt(group []*node, name string) (field string) {
	if slices.ContainsFunc(group, func(n *node) bool { return n.properties[name] != nil }) {
		return ""
	}
	folded := fold(name)
	for _, n := range group {
		if fields := n.fields[folded]; slices.Contains(fields, name) {
			return ""
		} else if len(fields) > 0 {
			field = fields[0]
		}
	}
	return field
}

// union returns the nodes of a and b, and changes neither.
func union(a, b []*node) []*node {
	if len(a) == 0 {
		return b
	}
	all := slices.Clip(a)
	for _, n := range b {
		if !slices.Contains(a, n) {
			all = append(all, n)
		}
	}
	return all
}
