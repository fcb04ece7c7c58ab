package main

import (
	"context"
	"os"
	"testing"

	"github.com/sandbox/sandbox"
)

func TestNoGrantCoversTheServersOwnFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"tokens", "audit", "other"} {
		if err := os.WriteFile(name, []byte("decoy"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var flags serveFlags
	if err := flags.parse(stdio{}, []string{"--http=0", "--token-file=tokens", "--audit-log=audit", "--allow-write=.", "--timeout=1m"}); err != nil {
		t.Fatal(err)
	}
	cfg, err := flags.config()
	if err != nil {
		t.Fatal(err)
	}
	cfg.Validator = sandbox.ValidatorFunc(func(context.Context, sandbox.Script) error { return nil })
	sb := sandbox.New(cfg)
	defer sb.Close()
	res, err := sb.Run(t.Context(), `const fs = require("fs/promises")
		await Promise.all([fs.readFile("tokens", "utf8"), fs.writeFile("audit", ""), fs.readFile("other", "utf8")].map(p => p.catch(e => e.code)))`)
	if want := `["EACCES","EACCES","decoy"]`; err != nil || string(res.Value) != want {
		t.Errorf("got %s, %v; want %s", res.Value, err, want)
	}
}
