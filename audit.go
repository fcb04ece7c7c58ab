package sandbox

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/sandbox/sandbox/internal/host/admit"
	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/wire"
)

// This file is every record of the audit trail. The messages and keys are part of
// the API; docs/operating.md lists them. No record holds code, input, output, a
// body or the text of an error.

const (
	maxDenials = 100
	// maxDenialText bounds a denial's target and reason, which the script chose.
	maxDenialText = 512
)

// RunInfo identifies a run.
type RunInfo struct {
	// ID is random, and is also in the audit trail.
	ID string
	// Caller is what was given to [WithCaller].
	Caller string
	// CallKey is set in a tool, in Approve and in the hooks of a request. It is the same in every
	// attempt at that call, and for no other call. It has at most 64 letters, digits and hyphens.
	CallKey string
}

type runInfoKey struct{}

// RunInfoFrom returns the run that a hook or a tool was called for.
func RunInfoFrom(ctx context.Context) (RunInfo, bool) {
	info, ok := ctx.Value(runInfoKey{}).(RunInfo)
	info.CallKey = broker.TicketOf(ctx).Key
	return info, ok
}

// A trail takes what one run did to the Logger, and its denials to Stats and the Result.
type trail struct {
	RunInfo
	policy   *policy
	counters *counters
	logs     *hook.Backlog[*slog.Logger]
	ctx      context.Context // has the RunInfo, for hooks, tools and records

	mu         sync.Mutex
	closed     bool
	denials    []Denial
	denied     int // also those that were not kept
	redactions int
}

func (s *Sandbox) newTrail(ctx context.Context, caller string) *trail {
	info := RunInfo{ID: rand.Text(), Caller: caller}
	if broker.TicketOf(ctx).Key != "" { // a tool has started this run
		ctx = broker.Ticket{}.With(ctx)
	}
	return &trail{RunInfo: info, policy: s.policy, counters: s.counters, logs: s.logs, ctx: context.WithValue(ctx, runInfoKey{}, info)}
}

// report records what a service did. It may be called from any goroutine. The
// counts bound what is allowed, and maxDenials what is refused, so a script
// cannot flood the audit trail. Of file operations, only changes get a record.
func (t *trail) report(e broker.Event) {
	if e.Fault.Denied && !t.keepDenial(e) {
		return
	}
	if t.policy.logger != nil && (e.Fault.Denied || e.Service != wire.Files || e.Changed) {
		t.logEvent(e)
	}
}

// keepDenial reports whether e is among the denials that are kept.
func (t *trail) keepDenial(e broker.Event) bool {
	t.counters.update(func(s *Stats) { s.Denials[e.Service.String()]++ })
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return false
	}
	if t.denied++; t.denied > maxDenials {
		return false
	}
	text := func(text string) string {
		text, n := t.policy.redactText(text, maxDenialText)
		t.redactions += n
		return text
	}
	t.denials = append(t.denials, Denial{
		Resource: e.Service.String(), Op: text(e.Op), Target: text(e.Target), Code: e.Fault.Code, Reason: text(e.Fault.Message), Limit: e.Limit,
	})
	return true
}

// closeDenials puts the denials into res, and keeps no later ones.
func (t *trail) closeDenials(res *Result) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closed, res.Denials = true, t.denials
	res.Redactions += t.redactions
}

// log writes one record. Text that a script or a caller chose must go through logText.
func (t *trail) log(level slog.Level, message string, attrs ...slog.Attr) {
	var here [1]uintptr
	runtime.Callers(1, here[:])
	record := slog.NewRecord(time.Now(), level, message, here[0]) // it may be delivered later
	record.AddAttrs(slog.String("run_id", t.ID), t.logText("caller", t.Caller))
	record.AddAttrs(attrs...)
	ctx, logger := t.ctx, t.policy.logger
	t.logs.Do(logger, func() error {
		if !logger.Enabled(ctx, level) {
			return nil
		}
		return logger.Handler().Handle(ctx, record)
	})
}

