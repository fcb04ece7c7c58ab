package main

import (
	"flag"
	"io"
	"strings"

	"github.com/sandbox/sandbox/internal/spelling"
)

// newFlags starts a command's flags. synopsis is what follows its name in the help.
func newFlags(command, synopsis string) *flag.FlagSet {
	fs := flag.NewFlagSet(command, flag.ContinueOnError)
	fs.Usage = func() {
		w := fs.Output()
		printf(w, "%s\n", strings.TrimSpace("Usage: sandbox "+command+" "+synopsis))
		heading := "\nFlags:\n"
		fs.VisitAll(func(f *flag.Flag) {
			value, usage := flag.UnquoteUsage(f)
			if d := f.DefValue; d != "" && d != "0" && d != "0s" && d != "false" {
				usage += " (default " + d + ")"
			}
			printf(w, "%s  %-25s %s\n", heading, dashed(f.Name)+" "+strings.ToUpper(value), usage)
			heading = ""
		})
	}
	fs.SetOutput(io.Discard)
	return fs
}

// parseFlags takes flags from anywhere in args, up to a "--". For -h it prints the
// help and returns [flag.ErrHelp]. It returns the first mistake but reads on, so
// that a later --json still holds.
func parseFlags(fs *flag.FlagSet, std stdio, args []string) (positional []string, err error) {
	positional, rest, err := splitFlags(fs, std, args)
	return append(positional, rest...), err
}

// splitFlags is parseFlags, with what follows the "--" kept apart.
func splitFlags(fs *flag.FlagSet, std stdio, args []string) (positional, rest []string, err error) {
	fail := func(format string, args ...any) {
		if err == nil {
			err = usageErrorf(format, args...)
		}
	}
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		if arg == "--" {
			return positional, args, err
		}
		if arg == "-" || !strings.HasPrefix(arg, "-") {
			positional = append(positional, arg)
			continue
		}
		typed, value, hasValue := strings.Cut(arg, "=")
		name := strings.TrimPrefix(typed[1:], "-")
		f := fs.Lookup(name)
		switch {
		case f == nil && (name == "h" || name == "help"):
			fs.SetOutput(std.out)
			fs.Usage()
			return nil, nil, flag.ErrHelp
		case f == nil:
			var names []string
			fs.VisitAll(func(f *flag.Flag) { names = append(names, dashed(f.Name)) })
			fail("%s has no flag %s%s", fs.Name(), typed, suggest("--"+name, names, "; see sandbox help "+fs.Name()))
			continue
		case hasValue:
		case isSwitch(f):
			value = "true"
		case len(args) == 0 || strings.HasPrefix(args[0], "--") && fs.Lookup(args[0][2:]) != nil:
			fail("%s needs a value", dashed(name))
			continue
		default:
			value, args = args[0], args[1:]
		}
		if problem := fs.Set(name, value); problem != nil {
			fail("%s %.200q: %v", dashed(name), value, problem)
		}
	}
	return positional, nil, err
}

// parseOnlyFlags is parseFlags for a command that takes nothing else.
func parseOnlyFlags(fs *flag.FlagSet, std stdio, args []string) error {
	positional, err := parseFlags(fs, std, args)
	if err == nil && len(positional) > 0 {
		return usageErrorf("%s takes no argument, but got %q", fs.Name(), positional[0])
	}
	return err
}

func isSwitch(f *flag.Flag) bool {
	b, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok && b.IsBoolFlag()
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

// suggest ends a message about a mistyped word with the nearest name, or with otherwise.
func suggest(word string, names []string, otherwise string) string {
	if name := nearest(word, names); name != "" {
		return "; did you mean " + name + "?"
	}
	return otherwise
}

// nearest returns the name that word is most likely a slip for, if any is close.
func nearest(word string, names []string) (best string) {
	const longest = 100
	if len(word) > longest {
		return ""
	}
	word = strings.ToLower(word)
	stem := strings.TrimLeft(word, "-")
	limit := min(3, (len(stem)+1)/3)
	least := limit + 1
	for _, name := range names {
		lower := strings.ToLower(name[:min(len(name), longest)])
		if d := spelling.Distance(word, lower, limit); d < least {
			best, least = name, d
		} else if best == "" && len(stem) >= 3 && strings.Contains(lower, stem) {
			best = name
		}
	}
	return best
}
