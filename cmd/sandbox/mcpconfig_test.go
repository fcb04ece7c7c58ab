package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestADeepConfigIsRefused(t *testing.T) {
	if _, err := plainJSON("c.json", strings.Repeat("[", maxBrackets+1)); err == nil || !strings.Contains(err.Error(), "may have only") {
		t.Errorf("got %v", err)
	}
	if _, err := plainJSON("c.json", "["+strings.Repeat("[],", maxBrackets)+"[]]"); err != nil {
		t.Errorf("plain JSON has no such limit, but got %v", err)
	}
	if _, err := plainJSON("c.json", "{} // with no new line"); err != nil {
		t.Error(err)
	}
}

func TestEnvFileValues(t *testing.T) {
	for text, want := range map[string]string{
		"A=café": "café", "# note\rA=1\r": "1", "A= # none": "", `A='C:\new'`: `C:\new`, `A=C:\new`: `C:\new`,
		`A='{"b": "#"}'`: `{"b": "#"}`, `A="1\n2"`: "1\n2", "A=${B}": "${B}",
	} {
		path := filepath.Join(t.TempDir(), "env")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		env, err := (mcpServer{envFile: path}).readEnvFile("")
		if got, ok := env["A"]; err != nil || !ok || got != want {
			t.Errorf("%q gives %q, %v; want %q", text, env, err, want)
		}
	}
}
