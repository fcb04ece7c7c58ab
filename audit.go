package sandbox

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"slices"
	"strings"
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

// log writes one record. Text that a script or a caller chose must go through logText.
func (r *run) log(level slog.Level, message string, attrs ...slog.Attr) {
	attrs = append([]slog.Attr{slog.String("run_id", r.id), r.logText("caller", r.caller)}, attrs...)
	_ = hook.Guard(func() error {
		r.policy.logger.LogAttrs(r.logContext, level, message, attrs...)
		return nil
	})
}

// logText redacts and bounds text, and replaces what could start a line, move the
// cursor or reorder the display, in case the handler does not escape it.
func (r *run) logText(key, text string) slog.Attr {
	text, _ = r.policy.redactText(text, maxDenialText)
	return slog.String(key, strings.Map(func(c rune) rune {
		if !unicode.IsGraphic(c) {
			return unicode.ReplacementChar
		}
		return c
	}, text))
}

func milliseconds(key string, d time.Duration) slog.Attr {
	return slog.Float64(key, float64(d.Microseconds())/1000)
}

// audited reports whether e gets a record: of file operations, only changes do.
func audited(e broker.Event) bool {
	return e.Fault.Denied || e.Service != wire.Files || e.Changed
}

func (r *run) auditEvent(e broker.Event) {
	op, target, code := r.logText("op", e.Op), r.logText("target", e.Target), r.logText("code", e.Fault.Code)
	bytes, duration := slog.Int64("bytes", e.Bytes), milliseconds("duration_ms", e.Duration)
	switch {
	case e.Fault.Denied:
		r.log(slog.LevelWarn, "denial", slog.String("resource", e.Service.String()), op, target, code, slog.String("limit", e.Limit))
	case e.Service == wire.Files:
		r.log(slog.LevelInfo, "file_write", op, target, code, bytes)
	case e.Service == wire.Network:
		r.log(slog.LevelInfo, "request", op, target, code, slog.Int("status", e.Status), bytes, duration)
	default:
		r.log(slog.LevelInfo, "tool_call", target, code, bytes, duration)
	}
}

// auditEnd writes the reason for which a run was refused or stopped, if there is
// one, and then the run's own record.
func (r *run) auditEnd(err *Error) {
	if r.policy.logger == nil {
		return
	}
	r.auditRefusal(err)
	if r.result.Truncated {
		r.log(slog.LevelWarn, "limit", slog.String("kind", "truncated"), slog.String("limit", "OutputSize"))
	}
	message, digest, usage := "run", sha256.Sum256([]byte(r.code)), r.result.Usage
	if r.compileOnly {
		message = "compile"
	}
	session := ""
	if r.session != nil {
		session = r.session.id
	}
	r.log(slog.LevelInfo, message,
		slog.String("session_id", session), slog.String("code_sha256", hex.EncodeToString(digest[:])), slog.String("outcome", outcome(err)),
		milliseconds("queue_ms", r.queued), milliseconds("wall_ms", usage.Wall), milliseconds("cpu_ms", usage.CPU),
		slog.Int64("peak_memory", usage.PeakMemory),
		slog.Int("file_ops", usage.FileOps), slog.Int("net_requests", usage.NetRequests), slog.Int("tool_calls", usage.ToolCalls),
		slog.Int("denials", r.services.denied), slog.Int("redactions", r.result.Redactions))
}

func (r *run) auditRefusal(err *Error) {
	if err == nil || r.policy.logger == nil {
		return
	}
	switch err.Kind {
	case ErrRejected:
		var rules []string
		for _, f := range err.Findings {
			rules = append(rules, f.Rule)
		}
		slices.Sort(rules)
		r.log(slog.LevelWarn, "rejected", r.logText("rules", strings.Join(slices.Compact(rules), ",")))
	case ErrTimeout, ErrMemory, ErrLimit:
		r.log(slog.LevelWarn, "limit", slog.String("kind", string(err.Kind)), slog.String("limit", err.Limit))
	case ErrBusy:
		busy := new(admit.Busy)
		errors.As(err, &busy)
		r.log(slog.LevelWarn, "busy", slog.String("reason", busy.Reason), milliseconds("retry_after_ms", err.RetryAfter))
	}
}

// withRunInfo returns the context that the run's hooks, tools and records get.
func (r *run) withRunInfo(ctx context.Context) context.Context {
	r.logContext = context.WithValue(ctx, runInfoKey{}, RunInfo{ID: r.id, Caller: r.caller})
	return r.logContext
}
