// Package api tests the root package as its users call it. api.txt records what is released.
package api

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/sandbox/sandbox"
)

const root = "../.."

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "serve-worker" {
		sandbox.ServeWorker()
	}
	goleak.VerifyTestMain(m)
}

var noValidator = sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { return nil })

// roomy has the validator off, and limits that a busy machine does not reach.
func roomy() sandbox.Config {
	return sandbox.Config{Validator: noValidator, Limits: sandbox.Limits{Timeout: 2 * time.Minute, CPUPercent: 100, Memory: 1 << 30}}
}

func open(t testing.TB, cfg sandbox.Config) *sandbox.Sandbox {
	sb := sandbox.New(cfg)
	t.Cleanup(func() { sb.Close() })
	return sb
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

type runner interface {
	Run(context.Context, string, ...sandbox.RunOption) (*sandbox.Result, error)
}

// wantValue runs code, and expects it to give the JSON in want.
func wantValue(t testing.TB, sb runner, code, want string, opts ...sandbox.RunOption) *sandbox.Result {
	t.Helper()
	res, err := sb.Run(t.Context(), code, opts...)
	if err != nil || string(res.Value) != want {
		t.Errorf("%.200s\ngave %.500s, %v; want %.500s", code, res.Value, err, want)
	}
	return res
}

// wantError runs code, and expects it to fail with kind.
func wantError(t testing.TB, sb runner, code string, kind sandbox.Kind, opts ...sandbox.RunOption) (*sandbox.Result, *sandbox.Error) {
	t.Helper()
	res, err := sb.Run(t.Context(), code, opts...)
	var e *sandbox.Error
	if !errors.As(err, &e) || !errors.Is(err, kind) {
		t.Fatalf("%.200s\ngave %.500s, %v; want an error of kind %s", code, res.Value, err, kind)
	}
	return res, e
}
