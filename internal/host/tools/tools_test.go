package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/wire"
)

var declarationsFile = flag.String("declarations", "", "a file to write the test's declarations to, for tsc")

func echo(_ context.Context, in json.RawMessage) (json.RawMessage, error) { return in, nil }

func TestDeclarations(t *testing.T) {
	var definitions []Definition
	for i, text := range []string{"*/ let leak = 1; /*", "@ts-expect-error", "a\n@ts-expect-error", "a*\x00/\u2028*/\xff\\", "**/*", "`${x}`\r<<<<<<< a\n/ *"} {
		quoted, _ := json.Marshal(text)
		schema := []byte(strings.ReplaceAll(`{"type":"object","required":["new"],"additionalProperties":{"type":"number"},"properties":{
			Q:{"description":Q,"default":Q,"enum":[Q,-1.5,null,{Q:[true]},{},[]]},"new":{"$ref":"#"},"":false,"__proto__":{"enum":[]},
			"list":{"items":{"oneOf":[{"type":["string","null"]},{"$ref":"#/$defs/1 class"}]}},
			"pair":{"prefixItems":[{"type":["integer","string"]},{"$ref":"#/$defs/string"}],"minItems":1},
			"both":{"allOf":[{"$ref":"#"},{"anyOf":[{"type":"object"},{"properties":{"a":true}}]}]}},
			"$defs":{"1 class":{"description":Q,"additionalProperties":{"$ref":"#/$defs/1 class"}},
			"string":{"anyOf":[{"type":"string"},{"items":{"$ref":"#/$defs/string"}},{"prefixItems":[{"$ref":"#/$defs/string"}]}]}}}`, "Q", string(quoted)))
		name := []string{"new", "a-b.c-d", "a-b.delete", "9-x.new.y-z", "readonly", "-"}[i]
		definitions = append(definitions, Definition{Name: name, Description: text, InputSchema: schema, OutputSchema: schema, Call: echo})
	}
	text := Compile(definitions, t.Errorf).Declarations()
	result := api.Transform(text, api.TransformOptions{Loader: api.LoaderTS, LegalComments: api.LegalCommentsNone})
	if len(result.Errors) > 0 || len(result.Code) > 0 || strings.Contains(text, " @ts-") {
		t.Errorf("%v, with the code %s, from\n%s", result.Errors, result.Code, text)
	}
	if *declarationsFile != "" {
		if err := os.WriteFile(*declarationsFile, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestSearch(t *testing.T) {
	definitions := []Definition{{Name: "mail.send", Description: "Sends an invoice to a user.", Call: echo}, {Name: "billing.listInvoices", Call: echo}}
	for i := range 50 {
		definitions = append(definitions, Definition{Name: fmt.Sprint("t", i), Description: "Does a thing to a user.", Call: echo})
	}
	s := Compile(definitions, t.Errorf)
	for query, want := range map[string]string{"invoice": "billing.listInvoices", "send to a user": "mail.send", "t41": "t41"} {
		if got := s.Search(query, 1); len(got) != 1 || got[0].Name != want {
			t.Errorf("%q found %v; want %s", query, got, want)
		}
	}
	if got := s.Search("users", 1000); len(got) != MaxMatches {
		t.Errorf("found %d", len(got))
	}
}

func TestToolsAreIndexedOnce(t *testing.T) {
	var definitions []Definition
	for i := range 1000 {
		definitions = append(definitions, Definition{Name: fmt.Sprint("t", i), Description: "Lists unpaid invoices.", Call: echo})
	}
	s := Compile(definitions, t.Errorf)
	s.Search("", 1)
	allocations := testing.AllocsPerRun(2, func() {
		if got := s.Subset([]string{"t9", "t7"}).Search("paid t8", 5); len(got) != 2 || got[0].Name != "t7" {
			t.Errorf("a subset found %v", got)
		}
	})
	if allocations > 100 {
		t.Errorf("a search made %v allocations", allocations)
	}
}

func request(op wire.ToolOp, text, body string) *wire.Call {
	return &wire.Call{Args: wire.Marshal(&wire.ToolRequest{Op: op, Text: text}), Body: []byte(body)}
}

func TestService(t *testing.T) {
	var seen []string
	var events []broker.Event
	replace := func(old, with string) func(*share.Shift, []byte, int64) ([]byte, error) {
		return func(_ *share.Shift, text []byte, _ int64) ([]byte, error) {
			return bytes.ReplaceAll(text, []byte(old), []byte(with)), nil
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s := &Service{
		Tools: Compile([]Definition{{Name: "f", Call: func(_ context.Context, in json.RawMessage) (json.RawMessage, error) {
			if seen = append(seen, string(in)); in[0] == '[' {
				return nil, errors.New(string(in))
			}
			return in, nil
		}}}, t.Errorf),
		MaxCalls: 100, DataSize: 20, Arguments: replace("token", "secret"), Reply: replace("secret", "hidden"),
		Shown:  func(err error) (string, string, bool) { return "E", err.Error(), true },
		Report: func(e broker.Event) { events = append(events, e) },
		Approve: func(_ context.Context, _ string, in json.RawMessage) error {
			if string(in) == "0" {
				cancel()
			}
			return nil
		},
	}
	cases := [][2]string{
		{`"token"`, `"hidden"`}, {`["token"]`, `E["hidden"]`}, {`{"a":1,"a":2}`, CodeArguments},
		{strings.Repeat("1", 21), CodeTooLarge}, {`0`, CodeCanceled}, {`1`, CodeCanceled},
	}
	for _, c := range cases {
		task, err := s.Call(request(wire.CallTool, "f", c[0]))
		if err != nil {
			t.Fatal(err)
		}
		if a := task(ctx); !strings.HasPrefix(a.Fault.Code+a.Fault.Message+string(a.Body), c[1]) {
			t.Errorf("%s gave %+v; want %s", c[0], a, c[1])
		}
	}
	for _, c := range []*wire.Call{
		{}, request(99, "f", ""), request(wire.CallTool, "f", "{"), request(wire.CallTool, "f", "\"\xff\""),
		request(wire.CallTool, strings.Repeat("f", 300), ""), request(wire.ListTools, "", "1"),
	} {
		if _, err := s.Call(c); err == nil {
			t.Errorf("%+v was accepted", c)
		}
	}
	late, _ := s.Call(request(wire.CallTool, "f", "2"))
	s.Close()
	late(ctx)
	if got := strings.Join(seen, " "); got != `"secret" ["secret"]` || len(events) != len(cases)+1 || string(s.Records()[0].Input) != `"token"` {
		t.Errorf("the tool saw %s; events %v; records %v", got, events, s.Records())
	}
}

func TestALargeOutputSchemaCostsOnlyItsDeclaration(t *testing.T) {
	large := json.RawMessage(`{"type":"string","description":"` + strings.Repeat("x", 256<<10) + `"}`)
	if got := Compile([]Definition{{Name: "f", OutputSchema: large, Call: echo}}, t.Errorf).Declarations(); !strings.Contains(got, "f(") || len(got) > 200 {
		t.Errorf("declared %.300s", got)
	}
}
