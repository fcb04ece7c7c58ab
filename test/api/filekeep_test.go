package api

import (
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/sandbox/sandbox"
)

func TestFilesLeftOpenAreKeptOnSuccess(t *testing.T) {
	root := t.TempDir()
	cfg := fsDirConfig(root)
	cfg.Limits.DiskWrite = 100
	sb := open(t, cfg)
	for name, script := range map[string]string{
		"descriptor": `fs.writeSync(fs.openSync(input, "w"), "abc"); 1`,
		"handle":     `(await fs.promises.open(input, "w")).write("abc"); return 1`,
		"exit":       `fs.writeSync(fs.openSync(input, "w"), "abc"); process.exit(0)`,
		"not ended":  `fs.createWriteStream(input).write("abc"); 1`,
		"not opened": `const s = fs.createWriteStream(input); s.write("a"); s.end("bc"); return 1`,
		"buffered":   `const s = fs.createWriteStream(input); await new Promise(r => s.on("ready", r)); s.write("a"); s.write("b"); s.write("c"); return 1`,
		"idle pipe":  `const p = new (require("stream").PassThrough); p.pipe(fs.createWriteStream(input)); p.write("abc"); 1`,
	} {
		if _, err := sb.Run(t.Context(), fsPrelude+script, sandbox.WithInput(name)); err != nil || readFile(t, filepath.Join(root, name)) != "abc" {
			t.Errorf("%s: %v", name, err)
		}
	}
	plugin, err := sb.Load(t.Context(), sandbox.Project{FS: fstest.MapFS{"index.js": {Data: []byte(
		`import fs from "fs"; export function save() { fs.createWriteStream("plugin").end("abc") }`)}}})
	if err != nil {
		t.Fatal(err)
	}
	defer plugin.Close()
	if _, err := plugin.Call(t.Context(), "save"); err != nil || readFile(t, filepath.Join(root, "plugin")) != "abc" {
		t.Errorf("plugin: %v", err)
	}

	fsKeep(t, root)
	for script, kind := range map[string]sandbox.Kind{
		`fs.createReadStream("exit").pipe(fs.createWriteStream("handle")); return 1`: sandbox.ErrException,
		`fs.promises.writeFile("handle", fs.createReadStream("exit")); return 1`:     sandbox.ErrException,
		`fs.createWriteStream("no/dir").end("x"); return 1`:                          sandbox.ErrException,
		`fs.createWriteStream("handle").end("x".repeat(101)); return 1`:              sandbox.ErrDenied,
		`(await fs.promises.open("handle", "w")).write("x".repeat(101)); return 1`:   sandbox.ErrDenied,
	} {
		wantError(t, sb, fsPrelude+script, kind)
	}
}
