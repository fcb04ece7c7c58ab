package main

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

// Otherwise a refund would seem to have been paid before it was approved.
func TestTheTimelineShowsThatACallWaited(t *testing.T) {
	var answer error
	sb := sandbox.New(sandbox.Config{Tools: []sandbox.Tool{{Name: "refund", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
		return json.RawMessage("1"), answer
	}}}})
	defer sb.Close()
	path := filepath.Join(t.TempDir(), "journal")
	for _, answer = range []error{sandbox.ErrSuspended, nil} {
		if _, err := sb.Run(t.Context(), "await tools.refund({})", sandbox.WithJournal(sandbox.FileJournal(path))); !errors.Is(err, answer) {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	if err := showJournal(t.Context(), stdio{out: &out}, []string{path}); err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile(`refund.* in a later attempt: ok.*\n.*the attempt ended +suspended`).MatchString(out.String()) {
		t.Error(out.String())
	}
}
