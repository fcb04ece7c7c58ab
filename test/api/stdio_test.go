package api

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
	"time"

	"github.com/sandbox/sandbox"
)

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

const allOfStdin = `await require("stream/consumers").text(process.stdin)`

func stdinOf(text string) sandbox.RunOption { return sandbox.WithStdin(strings.NewReader(text)) }

func TestBytesPassThrough(t *testing.T) {
	data := make([]byte, 300_000)
	for i := range data {
		data[i] = byte(i * i >> 7)
	}
	var streamed, records bytes.Buffer
	sb := open(t, roomy())
	res := wantValue(t, sb, `process.stdin.pipe(process.stdout)`, "null",
		sandbox.WithStdin(iotest.DataErrReader(bytes.NewReader(data))), sandbox.WithOutput(&streamed, nil))
	if res.Stdout != string(data) || streamed.String() != string(data) {
		t.Errorf("of %d bytes, %d were kept and %d streamed, or they differ", len(data), len(res.Stdout), streamed.Len())
	}
	res = wantValue(t, sb, `for (const hex of ["89c3", "a90a", "c3"]) process.stderr.write(hex, "hex")`, "null", sandbox.WithConsole(slog.NewTextHandler(&records, nil)))
	if res.Stderr != "\x89é\n\xc3" || !strings.Contains(records.String(), "\uFFFDé") {
		t.Errorf("got %q and the records %q", res.Stderr, &records)
	}
}

func TestBytesAreRedacted(t *testing.T) {
	cfg := roomy()
	cfg.Redaction.Secrets = []string{"hünter22"}
	key := "ghp_" + strings.Repeat("a1B2", 9)
	for _, each := range []string{`[bytes]`, `[...bytes].map((b) => Buffer.of(b))`} {
		res := wantValue(t, open(t, cfg), `const bytes = Buffer.from(input, "base64"); for (const b of `+each+`) process.stdout.write(b)`, "null",
			sandbox.WithInput([]byte("\xf0hünter22\x80\xe2"+key+"\xff")))
		if want := "\xf0[REDACTED]\x80\xe2[REDACTED]\xff"; res.Stdout != want {
			t.Errorf("got %q, want %q", res.Stdout, want)
		}
	}
}

func TestStdinIsReadOnlyWhenAsked(t *testing.T) {
	sb := open(t, roomy())
	untouched := sandbox.WithStdin(readerFunc(func([]byte) (int, error) { t.Error("it was read"); return 0, io.EOF }))
	wantValue(t, sb, `process.stdin instanceof require("stream").Readable`, "true", untouched)
	wantValue(t, sb, `process.stdin.resume().pause()`, "null", untouched)
	wantValue(t, sb, allOfStdin, `""`)
}

func TestStdinThatBlocks(t *testing.T) {
	sb := open(t, roomy())
	const waiting = `const {stdin} = process, turns = async () => { for (let i = 0; i < 5; i++) await new Promise(setImmediate) };`
	for _, code := range []string{
		`stdin.resume(); await turns(); stdin.pause()`,
		`stdin.resume(); await turns(); stdin.destroy()`,
		`stdin.pipe(process.stdout); await turns(); stdin.unpipe()`,
		`stdin.resume(); await turns(); process.exit(0)`,
		`stdin.resume(); await turns(); return`,
		`for await (const chunk of stdin) break`,
		`const lines = require("readline").createInterface({input: stdin}); await turns(); lines.close()`,
	} {
		r, w := io.Pipe()
		wantValue(t, sb, waiting+code+"; null", "null", sandbox.WithStdin(io.MultiReader(strings.NewReader("a\n"), r)))
		_ = w.Close()
	}

	// The Read that was under way at the pause gives its bytes after it.
	r, w := io.Pipe()
	feed := sandbox.WithOutput(nil, writerFunc(func(p []byte) (int, error) {
		defer w.Close()
		return w.Write(p)
	}))
	wantValue(t, sb, waiting+`stdin.resume(); await turns(); stdin.pause(); console.error("late");`+allOfStdin, `"late\n"`, sandbox.WithStdin(r), feed)

	r, w = io.Pipe()
	defer w.Close()
	wantError(t, sb, allOfStdin, sandbox.ErrTimeout, sandbox.WithStdin(r), sandbox.WithLimits(sandbox.Limits{Timeout: 300 * time.Millisecond}))
}

