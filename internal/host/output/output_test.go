package output

import (
	"context"
	"strings"
	"testing"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/wire"
)

func TestOutputEndsWhereRedactionWasStopped(t *testing.T) {
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	c := NewCollector(1<<20, redact.New(redact.Config{Secrets: []string{"hunter22"}}), nil)
	for _, text := range []string{"a hunter22\nhunter2", "2" + strings.Repeat(".", share.Slice), "later\n"} {
		_ = share.Do(ended, func(shift *share.Shift) {
			if text[0] == '2' {
				shift.Spend(share.Slice)
			}
			c.Add(shift, &wire.Output{Text: []byte(text)})
		})
	}
	if got := c.Finish(true, false); got.Stdout != "a [REDACTED]\n" || !got.Truncated {
		t.Errorf("%+v", got)
	}
}
