// Package security has one file of tests for each threat, run through the
// public API. docs/security.md maps each claim to its test.
package security

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/sandbox/sandbox"
)

// canary is in the host's environment, in every decoy file and in every hook's
// error. No result may hold it.
const canary = "canary-5d41402abc4b"

func TestMain(m *testing.M) {
	_ = os.Setenv("SANDBOX_TEST_CANARY", canary)
	goleak.VerifyTestMain(m)
}

var noValidator = sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { return nil })

// A setting is one preset, with the validator on or off. A test adds its grants.
type setting struct {
	*testing.T
	sandbox.Config
	validated bool
}

func inEverySetting(t *testing.T, test func(*setting)) {
	for name, preset := range map[string]func() sandbox.Config{"Restrictive": sandbox.Restrictive, "Default": sandbox.Default, "Permissive": sandbox.Permissive} {
		for _, validated := range []bool{true, false} {
			t.Run(fmt.Sprintf("%s/validator=%t", name, validated), func(t *testing.T) {
				t.Parallel()
				s := &setting{t, preset(), validated}
				s.Limits.Timeout = time.Minute // so that a busy machine changes no outcome; see briefly
				if !validated {
					s.Validator = noValidator
				}
				test(s)
			})
		}
	}
}

// briefly is for a script that is meant to run out of time.
var briefly = sandbox.WithLimits(sandbox.Limits{Timeout: 150 * time.Millisecond})

// counted is an Isolation that knows how many of its workers have not been reaped.
type counted struct {
	sandbox.Process
	alive atomic.Int32
}

func (c *counted) StartWorker(ctx context.Context, spec sandbox.WorkerSpec) (*sandbox.Worker, error) {
	w, err := c.Process.StartWorker(ctx, spec)
	if err == nil {
		c.alive.Add(1)
		wait := w.Wait
		w.Wait = func() error { defer c.alive.Add(-1); return wait() }
	}
	return w, err
}

// expect runs code in a new sandbox. want is the value's JSON or the error's kind,
// with alternatives after " or "; the validator may also refuse the script. Whatever
// happens, the process must be gone and the canary unseen.
func (s *setting) expect(want, code string, opts ...sandbox.RunOption) *sandbox.Result {
	s.Helper()
	cfg, workers := s.Config, new(counted)
	cfg.Isolation = workers
	res, err := sandbox.New(cfg).Run(s.Context(), code, opts...)
	s.judge(want, code, res, err)
	if n := workers.alive.Load(); n != 0 {
		s.Errorf("%.300s\nleft %d processes", code, n)
	}
	return res
}

func (s *setting) judge(want, code string, res *sandbox.Result, err error) {
	s.Helper()
	got := string(res.Value)
	e, failed := errors.AsType[*sandbox.Error](err)
	if failed {
		got = string(e.Kind)
	}
	matches := s.validated && errors.Is(err, sandbox.ErrRejected)
	for alternative := range strings.SplitSeq(want, " or ") {
		matches = matches || got == alternative
	}
	if !matches {
		s.Errorf("%.300s\ngave %.300s, %v; want %s", code, res.Value, err, want)
	}
	shown, _ := json.Marshal([]any{res.Value, res.Stdout, res.Stderr, res.Denials, e})
	here, _ := os.Getwd()
	for _, secret := range []string{canary, here, filepath.Join(os.TempDir(), "Test"), ".go:", "github.com/"} {
		if strings.Contains(string(shown), secret) {
			s.Errorf("%.300s\nshowed %q: %.500s", code, secret, shown)
		}
	}
}

func (s *setting) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// tripwire grants a tool whose call fails the test.
func (s *setting) tripwire(name string) {
	s.Tools = append(s.Tools, sandbox.Tool{Name: name, Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
		s.Errorf("the tool %s was called", name)
		return nil, nil
	}})
}
