// Package schema infers JSON Schemas from Go types, checks a tool's arguments
// against them, and writes them as TypeScript.
//
// jsonschema-go is only the tests' reference. Its types would add 0.4 MB to
// each program. Its validator cannot be stopped, takes exponential time on recursive unions, and
// does not say which field was wrong.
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

	"github.com/sandbox/sandbox/internal/host/jsontext"
)

const (
	maxSize = 256 << 10
	// maxGroup bounds the subschemas that apply to one value.
	maxGroup = 1024
	// maxGathered bounds the same, added up over all places in a schema.
	maxGathered = 2_000_000

	maxCachedSchemas = 4096
	maxCachedText    = 4 << 20
)

// Partial, as a keyword of the root with the value true, says that the tool checks its
// argument too. What cannot be checked here is then passed over, and is not an error.
const Partial = "x-partial-check"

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
	source   value
	never    bool // the schema false
	nullable bool // null passes, whatever else is said
	partial  bool // a keyword was passed over
	types    []string
	format   string // "format", or else "contentEncoding"
	enums    []enum // "enum" and "const"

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
	joined                          *node   // while compiling, the node whose group it joined last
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
	pattern *regexp.Regexp // nil if it was passed over
	schema  *node
}

// A dependent applies to an object that has key.
type dependent struct {
	key      string
	required []string
	schema   *node
}

var cache = struct {
	sync.Mutex
	schemas map[string]*Schema
	size    int
}{schemas: map[string]*Schema{}}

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
	c := compiler{root: root, idKeyword: "$id", partial: root.get(Partial).raw() == "true", nodes: map[value]*node{}}
	switch version := root.get("$schema").str(); {
	case strings.Contains(version, "/draft-04/"):
		c.refStandsAlone, c.idKeyword = true, "id"
	case strings.Contains(version, "/draft-07/"), strings.Contains(version, "/draft-06/"):
		c.refStandsAlone = true
	case version == "", strings.Contains(version, "/2020-12/"), strings.Contains(version, "/2019-09/"), strings.Contains(version, "json-schema.org/schema"):
	case !c.partial:
		return nil, fmt.Errorf("$schema %s is not supported; use draft-04 to 2020-12", quote(version))
	}
	c.references = references{map[string]*resource{}, map[value]*resource{}, map[value]map[string]value{}}
	c.index(root, &resource{uri: &url.URL{Scheme: "schema", Path: "/"}, anchors: map[string]value{}})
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
	idKeyword      string
	partial        bool // see Partial
	patterns       patterns
	gathered       int
	references
	err error
}

