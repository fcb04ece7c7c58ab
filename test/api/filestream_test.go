package api

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/sandbox/sandbox"
)

func ExampleFSPolicy_streams() {
	cfg := sandbox.Default()
	cfg.Limits.FileOps, cfg.Limits.DataSize = 2, 1000
	cfg.FS.Mounts = []sandbox.Mount{{Path: "/data", FS: fstest.MapFS{"amounts.txt": {Data: bytes.Repeat([]byte("25\n"), 1000)}}}}
	sb := sandbox.New(cfg)
	defer sb.Close()

	res, err := sb.Run(context.Background(), `
		import { open } from "node:fs/promises";
		const file = await open("amounts.txt");
		let total = 0;
		for await (const line of file.readLines()) total += Number(line);
		return total;`)
	fmt.Println(string(res.Value), res.Usage.FileOps, err)
	// Output: 25000 1 <nil>
}

func TestFileStreamLimits(t *testing.T) {
	root := fsTree(t, map[string]string{"old": "whole", "big": strings.Repeat("x", 3000), "d/old": "whole"})
	fsKeep(t, root)
	cfg := fsConfig(sandbox.Mount{Path: "/data", Dir: root, Writable: true}, sandbox.Mount{Path: "/tmp", Scratch: true})
	cfg.Limits.DataSize, cfg.Limits.DiskWrite, cfg.Limits.StreamSize = 1000, 2500, 3000
	sb := open(t, cfg)
	for script, limit := range map[string]string{
		`for (;;) await fs.createReadStream("big").toArray()`:                                                         "StreamSize",
		`const fd = fs.openSync("old"); for (;;) fs.readSync(fd, Buffer.alloc(9), 0, 9, 0)`:                           "StreamSize",
		`await (await fs.promises.open("big")).readFile()`:                                                            "DataSize",
		`fs.createWriteStream("old").end("x".repeat(2501))`:                                                           "DiskWrite",
		`await fs.promises.writeFile("old", fs.createReadStream("big"))`:                                              "DiskWrite",
		`fs.writeSync(fs.openSync("/tmp/hole", "w"), "x", 2 ** 52)`:                                                   "DiskWrite",
		`fs.openSync("big", "r+")`:                                                                                    "DiskWrite",
		`const fd = fs.openSync("/tmp/log", "a"); for (;;) fs.writeSync(fd, "x")`:                                     "DiskWrite",
		`const fd = fs.openSync("old", "w"); try { fs.writeSync(fd, "x".repeat(2501)) } finally { fs.closeSync(fd) }`: "DiskWrite",
		`for (let i = 0; ; i++) fs.openSync("d/" + i, "w")`:                                                           "",
	} {
		if res, err := wantError(t, sb, fsPrelude+script, sandbox.ErrDenied); err.Limit != limit || len(res.Denials) != 1 {
			t.Errorf("%s: limit %q, %v", script, err.Limit, res.Denials)
		}
	}
	res := wantValue(t, sb, fsPrelude+`await fs.promises.writeFile("/tmp/a", fs.createReadStream("big", {end: 1499}));
		Buffer.concat(await fs.createReadStream("/tmp/a").toArray()).length`, "1500")
	if res.Usage.FileOps != 3 {
		t.Errorf("three handles took %d operations", res.Usage.FileOps)
	}
	if _, err := wantError(t, sb, fsPrelude+`fs.readFileSync("big")`, sandbox.ErrDenied); !strings.Contains(err.Hint, "createReadStream") {
		t.Errorf("hint: %s", err.Hint)
	}
}

func TestFileWritesThatAreCutOff(t *testing.T) {
	root := fsTree(t, map[string]string{"d/old": "whole"})
	fsKeep(t, root)
	sb := open(t, fsDirConfig(root))
	const failing = fsPrelude + `async function* failing() { yield "x".repeat(100_000); throw new Error("no") };`
	wantValue(t, sb, failing+`await require("stream/promises").pipeline(failing(), fs.createWriteStream("d/old")).catch(e => e.message)`, `"no"`)
	wantValue(t, sb, failing+`await fs.promises.writeFile("d/new", failing()).catch(e => e.message)`, `"no"`)
	wantError(t, sb, fsPrelude+`fs.writeSync(fs.openSync("d/old", "r+"), "x"); throw 1`, sandbox.ErrException)
	wantError(t, sb, fsPrelude+`fs.writeSync(fs.openSync("d/old", "w"), "x"); process.exit(1)`, sandbox.ErrException)
	// What would be undone when the handle is closed is refused.
	wantValue(t, sb, fsPrelude+`const s = fs.createWriteStream("d/old").on("error", () => {}); await new Promise(r => s.write("x", r));
		const codes = [() => fs.openSync("d/old", "w"), () => fs.writeFileSync("d/old", ""), () => fs.renameSync("d/old", "e"), () => fs.renameSync("d", "e"), () => fs.rmSync("d", {recursive: true})].map(code);
		s.destroy(new Error()); [fs.readdirSync("d"), ...new Set(codes)]`, `[["old"],"EBUSY"]`)
}

