package approval

import (
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"testing"
	"unicode"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/tools"
)

func TestGlobsMatchEverySpelling(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"*", "a.b"}: true, {"*.del*", "a.delete"}: true, {"a.[b-d]", "a.c"}: true, {"my_shop.get_sum", "my-shop.get-sum"}: true,
		{"gh.pulls.create", "gh.pulls_create"}: true, {"a.b/c", "a.b_c_0fa912"}: true, {"a.then", "a.then_"}: true,
		{"a.*", "a_b.c"}: false, {"a.b", "a.bc"}: false,
	} {
		if got := (Globs{pair[0]}).Match(pair[1]); got != want {
			t.Errorf("%q: got %v", pair, got)
		}
	}
}

func TestASlipIsAnError(t *testing.T) {
	tools := []sandbox.Tool{{Name: "shop.wipe"}}
	for glob, sound := range map[string]bool{"shop.wi*": true, "down.*": true, "shop.wpie": false, "*.wpie": false, "wipe": false, "down.[": false} {
		if err := (Globs{glob}).Check(tools, true); (err == nil) != sound {
			t.Errorf("%q: got %v", glob, err)
		}
	}
	if (Globs{"down.*"}).Check(tools, false) == nil {
		t.Error("a glob that can never match was accepted")
	}
}

func TestApproveComesFirst(t *testing.T) {
	refused, asked := errors.New("refused"), errors.New("asked")
	cfg := Globs{"a.*"}.Gate(sandbox.Config{
		Tools:   []sandbox.Tool{{Name: "a.write"}, {Name: "a.read", ReadOnly: true}, {Name: "b.write"}},
		Approve: func(context.Context, sandbox.ToolCall) error { return refused },
	}, func(context.Context, sandbox.ToolCall) error { return asked })
	for name, want := range map[string]error{"a.write": refused, "a.read": asked, "b.write": refused} {
		if err := cfg.Approve(t.Context(), sandbox.ToolCall{Name: name}); !errors.Is(err, want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

var noSecrets = redact.New(redact.Config{})

func TestQuestionShowsAllOrNothing(t *testing.T) {
	text, err := Question(sandbox.ToolCall{Name: "a.b", Input: []byte("{\n\"k\": \"é\u202e\u009b\U000e0041\ufe0f\", \"n\": 12345678901234567890}")}, noSecrets)
	if want := "\n" + `{"k":"é\u202e\u009b\udb40\udc41\ufe0f","n":12345678901234567890}`; err != nil || !strings.HasSuffix(text, want) {
		t.Errorf("got %q, %v", text, err)
	}
	if _, err := Question(sandbox.ToolCall{Input: []byte(`"` + strings.Repeat("x", maxShown) + `"`)}, noSecrets); err == nil {
		t.Error("an argument that is too long to show was accepted")
	}
}

// A question shows the very value that the tool will get, on one line.
func FuzzQuestion(f *testing.F) {
	f.Add("{\n\"k\": [\"é\u202e\U000e0041\\\\\u2028\", 1e999]}")
	f.Fuzz(func(t *testing.T, input string) {
		text, err := Question(sandbox.ToolCall{Name: "a.b", Input: []byte(input)}, noSecrets)
		if err != nil {
			return
		}
		decode := func(text string) (value any) {
			d := json.NewDecoder(strings.NewReader(text))
			d.UseNumber()
			if err := d.Decode(&value); err != nil {
				t.Fatal(err)
			}
			return value
		}
		_, shown, _ := strings.Cut(text, "\n\n")
		if !reflect.DeepEqual(decode(shown), decode(input)) || strings.ContainsFunc(shown, func(r rune) bool { return !unicode.IsPrint(r) }) {
			t.Errorf("%q is shown as %q", input, shown)
		}
	})
}

// A tool's own name matches it, however that has been respelt for scripts.
func FuzzGlobs(f *testing.F) {
	for _, seed := range []string{"get-sum", "pulls.create", "then", "a/b", "删除", "a$"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if respelt := tools.NamePart(name); !strings.ContainsAny(name, `*?[]`) && !(Globs{"s." + name}).Match("s."+respelt) {
			t.Errorf("%q does not match %q", name, respelt)
		}
	})
}
