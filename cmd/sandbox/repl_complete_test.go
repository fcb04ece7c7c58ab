package main

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"golang.org/x/term"

	"github.com/sandbox/sandbox"
)

func TestTabCompletes(t *testing.T) {
	sb := sandbox.New(sandbox.Config{Limits: sandbox.Limits{Timeout: time.Minute, CPUPercent: 100}, Tools: []sandbox.Tool{{
		Name: "shop.price", Call: func(context.Context, json.RawMessage) (json.RawMessage, error) {
			t.Error("the tool was called")
			return nil, nil
		},
	}}})
	defer sb.Close()
	c := &replCommand{sandbox: sb, lines: &terminalLines{}}
	const entry = `const größe = [1], order = {total: 1, totes: 2, "to\x1b[2J": 3}; function f(orderless) { return 1 }`
	if err := c.ensureSession(t.Context()); err != nil {
		t.Fatal(err)
	} else if _, err := c.session.Run(t.Context(), entry); err != nil {
		t.Fatal(err)
	}
	c.noteWords(entry)
	for keys, want := range map[string]string{
		"ord\t": "order", "1 + grö\t.fla\tM\t": "1 + größe.flatMap", "structuredC\t": "structuredClone", "JSO\t.str\t": "JSON.stringify",
		"tools.s\t.p\t": "tools.shop.price", "tools.\t": "tools.shop", "[...ord\t?.tota\t": "[...order?.total", "f(ord)\x02\t": "f(order)", "order.to\t\t": "order.tot",
		"\t": "", "f().ord\t": "f().ord", "nothing.a\t": "nothing.a", "1.\t": "1.", "retu\t": "retu",
	} {
		var screen strings.Builder
		editor := term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{strings.NewReader(keys + "\r"), &screen}, "> ")
		completer(func(before string) (string, []string) { return c.complete(t.Context(), before) }).bind(editor)
		if line, err := editor.ReadLine(); line != want || err != nil {
			t.Errorf("%q gave %q, %v; want %q", keys, line, err, want)
		}
		if listed := strings.Contains(screen.String(), "total  totes\r\n"); listed != (want == "order.tot") {
			t.Errorf("%q showed %q", keys, &screen)
		}
	}
}
