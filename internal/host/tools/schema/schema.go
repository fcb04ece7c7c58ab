// Package schema infers JSON Schemas from Go types, checks a tool's arguments
// against them, and writes them as TypeScript.
//
// jsonschema-go builds the inferred schemas and decides whether a schema is well
// formed. Its validator is only the tests' reference: it cannot be stopped, takes
// exponential time on recursive unions, and does not say which field was wrong.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sandbox/sandbox/internal/host/jsontext"
)

const (
	maxSize = 256 << 10
	// maxGroup bounds the subschemas that apply to one value.
	maxGroup = 1024

	maxCachedSchemas = 4096
	maxCachedText    = 4 << 20
)

// A Schema is a compiled JSON Schema. It is safe for concurrent use.
type Schema struct{ root *node }

// JSON returns the text that s was compiled from, or nil if s is nil.
func (s *Schema) JSON() json.RawMessage {
	if s == nil {
		return nil
	}
	return json.RawMessage(s.root.source.raw())
}

// A node is one subschema.
type node struct {
	source value
	never  bool // the schema false
	types  []string
	format string // "format", or else "contentEncoding"
	enums  []enum // "enum" and "const"

	bounds     []bound
	multipleOf value
	pattern    *regexp.Regexp

	length, itemCount, memberCount, containsCount span

	prefix                            []*node
	items, contains, unevaluatedItems *node
	unique                            bool

	names                                   []string // of the properties, in order
	properties                              map[string]*node
	patterns                                []patternProperty
	additional, keys, unevaluatedProperties *node
	required                                []string
	dependents                              []dependent
	fields                                  map[string][]string // every key that is named here, by its fold

	ref, not, when, then, otherwise *node
	refName                         string
	allOf, anyOf, oneOf             []*node
	group                           []*node // this node, and all that apply to the same value
}

type enum struct {
	values    []value
	canonical map[string]bool
}

// A bound is broken by a number that compares to limit as sign, or equals an exclusive one.
type bound struct {
	limit     value
	sign      int
	exclusive bool
	words     string
}

// A span is a range of counts.
type span struct {
	least, most int
	capped      bool
}

type patternProperty struct {
	pattern *regexp.Regexp
	schema  *node
}

// A dependent applies to an object that has key.
type dependent struct {
	key      string
	required []string
	schema   *node
}

var cache struct {
	sync.Mutex
	schemas map[string]*Schema
	size    int
}

// Compile checks and compiles text. It loads nothing: a $ref must point into text.
func Compile(text []byte) (*Schema, error) {
	cache.Lock()
	s := cache.schemas[string(text)]
	cache.Unlock()
	if s != nil {
		return s, nil
	}
	s, err := compile(text)
	if err == nil {
		remember(s.root.source.doc.text, s)
	}
	return s, err
}

// remember makes room by dropping schemas at random, which still gives hits
// when a set of tools that is too large is compiled again and again.
func remember(text string, s *Schema) {
	cache.Lock()
	defer cache.Unlock()
	if cache.schemas == nil {
		cache.schemas = map[string]*Schema{}
	}
	if cache.schemas[text] != nil {
		return
	}
	for old := range cache.schemas {
		if len(cache.schemas) < maxCachedSchemas && cache.size+len(text) <= maxCachedText {
			break
		}
		delete(cache.schemas, old)
		cache.size -= len(old)
	}
	cache.schemas[text] = s
	cache.size += len(text)
}

func compile(text []byte) (*Schema, error) {
	if len(text) > maxSize {
		return nil, fmt.Errorf("it has %d bytes; the most is %d", len(text), maxSize)
	}
	if !jsontext.Valid(text) {
		return nil, errors.New("it is not valid JSON, or is nested too deep")
	}
	root, err := parse(text)
	if err != nil {
		return nil, errors.New(strings.Replace(err.Error(), "argument", "schema", 1))
	}
	var reference jsonschema.Schema
	if err := json.Unmarshal(text, &reference); err != nil {
		return nil, err
	}
	if _, err := reference.Resolve(nil); err != nil { // with no Loader, nothing remote is read
		return nil, err
	}
	c := compiler{root: root, nodes: map[value]*node{}}
	switch version := root.get("$schema").str(); {
	case strings.Contains(version, "/draft-07/"), strings.Contains(version, "/draft-06/"):
		c.refStandsAlone = true
	case version != "" && !strings.Contains(version, "/2020-12/") && !strings.Contains(version, "/2019-09/"):
		return nil, fmt.Errorf("$schema %s is not supported; use draft-07 or 2020-12", quote(version))
	}
	s := &Schema{c.node(root)}
	for _, n := range c.nodes {
		c.gather(n, 0)
	}
	return s, c.err
}

