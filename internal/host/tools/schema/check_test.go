package schema

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/sandbox/sandbox/internal/host/jsontext"
	"github.com/sandbox/sandbox/internal/host/share"
)

const tagged = `{"oneOf":[{"properties":{"t":{"const":"a"},"n":{"type":"number"}}},{"properties":{"t":{"const":"b"},"n":{"$ref":"#"}}}],"type":"object"}`

// Each is a schema, an argument, and part of the message; none if it is valid.
var checks = [][3]string{
	{`true`, `[{"a":{"b":1,"\u0062":2}}]`, `argument[0].a has the key "b" twice`},
	{`true`, `{"\ud800":1,"\ud801":2}`, `twice`},
	{`true`, `{"a":1,"A":2}`, ``},
	{`true`, `1e99999999`, `exponent`},
	{`false`, `1`, `not allowed`},
	{`{"items":{"properties":{"kind":true}}}`, `[{"\u212aind":1}]`, `must be spelt "kind"`},
	{`{"anyOf":[true,{"additionalProperties":{"required":["ask"]}}]}`, `{"x":{"aſk":1}}`, `must be spelt "ask"`},
	{`{"anyOf":[{"required":["id"]},{"required":["ID"]}]}`, `{"ID":1}`, ``},
	{`{"anyOf":[{"required":["a"]},{"required":["b"]}]}`, `{}`, `either the argument must have the property "a"; or`},
	{`{"anyOf":[{"type":"string"},{"type":"null"}]}`, `1`, `type null or string, not number`},
	{tagged, `{"t":"b","n":{"n":"x","t":"a"}}`, `argument.n.n must be of type number`},
	{tagged, `{"t":"c"}`, `argument.t must be "a" or "b"`},
	{tagged, `{}`, `exactly one`},
	{`{"type":"integer"}`, `1.5e1`, ``},
	{`{"type":"integer"}`, `1.5`, `integer`},
	{`{"maximum":9007199254740992}`, `9007199254740993`, `at most 9007199254740992`},
	{`{"exclusiveMinimum":-1.5}`, `-15e-1`, `more than -1.5`},
	{`{"minimum":0.5,"exclusiveMaximum":10}`, `0`, `at least 0.5`},
	{`{"multipleOf":0.01}`, `19.99`, ``},
	{`{"multipleOf":2}`, `3`, `multiple of 2`},
	{`{"enum":[{"a":1,"b":[2]},null]}`, `{"b":[2.0],"a":1}`, ``},
	{`{"minLength":2,"maxLength":3}`, `"é"`, `at least 2 characters`},
	{`{"pattern":"^a"}`, `"b"`, `must match /^a/`},
	{`{"uniqueItems":true,"maxItems":3}`, `[1,"1",1.0]`, `argument[2] repeats item 0`},
	{`{"prefixItems":[{"type":"string"}],"items":false}`, `["a",1]`, `argument[1] is not allowed`},
	{`{"contains":{"type":"string"},"maxContains":1,"unevaluatedItems":{"minimum":2}}`, `["a",1]`, `at least 2`},
	{`{"allOf":[{"properties":{"a":true}}],"unevaluatedProperties":false}`, `{"a":1,"b":2}`, `argument.b is not allowed`},
	{`{"patternProperties":{"^a":{"type":"number"}},"additionalProperties":false}`, `{"ab":1,"b c":2}`, `argument["b c"] is not a known`},
	{`{"propertyNames":{"maxLength":1},"minProperties":1}`, `{"ab":1}`, `has a key that must have at most 1`},
	{`{"dependentRequired":{"a":["b"]},"dependentSchemas":{"b":{"maxProperties":1}}}`, `{"a":1}`, `"b"`},
	{`{"if":{"type":"string"},"then":{"minLength":2},"else":{"not":{"type":"null"}}}`, `null`, `must not match`},
	{`{"$ref":"#x","$defs":{"a":{"$anchor":"x","type":"array"}}}`, `1`, `array`},
	{`{"$schema":"http://json-schema.org/draft-07/schema#","items":[{"$ref":"#/definitions/a~1b","type":"null"}],"additionalItems":false,"definitions":{"a/b":{"type":"number"}}}`, `[1,2]`, `argument[1]`},
}

func mustCompile(t testing.TB, text string) *Schema {
	t.Helper()
	s, err := Compile([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return s
}

func TestCheck(t *testing.T) {
	for _, c := range checks {
		err := mustCompile(t, c[0]).Check(nil, []byte(c[1]), false)
		if (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s on %s gave %v; want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestCheckCostIsBounded(t *testing.T) {
	const defs = `"$defs":{"a":{"type":"array","anyOf":[{"items":{"$ref":"#/$defs/a"}},{"items":{"$ref":"#/$defs/a"}}]}}}`
	deep := []byte(strings.Repeat("[", 200) + "1" + strings.Repeat("]", 200))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, start := range []string{`{"$ref":"#/$defs/a",`, `{"not":{"$ref":"#/$defs/a"},`} {
		s := mustCompile(t, start+defs)
		if err := s.Check(nil, deep, false); !errors.Is(err, ErrTooComplex) {
			t.Errorf("%s gave %v", start, err)
		}
		var err error
		_ = share.Do(ended, func(shift *share.Shift) { err = s.Check(shift, deep, false) })
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave %v after the run", start, err)
		}
	}
	honest := strings.Repeat(`{"n":`, 500) + `{"t":"a"}` + strings.Repeat(`,"t":"b"}`, 500)
	if err := mustCompile(t, tagged).Check(nil, []byte(honest), false); err != nil {
		t.Errorf("a deep tagged union gave %v", err)
	}
}

func TestCacheIsBounded(t *testing.T) {
	if first := mustCompile(t, tagged); first != mustCompile(t, tagged) {
		t.Error("a schema was compiled twice")
	}
	for i := range 2 * maxCachedSchemas {
		remember(fmt.Sprintf("%*d", i%4000, i), &Schema{})
	}
	if len(cache.schemas) > maxCachedSchemas || cache.size > maxCachedText {
		t.Errorf("%d schemas, %d bytes", len(cache.schemas), cache.size)
	}
}

// FuzzCheck compares verdicts with jsonschema-go's, except where it is less
// strict about keys or rounds a number.
func FuzzCheck(f *testing.F) {
	var references []*jsonschema.Resolved
	for i, c := range checks {
		var s jsonschema.Schema
		if err := json.Unmarshal([]byte(c[0]), &s); err != nil {
			f.Fatal(err)
		}
		reference, err := s.Resolve(nil)
		if err != nil {
			f.Fatal(err)
		}
		references = append(references, reference)
		for _, other := range checks {
			f.Add(uint(i), []byte(other[1]))
		}
	}
	rounded := regexp.MustCompile(`[\d.]{15}|\d[eE]`)
	f.Fuzz(func(t *testing.T, i uint, text []byte) {
		if i %= uint(len(checks)); !jsontext.Valid(text) {
			return
		}
		got := mustCompile(t, checks[i][0]).Check(nil, text, false)
		if message := fmt.Sprint(got); rounded.Match(text) || strings.Contains(checks[i][0], "0.01") || strings.HasSuffix(message, "twice") || strings.Contains(message, "spelt") {
			return
		}
		var v any
		if err := json.Unmarshal(text, &v); err != nil {
			t.Fatal(err)
		}
		if want := references[i].Validate(v); (got == nil) != (want == nil) {
			t.Errorf("%s on %s gave %v; the reference gave %v", checks[i][0], text, got, want)
		}
	})
}
