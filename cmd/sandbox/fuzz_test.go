package main

import (
	"bytes"
	"encoding/json"
	"io"
	"path"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// An entry with no fault has a pattern against each name that it excludes.
func FuzzServerEntry(f *testing.F) {
	f.Add(`{"command": "a", /* b */ "env": {"A": 1}, "excludeTools": ["w*", "[", "{İ\\"], "includeTools": ["x"],}`)
	f.Add(`{"url": "a", "disabled": true, "disabled": false, "enabld": null}`)
	f.Fuzz(func(t *testing.T, text string) {
		entry, err := plainJSON("c.json", text)
		if err != nil || !json.Valid(entry) {
			return
		}
		var s mcpServer
		if _, fault := s.decode(entry); fault != nil {
			return
		}
		for _, name := range s.excludeTools {
			if !slices.ContainsFunc(s.excluded(), func(pattern string) bool { ok, _ := path.Match(pattern, name); return ok }) {
				t.Errorf("%q is not denied", name)
			}
		}
	})
}

// An input that nobody has given is an error, wherever it stands.
func FuzzVariables(f *testing.F) {
	f.Add("${FUZZ_UNSET:-a} ${1} $", "${env:")
	f.Add("${FUZZ_UNSET:-", "}")
	f.Fuzz(func(t *testing.T, before, after string) {
		const unset = "${input:fuzz-unset}"
		if text, _, err := expandVariables(before+unset+after, "a/c.json"); err == nil && strings.Contains(text, unset[:len(unset)-1]) {
			t.Errorf("got %q", text)
		}
	})
}

func FuzzText(f *testing.F) {
	for _, seed := range []string{"\xff\xfea\x00", "\x00a\xd8", "\ufeffé\x1b\u202e", "a\xff"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		const limit = 64
		text, err := decodeText("a", bytes.NewReader(data), limit)
		if err == nil && (len(text) > limit || !utf8.ValidString(text)) || strings.ContainsFunc(inert(string(data)), isControl) {
			t.Errorf("got %q", text)
		}
	})
}

// A client's line is a message, or is blank, or gets one line of JSON.
func FuzzClientLine(f *testing.F) {
	for _, seed := range []string{`{"jsonrpc":"2.0","id":1,"method":"ping"}`, `{"id":[1,` + "\r" + `2],"a":`, `[]`, "\ufeff ", strings.Repeat("x", 101)} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var out bytes.Buffer
		message := newLineTransport(t.Context(), stdio{out: &out, err: io.Discard}, 100).decode(line)
		blank := len(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))) == 0
		if answered := json.Valid(out.Bytes()) && bytes.Count(out.Bytes(), []byte("\n")) == 1; !blank && answered == (message != nil) {
			t.Errorf("got %v, and the answer %q", message, &out)
		}
	})
}
