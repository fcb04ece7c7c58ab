package schema

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"unicode"
)

// A verdicts is a schema, an argument that it accepts, and one that it refuses.
type verdicts struct{ schema, good, bad string }

func (v verdicts) check(t *testing.T, s *Schema) {
	t.Helper()
	if err := s.Check(nil, []byte(v.good), false); err != nil {
		t.Errorf("%s refused %s: %v", v.schema, v.good, err)
	}
	if s.Check(nil, []byte(v.bad), false) == nil {
		t.Errorf("%s accepted %s", v.schema, v.bad)
	}
}

func TestPatterns(t *testing.T) {
	for _, c := range [][3]string{ // a pattern, a text that it matches, and one that it does not
		{`^\p{Script=Han}+$`, "漢字", "a"}, {`^[\P{sc=Greek}]$`, "a", "α"}, {`^\p{General_Category=Lu}\p{Letter}$`, "Éé", "éé"},
		{`^[^]$`, "\n", "ab"}, {`^[^]*[a]$`, "]\na", "b"}, {`a|[]`, "a", "]"},
		{`^\u00e9[\u0041-\u{43}]\ud83d\ude00$`, "éB😀", "éD😀"}, {`^\cJ[\b]\0$`, "\n\b\x00", "Jb0"},
		{`^[\s-x]+$`, "\u00a0-x", "a"}, {`^\\s$`, `\s`, " "},
		{`(?i)\A[[:alpha:]\s]\pL\z`, "Aé", "1é"}, {`^[^]]+$`, "ab", "a]"}, {`^[^][]+$`, "ab", "["}, {`^[]\s]$`, "]", "s"}, {`^\Q\s[\E$`, `\s[`, " ["},
	} {
		if re, err := new(patterns).compile(c[0]); err != nil || !re.MatchString(c[1]) || re.MatchString(c[2]) {
			t.Errorf("%s became %v, %v", c[0], re, err)
		}
	}
	for pattern, wantsSpace := range map[string]bool{`\s`: true, `[\s]`: true, `[^\S]`: true, `\S`: false, `[\S]`: false, `[^\s]`: false} {
		re, _ := new(patterns).compile(pattern)
		for r := range rune(0x10010) {
			if space := unicode.IsSpace(r) && r != 0x85 || r == 0xFEFF; re.MatchString(string(r)) != (space == wantsSpace) {
				t.Fatalf("%s is wrong about %U", pattern, r)
			}
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add(`[^]\ud83d\ude00[\s\p{sc=Han}[:alpha:]]\cA\Q\u{1}\`)
	f.Fuzz(func(t *testing.T, pattern string) {
		if re, err := new(patterns).compile(pattern); (re == nil) == (err == nil) {
			t.Errorf("%q gave %v and %v", pattern, re, err)
		}
	})
}

// A schema may come from an upstream server. One that compiles can be applied and declared.
func FuzzSchema(f *testing.F) {
	for _, c := range checks {
		f.Add([]byte(c[0]))
	}
	f.Add([]byte(`{"$id":"https://a.example/s/","$ref":"b.json#x","$defs":{"b":{"$id":"/s/b.json","$anchor":"x","items":{"$ref":"#/$defs/b~1"}}}}`))
	f.Fuzz(func(t *testing.T, text []byte) {
		s, err := compile(text)
		if err != nil {
			return
		}
		_ = s.Check(nil, text, true)
		if new(Types).Of(s, "") == "" {
			t.Errorf("%s has no type", text)
		}
	})
}

func TestDialects(t *testing.T) {
	const draft4 = `{"$schema":"http://json-schema.org/draft-04/schema#",`
	for _, v := range []verdicts{
		{`{"minLength":1.0,"maxLength":4294967295,"maxItems":1.8446744073709552e19}`, `"a"`, `""`},
		{`{"$defs":{"a":{"minimum":1}},"definitions":{"a":{"maximum":2}},"allOf":[{"$ref":"#/$defs/a"},{"$ref":"#/definitions/a"}]}`, `2`, `3`},
		{draft4 + `"exclusiveMinimum":true,"minimum":1,"maximum":2,"exclusiveMaximum":false}`, `2`, `1`},
		{draft4 + `"items":{"$ref":"#a","type":"null"},"definitions":{"a":{"id":"#a","type":"number"}}}`, `[1]`, `[null]`},
		{`{"$schema":"http://json-schema.org/schema#","maximum":2,"exclusiveMaximum":true,"required":null}`, `1`, `2`},
		{`{"type":"string","enum":["a"],"nullable":true}`, `null`, `"b"`},
		{`{"items":{"allOf":[{"type":"string"}],"nullable":true},"type":"array","nullable":false}`, `[null]`, `null`},
		{`{"$ref":"#x","$defs":{"a":{"$anchor":"x","type":"number"},"b":{"$id":"b.json","$anchor":"x","type":"string"}}}`, `1`, `"a"`},
		{`{"$id":"https://a.example/s/","$ref":"b.json#x","$defs":{"b":{"$id":"/s/b.json","$anchor":"x","type":"string"},"a":{"$anchor":"x"}}}`, `"a"`, `1`},
		{`{"$defs":{"a":false},"items":{"$id":"urn:x:y","$ref":"#/$defs/a","$defs":{"a":{"type":"number"}}}}`, `[1]`, `["a"]`},
		{`{"$ref":"#x","$defs":{"enum":{"$anchor":"x","type":"number"}},"default":{"$anchor":"x"}}`, `1`, `"a"`},
	} {
		v.check(t, mustCompile(t, v.schema))
	}
	if got := new(Types).Of(mustCompile(t, `{"type":"string","nullable":true}`), ""); got != "string | null" {
		t.Errorf("a nullable string is declared as %s", got)
	}
}

func TestMalformedSchemas(t *testing.T) {
	for _, text := range []string{
		`{"required":"a"}`, `{"required":[1]}`, `{"dependentRequired":{"a":[1]}}`, `{"properties":[]}`, `{"enum":1}`, `{"pattern":1}`, `{"pattern":"("}`,
		`{"uniqueItems":"yes"}`, `{"allOf":{}}`, `{"prefixItems":{}}`, `{"maxLength":1.5}`, `{"maxLength":-1}`, `{"maxLength":"1"}`, `{"type":7}`, `{"type":[7]}`,
		`{"exclusiveMinimum":true}`, `{"$ref":1}`, `{"$schema":1}`, `[]`, `{"$id":"` + strings.Repeat("a", maxURI) + `"}`,
		`{"$ref":"#x","$defs":{"b":{"$id":"b.json","$anchor":"x"}}}`, `{"$ref":"#x","$defs":{"a":{"$anchor":"x"},"b":{"$anchor":"x","type":"null"}}}`,
		`{"$ref":"b","$defs":{"a":{"$id":"b"},"b":{"$id":"b","type":"null"}}}`,
	} {
		if _, err := Compile([]byte(text)); err == nil {
			t.Errorf("%.200s was accepted", text)
		}
	}
}

// What cannot be checked never refuses an argument, wherever it stands, and the rest still does.
func TestPartial(t *testing.T) {
	const ahead, behind = `{"pattern":"^(?=a)"}`, `{"pattern":"(?<=b)$"}`
	for _, v := range []verdicts{
		{`{"pattern":"^(?!x)","maxLength":1}`, `"a"`, `"aa"`},
		{`{"not":` + ahead + `,"type":"string"}`, `"b"`, `1`},
		{`{"oneOf":[` + ahead + `,` + behind + `],"type":"string"}`, `"a"`, `1`},
		{`{"if":` + ahead + `,"then":false,"type":"string"}`, `"b"`, `1`},
		{`{"contains":` + ahead + `,"maxContains":1}`, `["a","b"]`, `[]`},
		{`{"patternProperties":{"^(?!x)":true},"additionalProperties":false,"required":["id"]}`, `{"id":1}`, `{"id":1,"ID":2}`},
		{`{"$ref":"https://a.example/s","unevaluatedProperties":false,"type":"object"}`, `{"a":1}`, `1`},
		{`{"items":{"$dynamicRef":"#a"},"maxItems":1}`, `[1]`, `[1,2]`},
		{`{"$schema":"http://json-schema.org/draft-03/schema#","properties":{"a":{"required":true,"type":"number"}}}`, `{"a":1}`, `{"a":""}`},
	} {
		if _, err := Compile([]byte(v.schema)); err == nil {
			t.Errorf("%s was accepted as one that is checked in full", v.schema)
		}
		v.check(t, mustCompile(t, fmt.Sprintf(`{%q:true,%s`, Partial, v.schema[1:])))
	}
}

func TestManyPointersIntoOneList(t *testing.T) {
	const items, pointers = 2000, 200
	text := []byte(`{"x":[` + strings.Repeat("0,", items) + `{"type":"null"}],"prefixItems":[` + strings.Repeat(`{"$ref":"#/x/2000"},`, pointers) + `{}]}`)
	allocations := testing.AllocsPerRun(1, func() {
		if s, err := compile(text); err != nil || s.Check(nil, []byte("[null]"), false) != nil || s.Check(nil, []byte("[null,0]"), false) == nil {
			t.Errorf("the pointers do not lead to the last item: %v", err)
		}
	})
	if allocations > 10*(items+pointers) {
		t.Errorf("%v allocations: the list is read for each pointer", allocations)
	}
}

func TestTheWorkOfCompilingIsBounded(t *testing.T) {
	// many is a list of n items, in which @ is the item's number.
	many := func(n int, item string) string {
		items := make([]string, n)
		for i := range items {
			items[i] = strings.ReplaceAll(item, "@", strconv.Itoa(i))
		}
		return `"prefixItems":[` + strings.Join(items, ",") + "]"
	}
	large := `"a":{"allOf":[` + strings.Repeat("{},", 999) + "{}]},"
	const costly = "steps to compile"
	for _, c := range []struct{ name, members, want string }{
		{"references", large + many(2000, `{"$ref":"#/a"}`), "more than 2000000 places"},
		{"fewer references", large + many(100, `{"$ref":"#/a","not":{"$ref":"#/a"}}`), ""},
		{"counts", `"pattern":"` + strings.Repeat("a{1000}", 1001) + `"`, costly},
		{"counts of a class", many(50, `{"pattern":"\\pL{1000}@"}`), costly},
		{"one pattern in many places", many(2000, `{"pattern":"\\pL{1000}"}`), ""},
		{"tables", `"pattern":"[` + strings.Repeat(`\\pL`, 1001) + `]"`, costly},
		{"folded ranges", `"pattern":"(?i)` + strings.Repeat(`[B-\\uFFFF]`, 126) + `"`, costly},
		{"ranges", `"pattern":"` + strings.Repeat(`[B-\\uFFFF]`, 126) + `"`, ""},
		{"spaces", many(1500, `{"pattern":"\\s@"}`), ""},
		{"open names", `"pattern":"[` + strings.Repeat("[:a", 6000) + `]"`, costly},
		{"left to the tool", `"x-partial-check":true,"pattern":"` + strings.Repeat("a{1000}", 1001) + `"`, ""},
	} {
		if _, err := compile([]byte("{" + c.members + "}")); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}
