package main

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/sandbox/sandbox"
)

// findProject sets c.project, and returns its entry. target is run's FILE or DIR.
func (c *runCommand) findProject(ctx context.Context, std stdio, target string, limit int64) (entry string, err error) {
	switch {
	case c.projectDir != nil:
		if c.project, err = openProject(*c.projectDir); err != nil {
			return "", err
		}
		return entryIn(*c.projectDir, target)
	case isDir(target):
		c.project, err = openProject(target)
		return "", err
	}
	// A file that is given alone reads nothing beside it.
	code, err := readArgument(ctx, std, target, limit, "ProjectSize")
	entry = filepath.Base(target)
	c.project = folder{dir: filepath.Dir(target), files: fstest.MapFS{entry: {Data: []byte(code)}}, alone: true}
	return entry, err
}

// entryIn gives the path of file from dir, or "" if it is dir.
func entryIn(dir, file string) (string, error) {
	realDir, err := realPath(dir)
	if err != nil {
		return "", usageErrorf("cannot open the project %s: %w", dir, pathCause(err))
	}
	realFile, err := realPath(file)
	if within := filepath.Join(dir, file); os.IsNotExist(err) && exists(within) {
		return "", usageErrorf("cannot read %s: %w; did you mean %s?", file, pathCause(err), within)
	} else if err != nil {
		return "", usageErrorf("cannot read %s: %w", file, pathCause(err))
	}
	switch entry, err := filepath.Rel(realDir, realFile); {
	case err != nil || !filepath.IsLocal(entry):
		return "", usageErrorf("%s is not inside --project %s", file, dir)
	case entry == ".":
		return "", nil
	default:
		return filepath.ToSlash(entry), nil
	}
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// loadAndCall calls the export that --call names. What the top level printed comes
// first in res, and on the streams.
func (c *runCommand) loadAndCall(ctx context.Context, sb *sandbox.Sandbox, project sandbox.Project, res *sandbox.Result, opts ...sandbox.RunOption) error {
	var stdout, stderr strings.Builder
	out, errs := &stream{w: &stdout}, &stream{w: &stderr}
	plugin, err := sb.Load(ctx, project, sandbox.WithOutput(out, errs), sandbox.WithArgs(c.args...))
	_, _ = out.finish(""), errs.finish("") // a Builder cannot fail
	res.Stdout, res.Stderr = stdout.String(), stderr.String()
	if err != nil {
		return err
	}
	defer func() { _ = plugin.Close() }() // it cannot fail

	if !c.asJSON { // a stream keeps its error for finish
		_, _ = io.WriteString(&c.out, res.Stdout)
		_, _ = io.WriteString(&c.err, res.Stderr)
	}
	result, err := plugin.Call(ctx, *c.export, opts...)
	*res = *result
	res.Stdout, res.Stderr = stdout.String()+res.Stdout, stderr.String()+res.Stderr
	return err
}
