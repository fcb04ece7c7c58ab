package api

import (
	"context"
	"encoding/json"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sandbox/sandbox"
)

func file(name, mimeType, data string) sandbox.Attachment {
	return sandbox.Attachment{Name: name, MimeType: mimeType, Data: []byte(data)}
}

func wantAttached(t *testing.T, res *sandbox.Result, want ...sandbox.Attachment) {
	t.Helper()
	if diff := cmp.Diff(want, res.Attachments, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

func TestAttach(t *testing.T) {
	cfg := roomy()
	cfg.Limits.DataSize, cfg.Redaction.Secrets = 1000, []string{"hunter22"}
	sb := open(t, cfg)
	wantAttached(t, wantValue(t, sb, `
		const bytes = new Uint8Array([1, 255, 0, 3]);
		attach("é");
		attach(bytes.subarray(1, 3), {name: "a b.png", mimeType: "Image/PNG"});
		bytes.fill(7);
		attach(new Blob(["a", "b"], {type: "text/csv;charset=utf-8"}));
		attach(new File([], "empty"));
		attach(Buffer.from("\xffhunter22\xfe password=abcdefgh123", "latin1"), {name: "hunter22.txt", mimeType: "text/hunter22"})`, "null"),
		file("attachment-1", "text/plain", "é"), file("a b.png", "image/png", "\xff\x00"), file("attachment-3", "text/csv; charset=utf-8", "ab"),
		file("empty", "application/octet-stream", ""), file("[REDACTED].txt", "application/octet-stream", "\xff[REDACTED]\xfe password=abcdefgh123"))

	for call, code := range map[string]string{
		`attach({})`: "ERR_INVALID_ARG_TYPE", `attach("", "a.txt")`: "ERR_INVALID_ARG_TYPE", `attach("", {name: 1})`: "ERR_INVALID_ARG_TYPE",
		`attach("", {name: "../a"})`: "ERR_INVALID_ARG_VALUE", `attach("", {mimeType: "png"})`: "ERR_INVALID_ARG_VALUE",
		`attach("x".repeat(1000)); attach("x")`: "ERR_ATTACHMENT_LIMIT", `for (;;) attach("")`: "ERR_ATTACHMENT_LIMIT",
	} {
		wantValue(t, sb, `try { `+call+` } catch (e) { return e.code }`, `"`+code+`"`)
	}
	res, _ := wantError(t, sb, `attach("hunter22"); throw 1`, sandbox.ErrException)
	wantAttached(t, res, file("attachment-1", "text/plain", "[REDACTED]"))
	for _, own := range []string{`const attach = (x) => x`, `function attach(x) { return x }`, `var attach = (x) => x`, `attach = (x) => x`} {
		wantAttached(t, wantValue(t, sb, own+`; attach(1)`, "1"))
	}
}

func TestEachRunOfASessionOrPluginHasItsOwnAttachments(t *testing.T) {
	cfg := roomy()
	cfg.Limits.DataSize = 20
	sb := open(t, cfg)
	session, err := sb.NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	plugin, err := sb.Load(t.Context(), sandbox.Project{FS: fstest.MapFS{"index.js": {Data: []byte(`export const f = () => attach("fifteen of them")`)}}})
	if err != nil {
		t.Fatal(err)
	}
	defer plugin.Close()
	want := file("attachment-1", "text/plain", "fifteen of them")
	for range 2 {
		wantAttached(t, wantValue(t, session, `attach("fifteen of them")`, "null"), want)
		res, err := plugin.Call(t.Context(), "f")
		if err != nil {
			t.Fatal(err)
		}
		wantAttached(t, res, want)
	}
}

func TestAJournalGivesEveryAttachment(t *testing.T) {
	cfg, calls := roomy(), 0
	cfg.Tools = []sandbox.Tool{{Name: "wait", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
		if calls++; calls == 1 {
			return nil, sandbox.ErrSuspended
		}
		return json.RawMessage(`"after"`), nil
	}}}
	const code = `attach("before"); attach(await tools.wait({}))`
	sb, journal, before := open(t, cfg), sandbox.WithJournal(new(memoryJournal)), file("attachment-1", "text/plain", "before")
	wantError(t, sb, code, sandbox.ErrSuspended, journal)
	for range 2 { // resumed, and then finished
		wantAttached(t, wantValue(t, sb, code, "null", journal), before, file("attachment-2", "text/plain", "after"))
	}
	cfg.Redaction.Secrets = []string{"after"}
	wantAttached(t, wantValue(t, open(t, cfg), code, "null", journal), before, file("attachment-2", "text/plain", "[REDACTED]"))
}
