package main

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf16"

	"github.com/sandbox/sandbox"
)

const replHelp = `.break  drop the entry that is being typed, as Ctrl-C does
.clear  forget every variable
.exit   leave, as Ctrl-D does
Tab completes a name. _ is the last value.
Ctrl-C stops a running entry, and its variables are lost.
`

// errProbed refuses an entry that was compiled only to see whether it is whole.
var errProbed = errors.New("only compiled")

// A result does not tell process.exit(0) from a bare return. In a session, only the first calls exit listeners.
const (
	exitMark  = `globalThis[Symbol.for("sandbox.repl.exited")]`
	watchExit = `void require("node:process").on("exit", () => { ` + exitMark + ` = true })`
)

type replCommand struct {
	scriptFlags
	std   stdio
	lines lineReader

	sandbox *sandbox.Sandbox
	options []sandbox.RunOption
	session *sandbox.Session // nil until an entry needs one
	words   map[string]bool  // of its entries, among which are its variables
	probing atomic.Bool
	status  int // of the first entry that failed
}

func repl(ctx context.Context, std stdio, args []string) error {
	c := &replCommand{std: std}
	fs := newFlags("repl", "[flags]")
	c.register(fs)
	if err := parseOnlyFlags(fs, std, args); err != nil {
		return err
	}
	if c.inputIsStdin() {
		return usageErrorf("repl reads its entries from standard input, so --input cannot be -")
	}
	cfg, err := c.config()
	if err != nil {
		return err
	}
	cfg.Admission.SessionIdle = 365 * 24 * time.Hour
	cfg.Validator = sandbox.ValidatorFunc(func(ctx context.Context, s sandbox.Script) error {
		if c.probing.Load() {
			return errProbed
		}
		return sandbox.Rules{}.Validate(ctx, s)
	})
	opening, stop := signal.NotifyContext(ctx, os.Interrupt)
	sb, input, closeAll, err := c.open(opening, std, cfg)
	stop()
	if err != nil {
		return err
	}
	defer closeAll()
	c.sandbox, c.options, c.lines = sb, []sandbox.RunOption{input}, newLineReader(std, cfg.Limits.CodeSize, func(before string) (string, []string) { return c.complete(ctx, before) })
	if c.lines.interactive() {
		printf(std.out, "sandbox %s. Type .help for help.\n", version())
	}
	return c.loop(ctx)
}

// loop gathers lines into entries, and runs them.
func (c *replCommand) loop(ctx context.Context) error {
	for entry, warned := "", false; ; {
		prompt := "> "
		if entry != "" {
			prompt = "... "
		}
		line, err := c.lines.read(ctx, prompt)
		switch word := strings.TrimSpace(line); {
		case errors.Is(err, errInterrupted) && entry != "", word == ".break":
			entry = ""
		case errors.Is(err, errInterrupted) && !warned:
			printf(c.std.out, "(To exit, press Ctrl-C again or Ctrl-D, or type .exit)\n")
			warned = true
			continue
		case errors.Is(err, io.EOF) && entry != "":
			if _, err := c.enter(ctx, entry, true); err != nil {
				return err
			}
			fallthrough
		case errors.Is(err, io.EOF), errors.Is(err, errInterrupted), word == ".exit":
			if c.lines.interactive() {
				return nil
			}
			return reported(c.status)
		case err != nil:
			return err
		case entry == "" && word == "":
		case entry == "" && word == ".help":
			printf(c.std.out, "%s", replHelp)
		case word == ".clear":
			entry = ""
			c.forget()
		default:
			entry += line + "\n"
			if whole, err := c.enter(ctx, entry, false); err != nil {
				return err
			} else if whole {
				entry = ""
			}
		}
		warned = false
	}
}

func (c *replCommand) ensureSession(ctx context.Context) (err error) {
	if c.session == nil {
		c.words = map[string]bool{}
		if c.session, err = c.sandbox.NewSession(ctx, c.options...); err == nil {
			_, _ = c.session.Run(ctx, watchExit) // what stops this will stop the entry, and is reported then
		}
	}
	return err
}

func (c *replCommand) forget() {
	if c.session != nil {
		_ = c.session.Close()
		c.session = nil
	}
}

// enter runs entry, unless more lines could complete it. An error ends the REPL.
func (c *replCommand) enter(parent context.Context, entry string, last bool) (whole bool, _ error) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt)
	defer stop()
	if err := c.ensureSession(ctx); err != nil {
		return true, err
	}
	res, err := c.probe(ctx, entry)
	if isUnfinished(err, entry) && !last {
		return false, nil
	}
	if errors.Is(err, errProbed) {
		c.noteWords(entry)
		res, err = c.evaluate(ctx, entry)
	}
	if errors.Is(err, exitStatus(0)) {
		return true, err
	}
	report := c.newRunReport(script{"<repl>", entry}, res, err)
	if report.Error != nil {
		report.Error.Stack = "" // its frames are in entries that have no names
	}
	report.explain(c.std.err)
	c.status = cmp.Or(c.status, report.ExitCode)
	if report.exited || parent.Err() != nil || ctx.Err() != nil && !c.lines.interactive() {
		return true, exitStatus(report.ExitCode)
	}
	if err != nil {
		if _, err := c.session.Run(parent, "0"); errors.Is(err, sandbox.ErrClosed) {
			printf(c.std.err, "sandbox: the worker was ended, so all variables are lost\n")
			c.forget()
		}
	}
	return true, nil
}

