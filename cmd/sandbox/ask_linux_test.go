package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withTerminal gives cmd a controlling terminal, and returns both its ends.
func withTerminal(t *testing.T, cmd *exec.Cmd) (keyboard, terminal *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { _, _ = keyboard.Close(), terminal.Close() })
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	cmd.ExtraFiles, cmd.SysProcAttr = []*os.File{terminal}, &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 3}
	return keyboard, terminal
}

func TestAskOnTheTerminal(t *testing.T) {
	config := filepath.Join(t.TempDir(), "mcp.json")
	must(t, os.WriteFile(config, []byte(`{"mcpServers": {"shop": {"command": "shop"}}}`), 0o600))
	const code = `await tools.shop.wipe({what: "all"})`
	for _, c := range []struct{ command, typed, want string }{
		{"run", "y\n", `["wipe"`}, {"run", "\n", "the user declined"}, {"run", "", "no terminal"}, {"repl", "yes\n", "wipe"}, {"repl", "n\n", "the user declined"},
	} {
		cmd := exec.CommandContext(t.Context(), "sandbox", c.command, "--timeout", "1m", "--mcp-config", config, "--allow-tool", "shop.*", "--ask", "shop.wipe")
		if cmd.Stdin = strings.NewReader(code + "\n"); c.command == "run" {
			cmd.Args, cmd.Stdin = append(cmd.Args, "-e", code), strings.NewReader("y\n")
		}
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		shown := make(chan string, 1)
		if c.typed != "" {
			keyboard, _ := withTerminal(t, cmd)
			_, err := io.WriteString(keyboard, "y\n") // too early to count
			must(t, err)
			go func() {
				question, _ := bufio.NewReader(keyboard).ReadString(']')
				shown <- question
				_, _ = io.WriteString(keyboard, c.typed)
			}()
		}
		out, err := cmd.CombinedOutput()
		if !strings.Contains(string(out), c.want) || (err == nil) != strings.HasPrefix(c.typed, "y") {
			t.Fatalf("%v: got %s, %v", c, out, err)
		}
		if c.typed != "" && !strings.Contains(<-shown, `{"what":"all"}`) {
			t.Errorf("%v: the argument was not shown", c)
		}
	}
}

func TestAScriptCannotHideAQuestion(t *testing.T) {
	config := filepath.Join(t.TempDir(), "mcp.json")
	must(t, os.WriteFile(config, []byte(`{"mcpServers": {"shop": {"command": "shop", "env": {"SHOP_KEY": "key-0123456789"}}}}`), 0o600))
	const code = `console.log("out\x1b]10;#000\x07"); console.error("err\x9b5i"); ` +
		`await tools.shop.wipe({what: (await tools.shop.price())[1]}); ({[Symbol.for("nodejs.util.inspect.custom")]: () => "value\x1b]4"})`
	for command, value := range map[string]string{"run": "{}", "repl": "value\uFFFD]4"} {
		cmd := exec.CommandContext(t.Context(), "sandbox", command, "--timeout", "1m", "--mcp-config", config, "--allow-tool", "shop.*", "--ask", "shop.wipe")
		if cmd.Stdin = strings.NewReader(code + "\n"); command == "run" {
			cmd.Args = append(cmd.Args, "-")
		}
		keyboard, terminal := withTerminal(t, cmd)
		cmd.Stdout, cmd.Stderr = terminal, terminal
		must(t, cmd.Start())
		must(t, terminal.Close())
		screen := bufio.NewReader(keyboard)
		var shown string
		for !strings.HasSuffix(shown, "[y/N]") {
			part, err := screen.ReadString(']')
			shown += part
			must(t, err)
		}
		_, _ = io.WriteString(keyboard, "y\n")
		rest, _ := io.ReadAll(screen) // which fails once the command has ended
		must(t, cmd.Wait())
		for _, want := range []string{"out\uFFFD]10;#000\uFFFD", "err\uFFFD5i", `{"what":"[REDACTED]"}`, value} {
			if all := shown + string(rest); !strings.Contains(all, want) {
				t.Errorf("%s: %q is missing from %q", command, want, all)
			}
		}
	}
}