func TestFileCheckKnowsHandlesByOldNames(t *testing.T) {
	var asked []string
	cfg := fsDirConfig(fsTree(t, map[string]string{"a": "a", "secret": "secret"}))
	cfg.FS.Check = func(_ context.Context, a sandbox.FileAccess) error {
		asked = append(asked, fmt.Sprint(a.Op, " ", a.Write))
		if a.Path == "/data/secret" && !a.Write {
			return errors.New("write only")
		}
		return nil
	}
	sb := open(t, cfg)
	for script, want := range map[string]string{
		`const fd = fs.openSync("a"); fs.readFileSync(fd); fs.fstatSync(fd); fs.fstatSync(fd)`: "readFile false,stat false",
		`fs.closeSync(fs.openSync("a", "w"))`:                                                  "writeFile true",
		`fs.closeSync(fs.openSync("a", "r+"))`:                                                 "writeFile true,readFile false",
		`fs.closeSync(fs.openSync("a", "a+"))`:                                                 "appendFile true,readFile false",
		`fs.mkdtempSync("t")`:                                                                  "mkdir true",
		`fs.globSync(["*", "a"])`:                                                              "readdir false,lstat false",
	} {
		asked = nil
		if wantValue(t, sb, fsPrelude+script+"; 1", "1"); strings.Join(asked, ",") != want {
			t.Errorf("%s: asked %q; want %s", script, asked, want)
		}
	}
	wantValue(t, sb, fsPrelude+`[() => fs.openSync("secret", "r+"), () => fs.openSync("secret", "a+"), () => fs.fstatSync(fs.openSync("secret", "a"))].map(code)`,
		`["EACCES","EACCES","EACCES"]`)
}

func TestFileHandleIsOneRecord(t *testing.T) {
	var log bytes.Buffer
	cfg := fsDirConfig(t.TempDir())
	cfg.Logger = slog.New(slog.NewTextHandler(&log, nil))
	sb := sandbox.New(cfg)
	wantError(t, sb, fsPrelude+`const fd = fs.openSync("a", "w"); for (let i = 0; i < 50; i++) fs.writeSync(fd, "ab"); fs.closeSync(fd);
		fs.readFileSync(fs.openSync("a")); fs.writeSync(fs.openSync("b", "w"), "b"); throw 1`, sandbox.ErrException)
	sb.Close()
	text := log.String()
	if strings.Count(text, "file_write") != 2 || !strings.Contains(text, `op=writeFile target=/data/a code="" bytes=100`) ||
		!strings.Contains(text, "op=writeFile target=/data/b code=ECANCELED bytes=1") {
		t.Error(text)
	}
}

func TestFileHandleBelongsToItsRun(t *testing.T) {
	session, err := open(t, fsDirConfig(fsTree(t, map[string]string{"a": "a", "b": "b"}))).NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	wantValue(t, session, fsPrelude+`const fd = fs.openSync("a"), file = await fs.promises.open("a"); 1`, "1")
	wantValue(t, session, `const mine = [fs.openSync("b"), fs.openSync("b")];
		[code(() => fs.readFileSync(fd)), code(() => fs.closeSync(fd)), await file.read().catch(e => e.code), await file.createReadStream().toArray().catch(e => e.code), fs.readFileSync(mine[0], "utf8")]`,
		`["EBADF","EBADF","EBADF","EBADF","b"]`)
}

// An fsFile has only what fs.File asks for.
type fsFile struct {
	fs.File
	read  func([]byte) (int, error)
	close func() error
}

func (f fsFile) Read(p []byte) (int, error) { return f.read(p) }
func (f fsFile) Close() error               { return f.close() }