type compiler struct {
	root           value
	refStandsAlone bool
	nodes          map[value]*node
	anchors        map[string]value
	err            error
}

func (c *compiler) failf(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *compiler) node(v value) *node {
	if n := c.nodes[v]; n != nil {
		return n
	}
	n := &node{source: v, never: v.raw() == "false", containsCount: span{least: 1}}
	c.nodes[v] = n
	if v.kind() != kindObject && v.kind() != kindBoolean {
		c.failf("%s is not a schema", quote(v.raw()))
	}
	alone := c.refStandsAlone && v.get("$ref").present()
	for key, member := range v.members() {
		if keyword := key.str(); !alone || keyword == "$ref" {
			c.keyword(n, keyword, member)
		}
	}
	// additionalItems means something only beside the list form of items.
	if rest := v.get("additionalItems"); rest.present() && v.get("items").kind() == kindArray && !alone {
		n.items = c.node(rest)
	}
	n.addFields(n.names...)
	n.addFields(n.required...)
	for _, d := range n.dependents {
		n.addFields(d.key)
		n.addFields(d.required...)
	}
	return n
}

func (n *node) addFields(names ...string) {
	for _, name := range names {
		if n.fields == nil {
			n.fields = map[string][]string{}
		}
		if folded := fold(name); !slices.Contains(n.fields[folded], name) {
			n.fields[folded] = append(n.fields[folded], name)
		}
	}
}

func (c *compiler) list(v value) (nodes []*node) {
	for _, item := range v.items() {
		nodes = append(nodes, c.node(item))
	}
	return nodes
}

func (c *compiler) choices(keyword string, v value) []*node {
	nodes := c.list(v)
	if len(nodes) == 0 {
		c.failf("%s is empty", keyword)
	}
	return nodes
}

func stringList(v value) (list []string) {
	for _, item := range v.items() {
		list = append(list, item.str())
	}
	return list
}

func (c *compiler) regexp(text string) *regexp.Regexp {
	re, err := regexp.Compile(text)
	if err != nil {
		c.failf("%w", err)
	}
	return re
}

func (c *compiler) number(keyword string, v value) value {
	if v.kind() != kindNumber {
		c.failf("%s is not a number", keyword)
	}
	return v
}

func (c *compiler) count(keyword string, v value, s *span) {
	f, err := strconv.ParseFloat(v.raw(), 64)
	if err != nil || f < 0 {
		c.failf("%s is not a count", keyword)
	}
	if count := int(min(f, 1<<31-1)); strings.HasPrefix(keyword, "min") {
		s.least = count
	} else {
		s.most, s.capped = count, true
	}
}

func newEnum(values ...value) enum {
	e := enum{values, map[string]bool{}}
	for _, v := range values {
		e.canonical[string(v.appendCanonical(nil))] = true
	}
	return e
}

