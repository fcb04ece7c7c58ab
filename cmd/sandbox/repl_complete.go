package main

import (
	"context"
	_ "embed" // for listNames
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/sandbox/sandbox/internal/worker/builtin"
)

// maxCompletions bounds the names that one Tab shows, and the variables that it tries.
const maxCompletions = 200

//go:embed repl_names.js
var listNames string

var (
	identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL_$][\pL\d_$]*`) })
	// dottedName matches "a.b." and "c" at the end of a line, unless they follow a call or an index.
	dottedName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|\.\.\.|[^\pL\d_$.])((?:[\pL_$][\pL\d_$]*\??\.)*)([\pL_$][\pL\d_$]*)?$`)
	})
)

// A completer gives the start of a name that ends before, and in order the names that it could be.
type completer func(before string) (start string, names []string)

// bind makes Tab add what all the names have in common, or else list them.
func (complete completer) bind(editor *term.Terminal) {
	editor.AutoCompleteCallback = func(line string, at int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		start, names := complete(line[:at])
		if len(names) == 0 {
			return "", 0, false
		}
		common := []rune(names[0])
		for !strings.HasPrefix(names[len(names)-1], string(common)) {
			common = common[:len(common)-1]
		}
		added := string(common)[len(start):]
		if added == "" && len(names) > 1 {
			if len(names) > maxCompletions {
				names = append(names[:maxCompletions], "…")
			}
			printf(editor, "%s\n", strings.Join(names, "  "))
		}
		return line[:at] + added + line[at:], at + len(added), true
	}
}

func (c *replCommand) noteWords(entry string) {
	if c.lines.interactive() {
		for _, word := range identifier().FindAllString(entry, -1) {
			c.words[word] = true
		}
	}
}

// complete is a completer that asks the session. It calls no function, but getters run.
func (c *replCommand) complete(ctx context.Context, before string) (start string, names []string) {
	match := dottedName().FindStringSubmatch(before)
	if match == nil || match[1]+match[2] == "" || c.ensureSession(ctx) != nil {
		return "", nil
	}
	object, start := strings.TrimRight(match[1], "?."), match[2]
	if object == "" {
		object, names = "globalThis", c.variables(ctx, start)
	}
	if object == "globalThis" { // which lists these only once they have been used
		names = append(names, builtin.Catalog().Globals()...)
	}
	var found []string
	if res, err := c.session.Run(ctx, "("+listNames+")("+object+", \""+start+"\")"); err == nil && res.Decode(&found) == nil {
		names = append(names, found...)
	}
	// A name is the script's text, and goes to the terminal.
	names = slices.DeleteFunc(names, func(name string) bool {
		return name == "" || !strings.HasPrefix(name, start) || identifier().FindString(name) != name
	})
	slices.Sort(names)
	return start, slices.Compact(names)
}

// variables returns the words of earlier entries that are in scope. A session cannot list its variables.
func (c *replCommand) variables(ctx context.Context, start string) []string {
	words := slices.DeleteFunc(slices.Sorted(maps.Keys(c.words)), func(word string) bool { return !strings.HasPrefix(word, start) })
	return slices.DeleteFunc(words[:min(len(words), maxCompletions)], func(word string) bool {
		_, err := c.session.Run(ctx, "void "+word)
		return err != nil
	})
}