func TestPausingStdinLosesNothing(t *testing.T) {
	text := strings.Repeat("0123456789", 30)
	wantValue(t, open(t, roomy()), `let text = "", turn = 0; const {stdin} = process;
		for (stdin.on("data", (chunk) => { text += chunk }); !stdin.readableEnded; await new Promise(setImmediate)) ++turn % 4 ? stdin.resume() : stdin.pause();
		text`, `"`+text+`"`, sandbox.WithStdin(iotest.OneByteReader(strings.NewReader(text))))
}

func TestStdinThatFails(t *testing.T) {
	sb := open(t, roomy())
	for _, r := range []io.Reader{
		iotest.ErrReader(errors.New("/host/path")),
		readerFunc(func([]byte) (int, error) { panic("/host/path") }),
		readerFunc(func([]byte) (int, error) { return 0, nil }),
		readerFunc(func([]byte) (int, error) { return -1, nil }),
	} {
		res, e := wantError(t, sb, `void process.stdin.pipe(process.stdout)`, sandbox.ErrException, sandbox.WithStdin(io.MultiReader(strings.NewReader("a"), r)))
		if res.Stdout != "a" || e.Code != "EIO" || strings.Contains(e.Error(), "/host") {
			t.Errorf("got %q and %v", res.Stdout, e)
		}
	}
}

func TestStdinCountsAgainstStreamSize(t *testing.T) {
	sb, limit := open(t, roomy()), sandbox.WithLimits(sandbox.Limits{StreamSize: 4})
	wantValue(t, sb, allOfStdin, `"four"`, stdinOf("four"), limit)
	res, e := wantError(t, sb, allOfStdin, sandbox.ErrDenied, stdinOf("seven"), limit)
	if e.Limit != "StreamSize" || len(res.Denials) != 1 || res.Denials[0].Resource != "stdin" {
		t.Errorf("got %+v and %+v", e, res.Denials)
	}
}

func TestEachRunHasItsOwnStdinAndArgs(t *testing.T) {
	const both = `[...process.argv.slice(2), ` + allOfStdin + `]`
	sb := open(t, roomy())
	session, err := sb.NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	plugin, err := sb.Load(t.Context(), sandbox.Project{FS: fstest.MapFS{"index.js": {Data: []byte(`exports.both = async () => ` + both)}}})
	if err != nil {
		t.Fatal(err)
	}
	defer plugin.Close()
	for _, c := range []struct{ args, stdin, want string }{{"a b", "one", `["a","b","one"]`}, {"c", "two", `["c","two"]`}, {"", "", `[""]`}} {
		args := sandbox.WithArgs(strings.Fields(c.args)...)
		wantValue(t, session, both, c.want, args, stdinOf(c.stdin))
		if res, err := plugin.Call(t.Context(), "both", args, stdinOf(c.stdin)); err != nil || string(res.Value) != c.want {
			t.Errorf("the plugin gave %s, %v; want %s", res.Value, err, c.want)
		}
	}
	wantValue(t, session, `process.stdout.cork()`, "null")
	if res := wantValue(t, session, `process.stdout.write("a")`, "null"); res.Stdout != "a" {
		t.Errorf("the cork outlived its run: %q", res.Stdout)
	}
	wantError(t, sb, `1`, sandbox.ErrConfig, sandbox.WithArgs(make([]string, 4097)...))
}

func TestStdoutOutlivesItsEnd(t *testing.T) {
	res := wantValue(t, open(t, roomy()), `for (const s of "ab") await require("stream/promises").pipeline([s], process.stdout);
		await new Promise((closed) => process.stdout.end("c").once("close", closed)); process.stdout.write("d")`, "null")
	if res.Stdout != "abcd" {
		t.Errorf("got %q", res.Stdout)
	}
}

// Several runs would read it at once, since none waits for its last Read.
func TestStdinIsForOneRun(t *testing.T) {
	sb := open(t, roomy())
	_, err := sb.NewSession(t.Context(), stdinOf("a"))
	errorOf(t, err, sandbox.ErrConfig)
	_, err = sb.Load(t.Context(), sandbox.Project{FS: tree("index.js", "")}, stdinOf("a"))
	errorOf(t, err, sandbox.ErrConfig)
}
