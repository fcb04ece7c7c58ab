// Command sandbox runs untrusted JavaScript and TypeScript in a confined process,
// from a shell or for an MCP client. docs/command.md is its manual.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/sandbox/sandbox"
)

type stdio struct {
	in       io.Reader
	out, err io.Writer
}

type command struct {
	name, summary string
	run           func(ctx context.Context, std stdio, args []string) error
}

var commands = []command{
	{"run", "run a script or a project, or call one of its exports", run},
	{"replay", "run a script against a journal, with no effect", replay},
	{"journal", "show a journal as a timeline of calls", showJournal},
	{"check", "list what the validator finds in scripts, without running them", check},
	{"repl", "run entries one after another, keeping their variables", repl},
	{"types", "print TypeScript declarations of input, tools and the other globals, for an editor", printTypes},
	{"serve", "serve MCP on standard input and output, or over HTTP", serve},
	{"login", "log in to a hosted MCP server that wants OAuth", logIn},
	{"doctor", "measure the protections on this machine", doctor},
	{"worker", "be the worker of a Go program that uses the library", worker},
	{"version", "print the version", printVersion},
}

func main() {
	os.Exit(dispatch(stdio{os.Stdin, os.Stdout, os.Stderr}, os.Args[1:]))
}

// dispatch runs the command that args name, and returns the exit code.
func dispatch(std stdio, args []string) int {
	if len(args) == 0 {
		printCommands(std.err)
		return exitUsage
	}
	name, args := args[0], args[1:]
	switch name {
	case "help", "-h", "-help", "--help":
		if len(args) == 0 {
			printCommands(std.out)
			return 0
		}
		name, args = args[0], []string{"-h"}
	case "-v", "-version", "--version":
		name = "version"
	}
	var names []string
	for _, c := range commands {
		if c.name == name {
			ctx, stop := signalContext(name)
			defer stop()
			return finish(std, c.run(ctx, std, args))
		}
		names = append(names, c.name)
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		return finish(std, usageErrorf("%q is not a command; to run that file, use: sandbox run %s", name, shellWord(name)))
	}
	return finish(std, usageErrorf("%q is not a command%s", name, suggest(name, names, "; see sandbox help")))
}

// signalContext ends on the first SIGINT or SIGTERM, and leaves the second to kill
// the process.
func signalContext(command string) (context.Context, context.CancelFunc) {
	signals := []os.Signal{syscall.SIGTERM, os.Interrupt}
	switch command {
	case "worker": // it must die of either
		return context.WithCancel(context.Background())
	case "repl": // Ctrl-C ends only the entry that is running
		signals = signals[:1]
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// finish prints err, unless the command has, and returns its exit code.
func finish(std stdio, err error) int {
	if err == nil || errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if !errors.As(err, new(exitStatus)) {
		warn(std.err, err)
	}
	return exitCode(err)
}

// warn prints err, with a line for each error that it joins.
func warn(w io.Writer, err error) {
	for line := range strings.SplitSeq(errorText(err), "\n") {
		printf(w, "sandbox: %s\n", inert(strings.TrimPrefix(line, "sandbox: ")))
	}
}

// printf is for text whose loss there is nowhere to report.
func printf(w io.Writer, format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

func printCommands(w io.Writer) {
	printf(w, "Usage: sandbox COMMAND [flags]\n\nRuns untrusted JavaScript and TypeScript in a confined process.\n\n")
	for _, c := range commands {
		printf(w, "  %-8s %s\n", c.name, c.summary)
	}
	printf(w, "\nsandbox help COMMAND lists a command's flags.\n")
}

func worker(_ context.Context, std stdio, args []string) error {
	if err := parseOnlyFlags(newFlags("worker", ""), std, args); err != nil {
		return err
	}
	sandbox.ServeWorker()
	return nil
}

func printVersion(_ context.Context, std stdio, args []string) error {
	if err := parseOnlyFlags(newFlags("version", ""), std, args); err != nil {
		return err
	}
	_, err := fmt.Fprintf(std.out, "sandbox %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return err
}

// version is the module's, which the go command takes from the tag or the commit.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "devel"
}
