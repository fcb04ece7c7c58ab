package security

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/wire"
)

func TestHostileWorkerAttachments(t *testing.T) {
	const dataSize = 1000
	one := func(name, mimeType string, size int) []wire.Message {
		return []wire.Message{&wire.Attachment{Name: name, MimeType: mimeType, Data: make([]byte, size)}}
	}
	attempt := func(messages []wire.Message) (*sandbox.Result, error) {
		sb := sandbox.New(sandbox.Config{Isolation: hostile{act: sends(append(messages, &wire.Done{})...)}, Limits: sandbox.Limits{DataSize: dataSize, Timeout: time.Minute}})
		defer sb.Close()
		return sb.Run(t.Context(), `1`)
	}
	refused := func(kept int, messages []wire.Message) {
		t.Helper()
		if res, err := attempt(messages); !errors.Is(err, sandbox.ErrInternal) || len(res.Attachments) != kept {
			t.Errorf("%.100q: got %d attachments and %v", messages[0], len(res.Attachments), err)
		}
	}
	if res, err := attempt(one("a.png", "image/png", dataSize)); err != nil || len(res.Attachments) != 1 {
		t.Fatalf("a good one gave %d attachments and %v", len(res.Attachments), err)
	}
	for _, name := range []string{"", "..", ".bashrc", "a/b", `a\b`, "C:a", "a\x00", "a\n", "a\x1b[2J", "a\u202egnp.exe", "a\xff", strings.Repeat("a", 256)} {
		refused(0, one(name, "image/png", 1))
	}
	for _, mimeType := range []string{"", "png", "image/png\r\nA: b", "image/png\n", "a/b; c=\"\x1b\"", "a/b; c=\"\t\"", "a/é", "a/" + strings.Repeat("b", 254)} {
		refused(0, one("a", mimeType, 1))
	}
	refused(1, slices.Repeat(one("a", "a/b", dataSize/2+1), 2))
	refused(wire.MaxAttachments, slices.Repeat(one("a", "a/b", 0), wire.MaxAttachments+1))
}
