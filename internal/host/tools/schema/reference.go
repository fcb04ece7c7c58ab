package schema

import (
	"net/url"
	"strconv"
	"strings"
)

// maxURI bounds an $id, resolved against those around it.
const maxURI = 2 << 10

// A resource is the root, or a subschema with an $id. Anchors and pointers are local to it.
type resource struct {
	root    value
	uri     *url.URL
	anchors map[string]value
}

// references is what a $ref can name.
type references struct {
	resources map[string]*resource // by URI
	around    map[value]*resource  // for each subschema that has a $ref
	children  map[value]map[string]value
}

// child returns the member or item of v that one step of a pointer names. It goes over v
// only once, or many pointers into one long list would take quadratic time.
func (r *references) child(v value, name string) value {
	if r.children[v] == nil {
		children := map[string]value{}
		for key, member := range v.members() {
			children[key.str()] = member
		}
		for i, item := range v.items() {
			children[strconv.Itoa(i)] = item
		}
		r.children[v] = children
	}
	return r.children[v][name]
}

// enter returns the resource that starts at v, whose $id is base without its fragment.
func (c *compiler) enter(v value, base string, outer *resource) *resource {
	uri, err := outer.uri.Parse(base)
	if err != nil || len(uri.String()) > maxURI {
		c.failf("$id %s is not a URI of at most %d bytes", quote(base), maxURI)
		return outer
	}
	r := &resource{v, uri, map[string]value{}}
	if other, taken := c.resources[uri.String()]; !taken {
		c.resources[uri.String()] = r
	} else if other != nil && other.root.raw() != v.raw() {
		c.resources[uri.String()] = nil // it is ambiguous
	}
	return r
}

// index notes the resources and anchors of v, a subschema or a list of them, which is within r.
func (c *compiler) index(v value, r *resource) {
	for _, item := range v.items() {
		c.index(item, r)
	}
	if v.kind() != kindObject {
		return
	}
	refers := v.get("$ref").present()
	base, fragment, _ := strings.Cut(v.get(c.idKeyword).str(), "#")
	if v == c.root || base != "" && (!refers || !c.refStandsAlone) {
		r = c.enter(v, base, r)
	}
	if refers {
		c.around[v] = r
	}
	for _, name := range [...]string{fragment, v.get("$anchor").str(), v.get("$dynamicAnchor").str()} {
		if other, taken := r.anchors[name]; !taken {
			r.anchors[name] = v
		} else if name != "" && other.raw() != v.raw() {
			r.anchors[name] = value{} // it is ambiguous
		}
	}
	for key, member := range v.members() {
		switch key.str() {
		case "const", "enum", "default", "examples": // these hold data
		case "properties", "patternProperties", "$defs", "definitions", "dependencies", "dependentSchemas":
			for _, sub := range member.members() {
				c.index(sub, r)
			}
		default:
			c.index(member, r)
		}
	}
}

// resolve sets the target of n's $ref, and its last word.
func (c *compiler) resolve(n *node, ref string) {
	base, fragment, _ := strings.Cut(ref, "#")
	r := c.around[n.source]
	if r != nil && base != "" {
		uri, err := r.uri.Parse(base)
		if r = nil; err == nil {
			r = c.resources[uri.String()]
		}
	}
	if r == nil {
		c.cannotCheck(n, "$ref %s is remote or ambiguous", quote(ref))
		return
	}
	name, err := url.PathUnescape(fragment)
	target := r.root
	switch {
	case err != nil:
		target = value{}
	case strings.HasPrefix(name, "/"):
		for step := range strings.SplitSeq(name[1:], "/") {
			name = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
			target = c.child(target, name)
		}
	case name != "":
		target = r.anchors[name]
	}
	if !target.present() {
		c.failf("$ref %s does not point to one place in the schema", quote(ref))
		return
	}
	n.ref, n.refName = c.node(target), name
}
