package main

import (
	"context"
	_ "embed"
	"io"
	"strings"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/tools/schema"
)

// fixedDeclarations declares the sandbox's own globals, but for input and tools.
//
//go:embed types.d.ts
var fixedDeclarations string

func printTypes(ctx context.Context, std stdio, args []string) error {
	var (
		policy             policyFlags
		sample, schemaFile *string
	)
	fs := newFlags("types", "[flags] > sandbox.d.ts")
	fs.Func("input", "give input the type of this sample: a file of `json`, - for standard input, or JSON text", once(&sample))
	fs.Func("input-schema", "give input the type that a JSON Schema describes: a `file`, or - for standard input", once(&schemaFile))
	policy.registerDataSize(fs)
	policy.registerTools(fs)
	if err := parseOnlyFlags(fs, std, args); err != nil {
		return err
	}
	cfg, err := policy.config()
	if err != nil {
		return err
	}
	input := "declare const input: any;\n"
	switch {
	case sample != nil && schemaFile != nil:
		err = usageErrorf("types got both --input and --input-schema; give one")
	case sample != nil:
		input, err = declareSample(ctx, std, *sample, cfg.Limits.DataSize)
	case schemaFile != nil:
		input, err = declareSchema(ctx, std, *schemaFile, cfg.Limits.DataSize)
	}
	if err != nil {
		return err
	}

	client, problems, err := policy.connect(ctx, printLine(std.err))
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	if ctx.Err() != nil {
		return canceledError()
	}
	if problems != nil {
		warn(std.err, problems)
	}
	cfg.Tools, cfg.Isolation = client.Tools(), sandbox.Process{Spares: sandbox.None}
	sb := sandbox.New(cfg)
	defer func() { _ = sb.Close() }()
	_, err = io.WriteString(std.out, fixedDeclarations+"\n"+input+"\n"+sb.Declarations())
	return err
}

func declareSchema(ctx context.Context, std stdio, path string, limit int64) (string, error) {
	text, err := readArgument(ctx, std, path, limit, "DataSize")
	if err != nil {
		return "", err
	}
	s, err := schema.Compile([]byte(text))
	if err != nil {
		return "", usageErrorf("%s cannot be used as a JSON Schema: %w", displayName(path), err)
	}
	var types schema.Types
	inputType := types.Of(s, "")
	named := types.Namespace()
	if named == "" {
		return "declare const input: " + inputType + ";\n", nil
	}
	// Its named types are nested, so that they do not clash with those of the tools.
	nested := strings.TrimPrefix(named, "declare ") + "type Input = " + inputType + ";"
	return "declare const input: InputTypes.Input;\ndeclare namespace InputTypes {\n  " + strings.ReplaceAll(nested, "\n", "\n  ") + "\n}\n", nil
}
