// Package approval puts chosen tool calls to a person, for the MCP server and the command alike.
package approval

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/plaintext"
)

// maxShown bounds a call's argument. Nobody is asked to approve what they cannot see whole.
const maxShown = 64 << 10

// Globs choose tools by their full names, in the syntax of [path.Match].
type Globs []string

// Match errs towards asking: it takes punctuation other than the first dot for "_", as an
// upstream's names are respelt, and looks past the suffix that a reserved or colliding name gets.
func (g Globs) Match(name string) bool {
	return slices.ContainsFunc(g, func(glob string) bool {
		folded := fold(glob)
		return matches(glob, name) || slices.ContainsFunc([]string{"", "_", "_" + strings.Repeat("[0-9a-f]", 6)}, func(suffix string) bool {
			return matches(folded+suffix, fold(name))
		})
	})
}

func matches(glob, name string) bool {
	ok, _ := path.Match(glob, name) // Check reports a bad glob
	return ok
}

func fold(name string) string {
	dots, inClass := 0, false
	return strings.Map(func(c rune) rune {
		if c == '.' {
			dots++
		}
		inClass = c == '[' || inClass && c != ']'
		if inClass || c == '.' && dots == 1 || strings.ContainsRune("*?]$", c) || c <= unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c)) {
			return c
		}
		return '_'
	}, name)
}

// Check refuses a glob that matches no tool, since a slip would let calls through unasked. If
// more tools may come, it spares the glob of a server that has none yet.
func (g Globs) Check(tools []sandbox.Tool, moreMayCome bool) error {
	for _, glob := range g {
		server, _, dotted := strings.Cut(glob, ".")
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("%.200q is not a glob", glob)
		} else if !found(glob, tools) && (!moreMayCome || !dotted || found(server+".*", tools)) {
			return fmt.Errorf("%.200q matches no granted tool", glob)
		}
	}
	return nil
}

// Unmatched returns the globs that match none of tools.
func (g Globs) Unmatched(tools []sandbox.Tool) Globs {
	return slices.DeleteFunc(slices.Clone(g), func(glob string) bool { return found(glob, tools) })
}

func found(glob string, tools []sandbox.Tool) bool {
	return slices.ContainsFunc(tools, func(t sandbox.Tool) bool { return Globs{glob}.Match(t.Name) })
}

// Gate returns cfg, with ask deciding on each call of a matching tool, ReadOnly or not.
// cfg.Approve comes first, for the calls that it would have had.
func (g Globs) Gate(cfg sandbox.Config, ask func(context.Context, sandbox.ToolCall) error) sandbox.Config {
	if len(g) == 0 {
		return cfg
	}
	first, asked, readOnly := cfg.Approve, map[string]bool{}, map[string]bool{}
	cfg.Tools = slices.Clone(cfg.Tools)
	for i, t := range cfg.Tools {
		if g.Match(t.Name) {
			asked[t.Name], readOnly[t.Name] = true, t.ReadOnly
			cfg.Tools[i].ReadOnly, cfg.Tools[i].Idempotent = false, t.Idempotent || t.ReadOnly
		}
	}
	cfg.Approve = func(ctx context.Context, call sandbox.ToolCall) error {
		if first != nil && !readOnly[call.Name] {
			own := call
			own.Input = bytes.Clone(call.Input) // it may change its copy
			if err := first(ctx, own); err != nil {
				return err
			}
		}
		if !asked[call.Name] {
			return nil
		}
		return ask(ctx, call)
	}
	return cfg
}

// Question words a call. Its argument is one line of JSON with the same value, in which
// whatever cannot be seen, or could move other text, is escaped, and secrets are replaced.
func Question(call sandbox.ToolCall, secrets *redact.Redactor) (string, error) {
	var argument bytes.Buffer
	if len(call.Input) > maxShown {
		return "", Denial("its argument is over " + plaintext.Size(maxShown) + ", the most that the user can be shown")
	} else if err := json.Compact(&argument, call.Input); err != nil {
		return "", err
	}
	var text strings.Builder
	text.WriteString("A script wants to call " + call.Name + " with:\n\n")
	for _, c := range argument.String() {
		if unicode.IsPrint(c) && !unicode.In(c, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point) {
			text.WriteRune(c)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, c) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	question, _ := secrets.Text(text.String())
	return question, nil
}

// Denial refuses a call, for a reason that the script is told.
func Denial(reason string) error { return sandbox.ToolError{Message: reason} }
