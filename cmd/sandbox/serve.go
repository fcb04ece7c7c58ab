package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/sandboxmcp"
)

type serveFlags struct {
	policy               policyFlags
	http                 httpFlags
	auditLog             string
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
	if err := parseOnlyFlags(fs, std, args); err != nil {
		return err
	}
	return s.http.check(fs)
}

func (s *serveFlags) config() (sandbox.Config, error) {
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
	if flags.auditLog != "" && flags.auditLog != "-" {
		file, openErr := os.OpenFile(flags.auditLog, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if openErr != nil {
			return usageErrorf("--audit-log: %v", openErr)
		}
		audit := &auditFile{file: file, log: log}
		defer func() { err = errors.Join(err, file.Close()) }()
		cfg.Logger = slog.New(slog.NewJSONHandler(audit, nil))
	}

	upstreamLog := &upstreamLog{log: log}
	defer upstreamLog.flush()
	client, problems, err := flags.policy.connect(ctx, upstreamLog)
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }() // it cannot fail
	if problems != nil {
		log.Warn("upstream_problem", "error", problems.Error())
	}

	server, err := sandboxmcp.NewServer(cfg, sandboxmcp.ServerOptions{Client: client, MaxResult: int(flags.maxResult), Version: version()})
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
