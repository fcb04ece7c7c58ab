package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxmcp"
)

type serveFlags struct {
	policy               policyFlags
	http                 httpFlags
	auditLog, stateDir   string
	maxConcurrent        int
	maxMemory, maxResult int64
}

func (s *serveFlags) parse(std stdio, args []string) error {
	fs := newFlags("serve", "[flags]")
	s.policy.register(fs)
	s.http.register(fs)
	fs.StringVar(&s.auditLog, "audit-log", "", "append the audit trail to `file`, not to standard error")
	fs.Func("max-concurrent", "run `n` scripts at once; the rest wait (default 5)", into(&s.maxConcurrent, parsePositive))
	fs.Func("max-memory", "the `size` of all running scripts' --memory together (default 2GiB)", into(&s.maxMemory, parseSize))
	fs.Func("max-result", "the `size` that a result is cut to (default 32KiB)", into(&s.maxResult, parseResultSize))
	fs.StringVar(&s.stateDir, "state-dir", "", "a private `dir` that replicas share, so that any can take an answer to --ask")
	fs.Func("max-journal-size", "the `size` of a run's journal in --state-dir", into(&s.policy.limits.JournalSize, parseSize))
	switch err := parseOnlyFlags(fs, std, args); {
	case err != nil:
		return err
	case s.stateDir != "" && (s.http.address == "" || len(s.policy.ask) == 0):
		return usageErrorf("--state-dir needs --http and --ask")
	case s.stateDir == "" && s.policy.limits.JournalSize != 0:
		return usageErrorf("--max-journal-size needs --state-dir")
	}
	if s.auditLog == "-" {
		s.auditLog = ""
	}
	return s.http.check(fs)
}

func (s *serveFlags) config() (sandbox.Config, error) {
	// With these a script could pass for any client, or rewrite the record of what it did.
	if s.http.tokenFile != "" {
		s.policy.withheld = append(s.policy.withheld, s.http.tokenFile)
	}
	if s.auditLog != "" {
		s.policy.withheld = append(s.policy.withheld, s.auditLog)
	}
	cfg, err := s.policy.config()
	if err != nil {
		return cfg, err
	}
	if s.maxMemory > 0 && s.maxMemory < cfg.Limits.Memory {
		return cfg, usageErrorf("--max-memory is less than one script's --memory, which is %d MiB", cfg.Limits.Memory>>20)
	}
	cfg.Admission.MaxConcurrent, cfg.Admission.MaxMemory = s.maxConcurrent, cmp.Or(s.maxMemory, cfg.Admission.MaxMemory)
	return cfg, nil
}

func serve(ctx context.Context, std stdio, args []string) (err error) {
	var flags serveFlags
	if err := flags.parse(std, args); err != nil {
		return err
	}
	if err := flags.http.loadTokens(); err != nil { // first, so that nothing else can pass one on
		return err
	}
	cfg, err := flags.config()
	if err != nil {
		return err
	}
	log := slog.New(slog.NewJSONHandler(std.err, nil))
	cfg.Logger = log
	if flags.auditLog != "" {
		file, openErr := os.OpenFile(flags.auditLog, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if openErr != nil {
			return usageErrorf("--audit-log: %v", openErr)
		}
		audit := &auditFile{file: file, log: log}
		defer func() { err = errors.Join(err, file.Close()) }()
		cfg.Logger = slog.New(slog.NewJSONHandler(audit, nil))
	}

	// As records, so that standard error stays JSON, and no line can pass for one of the audit trail.
	client, problems, err := flags.policy.connect(ctx, func(line string) { log.Info("upstream_stderr", "text", strings.TrimSpace(line)) })
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }() // it cannot fail
	if problems != nil {
		log.Warn("upstream_problem", "error", problems.Error())
	}

	server, err := sandboxmcp.NewServer(cfg, sandboxmcp.ServerOptions{
		Client: client.Client, MaxResult: int(flags.maxResult), Version: version(),
		Ask: &sandboxmcp.AskOptions{Tools: flags.policy.asked, StateDir: flags.stateDir},
	})
	if e, ok := errors.AsType[*sandbox.Error](err); ok {
		e.Message = strings.NewReplacer("AskOptions.Tools:", "--ask", "AskOptions.StateDir", "--state-dir").Replace(e.Message)
	}
	if err != nil {
		return err
	}
	defer func() { _ = server.Close() }() // it cannot fail
	// A server that cannot confine a script should not start.
	if err := server.Sandbox().Start(ctx); ctx.Err() != nil {
		return nil
	} else if err != nil {
		return err
	}

	// JSON text can be longer than the code that it holds.
	maxMessage := cfg.Limits.DataSize + 2*cfg.Limits.CodeSize + 64<<10
	if flags.http.address != "" {
		return flags.http.serve(ctx, server, maxMessage, log, cfg.Logger)
	}
	if err := server.MCP().Run(context.WithoutCancel(ctx), newLineTransport(ctx, std, maxMessage)); err != nil {
		return fmt.Errorf("serve: %w", err)
	}
	return nil
}

func parseResultSize(text string) (int64, error) {
	size, err := parseSize(text)
	if err == nil && (size < 2<<10 || size > 1<<30) {
		err = errors.New("want 2KiB to 1GiB")
	}
	return size, err
}
