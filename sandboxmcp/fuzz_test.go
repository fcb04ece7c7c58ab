package sandboxmcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/host/jsontext"
)

// Whatever lines come before a message, it arrives, and only whole lines pass.
func FuzzServerOutput(f *testing.F) {
	for _, seed := range []string{"banner", `{"level":30}`, "\ufeff " + `{"jsonrpc":"2.0","id":null}`, `{"jsonrpc":`, strings.Repeat(" ", 20) + `{"a":"jsonrpc"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, noise string) {
		const message = `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n"
		passed, err := io.ReadAll(&messageLines{from: bufio.NewReaderSize(strings.NewReader(noise+"\n"+message), 16)})
		rest, ok := strings.CutSuffix(string(passed), message)
		if err != nil || !ok {
			t.Fatalf("got %q, %v", passed, err)
		}
		for line := range strings.Lines(rest) {
			if line[0] != '{' || !strings.Contains(line, `"jsonrpc"`) || !strings.Contains(noise+"\n", line) {
				t.Errorf("%q was passed on", line)
			}
		}
	})
}

func FuzzReplyText(f *testing.F) {
	for _, seed := range []string{"3.10", "1234e56", "-0", "42", " 1", `"a"`, `"\u0061"`, " [1]", "1e+21", "null", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		raw, parsed := textValue(text).(json.RawMessage)
		if !parsed {
			return
		}
		if bare := strings.TrimSpace(text); string(raw) != text || !json.Valid(raw) || bare != text && bare[0] != '{' && bare[0] != '[' {
			t.Errorf("%q was parsed", text)
		}
	})
}

// Any value that a worker can send gives a result that is JSON, and within its limit.
func FuzzResult(f *testing.F) {
	const image = `{"type":"image","mimeType":"image/png","data":"AAAA"}`
	for _, seed := range []string{image, ` [{"content": [` + image + `, "image"]}]`, "[" + strings.Repeat(image+",", 50) + "1]", `"image"`} {
		f.Add([]byte(seed), "\x00é")
	}
	f.Fuzz(func(t *testing.T, value []byte, output string) {
		if !jsontext.Valid(value) {
			return
		}
		r, err := runReport{Value: bytes.Clone(value), Stdout: output}.result(leastMaxResult)
		must(t, err)
		if text := textOf(r); len(text) > leastMaxResult || !json.Valid([]byte(text)) || len(r.Content) > 1+maxReturnedImages {
			t.Errorf("%d blocks after %q", len(r.Content), text)
		}
	})
}