func (c *compiler) keyword(n *node, keyword string, v value) {
	switch keyword {
	case "$ref":
		n.ref, n.refName = c.resolve(v.str())
	case "$dynamicRef", "$recursiveRef":
		c.failf("%s is not supported", keyword)
	case "$id":
		if n.source != c.root && strings.Contains(n.source.raw(), `"$ref"`) {
			c.failf("a $ref under a nested $id is not supported")
		}
	case "type":
		if n.types = stringList(v); len(n.types) == 0 {
			n.types = []string{v.str()}
		}
		for _, t := range n.types {
			if !slices.Contains([]string{kindNull, kindBoolean, kindNumber, kindInteger, kindString, kindArray, kindObject}, t) {
				c.failf("%s is not a type", quote(t))
			}
		}
	case "format", "contentEncoding":
		n.format = v.str()
	case "enum":
		var values []value
		for _, item := range v.items() {
			values = append(values, item)
		}
		n.enums = append(n.enums, newEnum(values...))
	case "const":
		n.enums = append(n.enums, newEnum(v))
	case "minimum":
		n.bounds = append(n.bounds, bound{c.number(keyword, v), -1, false, "at least "})
	case "maximum":
		n.bounds = append(n.bounds, bound{c.number(keyword, v), 1, false, "at most "})
	case "exclusiveMinimum":
		n.bounds = append(n.bounds, bound{c.number(keyword, v), -1, true, "more than "})
	case "exclusiveMaximum":
		n.bounds = append(n.bounds, bound{c.number(keyword, v), 1, true, "less than "})
	case "multipleOf":
		if n.multipleOf = v; v.kind() != kindNumber || v.rat().Sign() <= 0 {
			c.failf("multipleOf is not a number above 0")
		}
	case "pattern":
		n.pattern = c.regexp(v.str())
	case "minLength", "maxLength":
		c.count(keyword, v, &n.length)
	case "minItems", "maxItems":
		c.count(keyword, v, &n.itemCount)
	case "minProperties", "maxProperties":
		c.count(keyword, v, &n.memberCount)
	case "minContains", "maxContains":
		c.count(keyword, v, &n.containsCount)
	case "prefixItems", "items":
		if v.kind() == kindArray {
			n.prefix = c.list(v)
		} else {
			n.items = c.node(v)
		}
	case "contains":
		n.contains = c.node(v)
	case "unevaluatedItems":
		n.unevaluatedItems = c.node(v)
	case "uniqueItems":
		n.unique = v.raw() == "true"
	case "properties":
		n.properties = map[string]*node{}
		for key, member := range v.members() {
			n.names = append(n.names, key.str())
			n.properties[key.str()] = c.node(member)
		}
	case "patternProperties":
		for key, member := range v.members() {
			n.patterns = append(n.patterns, patternProperty{c.regexp(key.str()), c.node(member)})
		}
	case "additionalProperties":
		n.additional = c.node(v)
	case "propertyNames":
		n.keys = c.node(v)
	case "unevaluatedProperties":
		n.unevaluatedProperties = c.node(v)
	case "required":
		n.required = stringList(v)
	case "dependencies", "dependentRequired", "dependentSchemas":
		for key, member := range v.members() {
			d := dependent{key: key.str(), required: stringList(member)}
			if member.kind() != kindArray {
				d.schema = c.node(member)
			}
			n.dependents = append(n.dependents, d)
		}
	case "allOf":
		n.allOf = c.list(v)
	case "anyOf":
		n.anyOf = c.choices(keyword, v)
	case "oneOf":
		n.oneOf = c.choices(keyword, v)
	case "not":
		n.not = c.node(v)
	case "if":
		n.when = c.node(v)
	case "then":
		n.then = c.node(v)
	case "else":
		n.otherwise = c.node(v)
	}
}

// resolve returns the target of a $ref, and its last word.
func (c *compiler) resolve(ref string) (*node, string) {
	base, fragment, _ := strings.Cut(ref, "#")
	fragment, err := url.PathUnescape(fragment)
	target, name := c.root, fragment
	switch {
	case err != nil || base != "" && base != strings.TrimSuffix(c.root.get("$id").str(), "#"):
		target = value{}
	case strings.HasPrefix(fragment, "/"):
		for step := range strings.SplitSeq(fragment[1:], "/") {
			name = strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
			next := target.get(name)
			for i, item := range target.items() {
				if strconv.Itoa(i) == name {
					next = item
				}
			}
			target = next
		}
	case fragment != "":
		target = c.anchor(fragment)
	}
	if !target.present() {
		c.failf("$ref %s does not point into the schema", quote(ref))
		return nil, ""
	}
	return c.node(target), name
}

func (c *compiler) anchor(name string) value {
	if c.anchors == nil {
		c.anchors = map[string]value{}
		for i := range c.root.doc.tokens {
			v := value{c.root.doc, int32(i)}
			c.anchors["#"+v.get("$anchor").str()], c.anchors[v.get("$id").str()] = v, v
		}
	}
	return c.anchors["#"+name]
}

// gather sets n.group. A node that applies itself to the same value is found by
// its depth, which no group of a permitted size can reach.
func (c *compiler) gather(n *node, depth int) {
	if n.group != nil || c.err != nil {
		return
	}
	if depth > maxGroup {
		c.failf("a $ref leads back to itself without entering a property or an item")
		return
	}
	parts := slices.Concat([]*node{n.ref, n.not, n.when, n.then, n.otherwise}, n.allOf, n.anyOf, n.oneOf)
	for _, d := range n.dependents {
		parts = append(parts, d.schema)
	}
	group := []*node{n}
	for _, part := range parts {
		if part != nil && c.err == nil {
			c.gather(part, depth+1)
			if group = union(group, part.group); len(group) > maxGroup {
				c.failf("more than %d subschemas apply to one value", maxGroup)
			}
		}
	}
	n.group = group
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