func TestFileStreamsFromAPlainFS(t *testing.T) {
	files := fstest.MapFS{"a": {Data: []byte("0123456789")}}
	mount := func(seeks bool) sandbox.Config {
		cfg := fsConfig(sandbox.Mount{Path: "/data", FS: fsFunc(func(name string) (fs.File, error) {
			f, err := files.Open(name)
			if err != nil {
				return nil, err
			}
			plain := fsFile{f, func(p []byte) (int, error) { return f.Read(p[:min(len(p), 1)]) }, f.Close}
			if !seeks {
				return plain, nil
			}
			return struct {
				fsFile
				io.Seeker
			}{plain, f.(io.Seeker)}, nil
		})})
		cfg.Limits.StreamSize = 12
		return cfg
	}
	const script = fsPrelude + `const fd = fs.openSync("a"), b = Buffer.alloc(3), at = (fd, p) => code(() => b.toString("utf8", 0, fs.readSync(fd, b, 0, 3, p)));
		[at(fd, 0), at(fd, 5), at(fd, 1), at(fd, 99), at(fs.openSync("a"), 7)]`
	wantValue(t, open(t, mount(true)), script, `["012","567","123","","789"]`)
	wantValue(t, open(t, mount(false)), script, `["012","567","ESPIPE","","EDQUOT"]`)
}

func TestFileIsClosedUnderABlockedRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var closed sync.WaitGroup
	sb := open(t, fsConfig(sandbox.Mount{Path: "/data", FS: fsFunc(func(name string) (fs.File, error) {
		f, err := fstest.MapFS{name: {}}.Open(name)
		closed.Add(1)
		gone := make(chan struct{})
		return fsFile{f, func([]byte) (int, error) {
			cancel()
			<-gone
			return 0, fs.ErrClosed
		}, func() error {
			close(gone)
			closed.Done()
			return nil
		}}, err
	})}))
	if _, err := sb.Run(ctx, fsPrelude+`fs.openSync("idle"); fs.createReadStream("blocked").resume()`); !errors.Is(err, sandbox.ErrCanceled) {
		t.Errorf("got %v", err)
	}
	closed.Wait()
}

func TestFileFunctionsReachTheStandardStreams(t *testing.T) {
	cfg := roomy()
	cfg.Limits.DataSize = 1000
	sb := open(t, cfg)
	for _, read := range []string{
		`fs.readFileSync(0, "utf8")`, `await fs.promises.readFile("/dev/stdin", "utf8")`, `(await fs.createReadStream("/dev/stdin").toArray()).join("")`,
		`(b => String.fromCharCode(fs.readSync(0, b) && b[0]))(Buffer.alloc(1)) + fs.readFileSync(0)`,
	} {
		res := wantValue(t, sb, fsPrelude+`fs.writeSync(1, "a"); fs.writeFileSync("/dev/stderr", "b"); `+read, `"input"`, sandbox.WithStdin(strings.NewReader("input")))
		if res.Stdout != "a" || res.Stderr != "b" || res.Usage.FileOps != 0 {
			t.Errorf("%s: %+v", read, res)
		}
	}
	wantValue(t, sb, fsPrelude+`code(() => fs.readFileSync(0))`, `"EFBIG"`, sandbox.WithStdin(strings.NewReader(strings.Repeat("x", 1001))))
}

func TestFileStreamKeepsPermissions(t *testing.T) {
	root := fsTree(t, map[string]string{"old": "whole"})
	if err := os.Chmod(filepath.Join(root, "old"), 0o600); err != nil {
		t.Fatal(err)
	}
	wantValue(t, open(t, fsDirConfig(root)), fsPrelude+`for (const p of ["old", "new"]) await fs.promises.writeFile(p, ["x"], {mode: 0o4777});
		[fs.statSync("old").mode & 0o777, fs.statSync("new").mode & 0o133]`, `[384,0]`)
	if names, _ := fs.Glob(os.DirFS(root), "*"); !slices.Equal(names, []string{"new", "old"}) {
		t.Errorf("left %v", names)
	}
}

func TestFileStreamThatStartsAbortedOpensNothing(t *testing.T) {
	wantValue(t, open(t, fsDirConfig(t.TempDir())), `const fs = require("fs"), signal = AbortSignal.abort();
		fs.writeFileSync("a", "old");
		for (const create of [fs.createReadStream, fs.createWriteStream]) {
			for (let i = 0; i < 70; i++) await new Promise(done => create("a", { signal }).on("error", () => {}).on("close", done));
		}
		await fs.promises.appendFile("a", "er");
		fs.readFileSync(fs.openSync("a"), "utf8")`, `"older"`)
}