// logText redacts and bounds text, and replaces what could start a line, move the
// cursor or reorder the display, in case the handler does not escape it.
func (t *trail) logText(key, text string) slog.Attr {
	text, _ = t.policy.redactText(text, maxDenialText)
	return slog.String(key, graphic(text))
}

func graphic(text string) string {
	return strings.Map(func(c rune) rune {
		if !unicode.IsGraphic(c) {
			return unicode.ReplacementChar
		}
		return c
	}, text)
}

func milliseconds(key string, d time.Duration) slog.Attr {
	return slog.Float64(key, float64(d.Microseconds())/1000)
}

func (t *trail) logEvent(e broker.Event) {
	op, target, code := t.logText("op", e.Op), t.logText("target", e.Target), t.logText("code", e.Fault.Code)
	bytes, duration := slog.Int64("bytes", e.Bytes), milliseconds("duration_ms", e.Duration)
	switch {
	case e.Fault.Denied:
		t.log(slog.LevelWarn, "denial", slog.String("resource", e.Service.String()), op, target, code, slog.String("limit", e.Limit))
	case e.Service == wire.Files:
		t.log(slog.LevelInfo, "file_write", op, target, code, bytes)
	case e.Service == wire.Network:
		t.log(slog.LevelInfo, "request", op, target, code, slog.Int("status", e.Status), bytes, duration)
	default:
		t.log(slog.LevelInfo, "tool_call", target, code, bytes, duration)
	}
}

// logEnd writes the reason for which r was refused or stopped, if there is one, and
// then its own record.
func (t *trail) logEnd(r *run, err *Error) {
	if t.policy.logger == nil {
		return
	}
	t.logRefusal(err)
	if r.result.Truncated {
		t.log(slog.LevelWarn, "limit", slog.String("kind", "truncated"), slog.String("limit", "OutputSize"))
	}
	message, digest, usage := "run", sha256.Sum256([]byte(r.code)), r.result.Usage
	if r.compileOnly {
		message = "compile"
	} else if r.job.Task == wire.Load && r.export == "" {
		message = "load"
	}
	if r.project != nil && r.sources != nil {
		digest = r.sources.Digest()
	}
	t.log(slog.LevelInfo, message,
		slog.String("session_id", r.sessionID), slog.String("code_sha256", hex.EncodeToString(digest[:])), slog.String("outcome", outcome(err)),
		t.logText("export", r.export), slog.String("journal_id", r.journalID()),
		milliseconds("queue_ms", r.queued), milliseconds("wall_ms", usage.Wall), milliseconds("cpu_ms", usage.CPU),
		milliseconds("host_cpu_ms", usage.HostCPU), slog.Int64("peak_memory", usage.PeakMemory),
		slog.Int("file_ops", usage.FileOps), slog.Int("net_requests", usage.NetRequests), slog.Int("tool_calls", usage.ToolCalls),
		slog.Int("denials", t.denied), slog.Int("redactions", r.result.Redactions))
}

func (t *trail) logRefusal(err *Error) {
	if err == nil || t.policy.logger == nil {
		return
	}
	switch err.Kind {
	case ErrRejected:
		var rules []string
		for _, f := range err.Findings {
			rules = append(rules, f.Rule)
		}
		slices.Sort(rules)
		t.log(slog.LevelWarn, "rejected", t.logText("rules", strings.Join(slices.Compact(rules), ",")))
	case ErrTimeout, ErrMemory, ErrLimit:
		t.log(slog.LevelWarn, "limit", slog.String("kind", string(err.Kind)), slog.String("limit", err.Limit))
	case ErrBusy:
		busy := new(admit.Busy)
		errors.As(err, &busy)
		t.log(slog.LevelWarn, "busy", slog.String("reason", busy.Reason), slog.String("limit", busy.Limit), milliseconds("retry_after_ms", err.RetryAfter))
	}
}