// probe runs nothing. It fails with errProbed if code compiles.
func (c *replCommand) probe(ctx context.Context, code string) (*sandbox.Result, error) {
	c.probing.Store(true)
	defer c.probing.Store(false)
	return c.session.Run(ctx, code)
}

// isUnfinished reports whether err says that the source only stops too soon.
func isUnfinished(err error, entry string) bool {
	e, ok := errors.AsType[*sandbox.Error](err)
	return ok && e.Kind == sandbox.ErrSyntax && (e.Message == "Unexpected end of input" ||
		strings.Contains(e.Hint, "cut short") || strings.HasSuffix(entry, "\\\n"))
}

// evaluate runs an entry that compiles, and prints its value.
//
// JSON would lose what a REPL should show: undefined, a Map, a function. So the
// last expression is assigned to _, for util.inspect to word in the worker. The host
// parses nothing: it offers places where that expression may start, and the worker
// refuses the wrong ones as syntax errors, before any of the entry runs.
func (c *replCommand) evaluate(ctx context.Context, entry string) (*sandbox.Result, error) {
	const reachedEnd = `"_ is set"`
	const opening, closing = "globalThis._ = (", "\n); " + reachedEnd
	code := strings.TrimRight(entry, "; \t\r\n")
	for _, start := range expressionStarts(code) {
		// Only a probe can tell: in a run, a syntax error may be that of an import, after effects.
		assigning := code[:start] + opening + code[start:] + closing
		if _, err := c.probe(ctx, assigning); errors.Is(err, sandbox.ErrSyntax) {
			continue
		}
		res, err := c.runPrinting(ctx, assigning)
		if e, ok := errors.AsType[*sandbox.Error](err); ok {
			unshift(e, code[:start], len(opening))
		}
		switch {
		case err != nil:
			return res, err
		case string(res.Value) == reachedEnd:
			return res, c.show(ctx, "globalThis._")
		}
		return res, c.showReturned(ctx, res)
	}
	res, err := c.runPrinting(ctx, entry)
	if err != nil {
		return res, err
	}
	return res, c.showReturned(ctx, res)
}

func (c *replCommand) showReturned(ctx context.Context, res *sandbox.Result) error {
	if string(res.Value) == "null" {
		printf(c.std.out, "undefined\n")
		return nil
	}
	return c.show(ctx, "globalThis._ = input", sandbox.WithInput(res.Value))
}

// declaration matches what would also compile as an expression, and then declare nothing.
var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\s|//.*|(?s:/\*.*?\*/))*(?:(?:async\s+)?function\b|class\b|@|let\b)`)
})

// expressionStarts offers the start of code, and what follows its last few semicolons.
func expressionStarts(code string) []int {
	const most = 8
	var starts []int
	for end := len(code); len(starts) < most; {
		if end = strings.LastIndexByte(code[:end], ';'); end < 0 {
			break
		}
		starts = append(starts, end+1)
	}
	starts = append(starts, 0)
	slices.Reverse(starts)
	return slices.DeleteFunc(starts, func(start int) bool { return declaration().MatchString(code[start:]) })
}

// unshift corrects e's columns for n characters that were inserted after before.
func unshift(e *sandbox.Error, before string, n int) {
	atLine := 1 + strings.Count(before, "\n")
	atColumn := 1 + len(utf16.Encode([]rune(before[strings.LastIndexByte(before, '\n')+1:])))
	move := func(line int, column *int) {
		if line == atLine && *column >= atColumn {
			*column = max(*column-n, atColumn)
		}
	}
	if e.File == "" {
		move(e.Line, &e.Column)
	}
	for i := range e.Findings {
		move(e.Findings[i].Line, &e.Findings[i].Column)
	}
}

func (c *replCommand) runPrinting(ctx context.Context, code string) (*sandbox.Result, error) {
	out, errs := &stream{w: c.scriptOutput(c.std.out)}, &stream{w: c.scriptOutput(c.std.err)}
	res, err := c.session.Run(ctx, code, sandbox.WithOutput(out, errs))
	_ = errs.finish(res.Stderr)
	failure := out.finish(res.Stdout)
	if ctx.Err() != nil && c.lines.interactive() || res.Stdout != "" && !strings.HasSuffix(res.Stdout, "\n") {
		printf(c.std.out, "\n") // after a ^C, or half a line
	}
	if err == nil && failure == nil && c.hasExited(ctx) {
		return res, exitStatus(0)
	}
	return res, cmp.Or(err, failure)
}

func (c *replCommand) hasExited(ctx context.Context) bool {
	res, err := c.session.Run(ctx, exitMark)
	return err == nil && string(res.Value) == "true"
}

// show prints the value of an expression as Node's REPL would.
func (c *replCommand) show(ctx context.Context, expression string, opts ...sandbox.RunOption) error {
	colors := strconv.FormatBool(c.lines.interactive() && len(c.ask) == 0 && os.Getenv("NO_COLOR") == "")
	res, err := c.session.Run(ctx, `require("node:util").inspect(`+expression+`, {colors: `+colors+`})`, opts...)
	var text string
	if err == nil {
		err = res.Decode(&text)
	}
	if e, ok := errors.AsType[*sandbox.Error](err); ok {
		e.File, e.Line, e.Column = "", 0, 0 // they are not in the entry
	} else if err == nil {
		_, err = io.WriteString(c.scriptOutput(c.std.out), text+"\n")
	}
	return err
}
