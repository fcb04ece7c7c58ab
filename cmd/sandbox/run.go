package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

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
	client, problems, err := f.connect(ctx, printLine(std.err))
	if err != nil {
		return nil, nil, nil, err
	}
	if problems != nil {
		warn(std.err, problems)
	}
	cfg.Tools = client.Tools()
	if cfg, err = f.gate(cfg); err != nil {
		return nil, nil, nil, errors.Join(err, client.Close())
	}
	sb := sandbox.New(cfg)
	return sb, input, func() { _, _ = sb.Close(), client.Close() }, nil // neither can fail
}

type runCommand struct {
	scriptFlags
	code, projectDir, export, journal *string
	codeName                          string // of code, if it is not from -e
	attachmentsDir                    *string
	asJSON, replay                    bool

	attachments *os.Root // nil without --save-attachments
	script      script
	args        []string // the script's
	in          watchedReader
	out, err    stream
	appended    atomic.Bool // to the journal
	unfinished  bool        // the journal that is replayed
}

func run(ctx context.Context, std stdio, args []string) error {
	c, fs := new(runCommand), newFlags("run", "FILE | DIR | - | -e CODE [flags] [-- ARG...]")
	fs.Func("journal", "record the run in this `file`, or resume it from there", once(&c.journal))
	fs.Func("call", "load the file or project, and call the export of this `name` with --input", once(&c.export))
	return c.main(ctx, std, fs, args)
}

// main is all of run and of replay.
func (c *runCommand) main(ctx context.Context, std stdio, fs *flag.FlagSet, args []string) error {
	c.in.r = std.in
	c.register(fs)
	fs.Func("e", "run this `code` in place of a file", once(&c.code))
	fs.Func("project", "the `dir` that FILE is part of, and may import from", once(&c.projectDir))
	fs.Func("max-journal-size", "the `size` of a journal past which the run makes no call", into(&c.limits.JournalSize, parseSize))
	fs.Func("max-project-size", "the `size` of all that is loaded from a project", into(&c.limits.ProjectSize, parseSize))
	fs.Func("save-attachments", "save what the script attaches, as new files in `dir`", once(&c.attachmentsDir))
	fs.BoolVar(&c.asJSON, "json", false, "print one JSON object that has the value, the output and any error")
	files, rest, err := splitFlags(fs, std, args)
	if errors.Is(err, flag.ErrHelp) {
		return err
	}
	if c.args = rest; c.code == nil && len(files) == 0 && len(rest) > 0 { // run -- FILE
		files, c.args = rest[:1], rest[1:]
	}
	res := &sandbox.Result{Value: json.RawMessage("null")}
	if err == nil && c.replay {
		files, err = c.takeJournal(ctx, files)
	}
	if err == nil {
		err = c.execute(ctx, std, files, res)
	}
	attachments, unsaved := c.saveAttachments(res.Attachments)
	report := c.newRunReport(c.script, res, cmp.Or(err, unsaved))
	report.Attachments = attachments
	c.adviseOnJournal(report)
	if e := report.Error; e != nil && e.Kind == sandbox.ErrTimeout && c.in.waiting.Load() {
		e.Hint = "It was waiting for standard input, which counts against --timeout."
	}
	if c.asJSON {
		return cmp.Or(printJSON(std.out, report), reported(report.ExitCode))
	}
	failure := c.out.finish(res.Stdout)
	_ = c.err.finish(res.Stderr)
	if failure == nil && string(res.Value) != "null" {
		failure = printValue(std.out, res)
	}
	if res.Stderr != "" && !strings.HasSuffix(res.Stderr, "\n") && (res.Truncated || report.Error != nil && !report.exited) {
		printf(std.err, "\n")
	}
	printAttachments(std.err, attachments)
	report.explain(std.err)
	if res.Truncated && c.in.used.Load() { // a filter that lost data has failed, or the next command would take the part for the whole
		report.ExitCode = cmp.Or(report.ExitCode, exitCodes[sandbox.ErrLimit])
	}
	return cmp.Or(failure, reported(report.ExitCode))
}

// execute fills in res if it gets as far as running the script.
func (c *runCommand) execute(ctx context.Context, std stdio, files []string, res *sandbox.Result) error {
	if c.code == nil && len(files) == 0 && c.projectDir != nil {
		files = []string{*c.projectDir}
	}
	isProject := c.projectDir != nil || c.export != nil
	switch {
	case c.code == nil && len(files) == 0:
		return usageErrorf("run needs a FILE, a DIR, - for standard input, or -e CODE")
	case c.code != nil && len(files) > 0:
		return usageErrorf("run got both -e and the file %q; give one", files[0])
	case len(files) > 1:
		return usageErrorf("run takes one script, but also got %q; put its arguments after --, or pass data with --input or --env", files[1])
	case c.code == nil && files[0] == "-" && c.inputIsStdin():
		return usageErrorf("the script and --input cannot both come from standard input")
	case c.code == nil && strings.EqualFold(filepath.Ext(files[0]), ".zip") && !isDir(files[0]):
		return usageErrorf("run does not open %s; unpack it, and give the folder", files[0])
	case c.export != nil && c.journal != nil:
		return usageErrorf("--call cannot be used with --journal, since loading would run the top level outside it")
	case isProject && (c.code != nil || files[0] == "-"):
		return usageErrorf("--project and --call need a FILE or a DIR, not -e or standard input")
	}
	if c.journal != nil {
		c.withheld = append(c.withheld, *c.journal)
	}
	cfg, err := c.config()
	if err != nil {
		return err
	}
	c.out.w, c.err.w = c.scriptOutput(std.out), c.scriptOutput(std.err)
	var entry string
	switch {
	case c.code != nil:
		c.script = script{cmp.Or(c.codeName, "<eval>"), *c.code}
	case isProject || files[0] != "-" && isDir(files[0]):
		entry, err = c.findProject(ctx, std, files[0], cfg.Limits.ProjectSize)
	default:
		c.script, err = readScript(ctx, std, files[0], cfg.Limits.CodeSize)
	}
	if err != nil {
		return err
	}
	if err := c.openAttachments(); err != nil {
		return err
	}
	sb, input, closeAll, err := c.open(ctx, std, cfg)
	if err != nil {
		return err
	}
	defer closeAll()
	output := sandbox.WithOutput(nil, nil)
	if !c.asJSON {
		output = sandbox.WithOutput(&c.out, &c.err)
	}
	opts := []sandbox.RunOption{input, output, sandbox.WithStdin(&c.in), sandbox.WithArgs(c.args...), c.journalOption()}
	var result *sandbox.Result
	switch project := (sandbox.Project{FS: c.project.files, Entry: entry}); {
	case c.export != nil:
		return c.loadAndCall(ctx, sb, project, res, opts...)
	case project.FS != nil:
		result, err = sb.RunProject(ctx, project, opts...)
	default:
		result, err = sb.Run(ctx, c.script.code, append(opts, sandbox.WithFileName(c.script.name))...)
	}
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

// A watchedReader knows whether it has been read from, and whether a read is waiting.
type watchedReader struct {
	r             io.Reader
	used, waiting atomic.Bool
}

func (w *watchedReader) Read(p []byte) (int, error) {
	w.used.Store(true)
	w.waiting.Store(true)
	defer w.waiting.Store(false)
	return w.r.Read(p)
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
	screen.RLock()
	defer screen.RUnlock()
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
