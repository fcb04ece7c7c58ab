package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/sandbox/sandbox"
)

// scriptFlags are what run and repl have in common.
type scriptFlags struct {
	policyFlags
	input *string
}

func (f *scriptFlags) register(fs *flag.FlagSet) {
	f.policyFlags.register(fs)
	fs.Func("input", "the script's global input: a file of `json`, - for standard input, or JSON text", once(&f.input))
	// Without a working directory, grants of absolute paths still work.
	f.workDir, _ = os.Getwd()
}

// once makes the function of a flag for which a second value would drop the first.
func once(field **string) func(string) error {
	return func(value string) error {
		if *field != nil {
			return errors.New("the flag can be given only once")
		}
		*field = &value
		return nil
	}
}

func (f *scriptFlags) inputIsStdin() bool { return f.input != nil && *f.input == "-" }

// open reads the input, connects the tools and makes a Sandbox from cfg.
func (f *scriptFlags) open(ctx context.Context, std stdio, cfg sandbox.Config) (_ *sandbox.Sandbox, input sandbox.RunOption, closeAll func(), _ error) {
	if f.input != nil {
		text, err := readInput(ctx, std, *f.input, cfg.Limits.DataSize)
		if err != nil {
			return nil, nil, nil, err
		}
		input = sandbox.WithInput(text)
	}
	client, problems, err := f.connect(ctx, std.err)
	if err != nil {
		return nil, nil, nil, err
	}
	if problems != nil {
		warn(std.err, problems)
	}
	cfg.Tools = client.Tools()
	sb := sandbox.New(cfg)
	return sb, input, func() { _, _ = sb.Close(), client.Close() }, nil // neither can fail
}

type runCommand struct {
	scriptFlags
	code   *string
	asJSON bool

	script   script
	out, err stream
}

func run(ctx context.Context, std stdio, args []string) error {
	c := &runCommand{out: stream{w: std.out}, err: stream{w: std.err}}
	fs := newFlags("run", "FILE | - | -e CODE [flags]")
	c.register(fs)
	fs.Func("e", "run this `code` in place of a file", once(&c.code))
	fs.BoolVar(&c.asJSON, "json", false, "print one JSON object that has the value, the output and any error")
	files, err := parseFlags(fs, std, args)
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	res := &sandbox.Result{Value: json.RawMessage("null")}
	if err == nil {
		err = c.execute(ctx, std, files, res)
	}
	report := c.newRunReport(c.script, res, err)
	if c.asJSON {
		return cmp.Or(printJSON(std.out, report), reported(report.ExitCode))
	}
	failure := c.out.finish(res.Stdout)
	_ = c.err.finish(res.Stderr)
	if failure == nil && string(res.Value) != "null" {
		failure = printValue(std.out, res)
	}
	if res.Stderr != "" && !strings.HasSuffix(res.Stderr, "\n") && report.Error != nil && !report.exited {
		printf(std.err, "\n")
	}
	report.explain(std.err, c.script)
	return cmp.Or(failure, reported(report.ExitCode))
}

// execute fills in res if it gets as far as running the script.
func (c *runCommand) execute(ctx context.Context, std stdio, files []string, res *sandbox.Result) error {
	switch {
	case c.code == nil && len(files) == 0:
		return usageErrorf("run needs a FILE, - for standard input, or -e CODE")
	case c.code != nil && len(files) > 0:
		return usageErrorf("run got both -e and the file %q; give one", files[0])
	case len(files) > 1:
		return usageErrorf("run takes one script, but also got %q; pass data with --input or --env", files[1])
	case c.code == nil && files[0] == "-" && c.inputIsStdin():
		return usageErrorf("the script and --input cannot both come from standard input")
	}
	cfg, err := c.config()
	if err != nil {
		return err
	}
	if c.code != nil {
		c.script = script{"<eval>", *c.code}
	} else if c.script, err = readScript(ctx, std, files[0], cfg.Limits.CodeSize); err != nil {
		return err
	}
	sb, input, closeAll, err := c.open(ctx, std, cfg)
	if err != nil {
		return err
	}
	defer closeAll()
	var output sandbox.RunOption
	if !c.asJSON {
		output = sandbox.WithOutput(&c.out, &c.err)
	}
	result, err := sb.Run(ctx, c.script.code, input, output)
	*res = *result
	return err
}

// printValue puts the value, as JSON, on a line of its own.
func printValue(w io.Writer, res *sandbox.Result) error {
	text := inert(string(res.Value)) + "\n"
	if res.Stdout != "" && !strings.HasSuffix(res.Stdout, "\n") {
		text = "\n" + text
	}
	_, err := io.WriteString(w, text)
	return err
}

// A stream passes output on as it is printed. The library stops waiting for a slow
// reader, such as a pager, at the run's deadline; finish then writes the rest.
type stream struct {
	mu      sync.Mutex
	w       io.Writer // nil once finished
	written int
	err     error
}

func (s *stream) Write(p []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.w == nil {
		return 0, io.ErrClosedPipe
	}
	n, s.err = s.w.Write(p)
	s.written += n
	return n, s.err
}

// finish is given the whole of the output.
func (s *stream) finish(all string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err == nil && s.written < len(all) {
		_, s.err = io.WriteString(s.w, all[s.written:])
	}
	s.w = nil
	return s.err
}