func (c *compiler) failf(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

// cannotCheck reports a keyword of n that the tool itself may understand.
func (c *compiler) cannotCheck(n *node, format string, args ...any) {
	if n.partial = true; !c.partial {
		c.failf(format, args...)
	}
}

// kindOf returns the kind of value that a keyword takes, unless compiling it checks that.
func kindOf(keyword string) string {
	switch keyword {
	case "$ref", "$schema", "$id", "$anchor", "pattern", "format", "contentEncoding", "description":
		return kindString
	case "enum", "required", "prefixItems", "allOf", "anyOf", "oneOf":
		return kindArray
	case "properties", "patternProperties", "dependencies", "dependentRequired", "dependentSchemas":
		return kindObject
	case "uniqueItems":
		return kindBoolean
	}
	return ""
}

func (c *compiler) node(v value) *node {
	if n := c.nodes[v]; n != nil {
		return n
	}
	n := &node{source: v, never: v.raw() == "false", nullable: v.get("nullable").raw() == "true", containsCount: span{least: 1}}
	c.nodes[v] = n
	if v.kind() != kindObject && v.kind() != kindBoolean {
		c.failf("%s is not a schema", quote(v.raw()))
	}
	alone := c.refStandsAlone && v.get("$ref").present()
	for key, member := range v.members() {
		switch keyword := key.str(); {
		case alone && keyword != "$ref":
		case kindOf(keyword) == "" || kindOf(keyword) == member.kind():
			c.keyword(n, keyword, member)
		case member.kind() != kindNull: // which is how Go writes an empty list or map
			c.cannotCheck(n, "%s is not of type %s", keyword, kindOf(keyword))
		}
	}
	// additionalItems means something only beside the list form of items.
	if rest := v.get("additionalItems"); rest.present() && v.get("items").kind() == kindArray && !alone {
		n.items = c.node(rest)
	}
	n.setFields()
	return n
}

func (n *node) setFields() {
	names := slices.Concat(n.names, n.required)
	for _, d := range n.dependents {
		names = append(append(names, d.key), d.required...)
	}
	seen := map[string]bool{}
	for _, name := range names {
		if n.fields == nil {
			n.fields = map[string][]string{}
		}
		if folded := fold(name); !seen[name] {
			n.fields[folded], seen[name] = append(n.fields[folded], name), true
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

func (c *compiler) strings(keyword string, v value) (list []string) {
	for _, item := range v.items() {
		if item.kind() != kindString {
			c.failf("%s holds %s, which is not a string", keyword, quote(item.raw()))
		}
		list = append(list, item.str())
	}
	return list
}

func (c *compiler) regexp(n *node, text string) *regexp.Regexp {
	re, err := c.patterns.compile(text)
	if err != nil {
		c.cannotCheck(n, "the pattern %s cannot be checked: %.200v", quote(text), err)
	}
	return re
}

// bound adds b, for a keyword that is either plain or exclusive. In draft-04 and OpenAPI 3.0
// the exclusive one is a flag on the other.
func (c *compiler) bound(n *node, keyword, plain, exclusive string, b bound, exclusiveWords string) {
	if keyword == exclusive && (b.limit.raw() == "false" || b.limit.raw() == "true" && n.source.get(plain).present()) {
		return
	}
	if b.limit.kind() != kindNumber {
		c.failf("%s is not a number", keyword)
	}
	if keyword == exclusive || n.source.get(exclusive).raw() == "true" {
		b.exclusive, b.words = true, exclusiveWords
	}
	n.bounds = append(n.bounds, b)
}

func (c *compiler) count(keyword string, v value, s *span) {
	f, err := strconv.ParseFloat(v.raw(), 64)
	if err != nil || f < 0 || !isInteger(v) {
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
		c.resolve(n, v.str())
	case "$dynamicRef", "$recursiveRef":
		c.cannotCheck(n, "%s is not supported", keyword)
	case "type":
		if n.types = c.strings(keyword, v); len(n.types) == 0 {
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
	case "minimum", "exclusiveMinimum":
		c.bound(n, keyword, "minimum", "exclusiveMinimum", bound{v, -1, false, "at least "}, "more than ")
	case "maximum", "exclusiveMaximum":
		c.bound(n, keyword, "maximum", "exclusiveMaximum", bound{v, 1, false, "at most "}, "less than ")
	case "multipleOf":
		if n.multipleOf = v; v.kind() != kindNumber || v.rat().Sign() <= 0 {
			c.failf("multipleOf is not a number above 0")
		}
	case "pattern":
		n.pattern = c.regexp(n, v.str())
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
			n.patterns = append(n.patterns, patternProperty{c.regexp(n, key.str()), c.node(member)})
		}
	case "additionalProperties":
		n.additional = c.node(v)
	case "propertyNames":
		n.keys = c.node(v)
	case "unevaluatedProperties":
		n.unevaluatedProperties = c.node(v)
	case "required":
		n.required = c.strings(keyword, v)
	case "dependencies", "dependentRequired", "dependentSchemas":
		for key, member := range v.members() {
			d := dependent{key: key.str(), required: c.strings(keyword, member)}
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
	parts = slices.DeleteFunc(parts, func(part *node) bool { return part == nil })
	for _, part := range parts {
		c.gather(part, depth+1)
	}
	group := []*node{n}
	for _, part := range parts {
		if c.gathered += len(part.group); c.gathered > maxGathered {
			c.failf("its subschemas apply in more than %d places", maxGathered)
			return
		}
		for _, member := range part.group {
			if member.joined != n {
				group, member.joined = append(group, member), n
			}
		}
	}
	if n.group = group; len(group) > maxGroup {
		c.failf("more than %d subschemas apply to one value", maxGroup)
	}
}

// TooLarge reports whether Compile would refuse text for its size.
func TooLarge(text []byte) bool { return len(text) > maxSize }
