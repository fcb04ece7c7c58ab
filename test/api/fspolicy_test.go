package api

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sandbox/sandbox"
)

func ExampleFSPolicy() {
	cfg := sandbox.Default()
	cfg.Limits.FileOps = 20
	cfg.FS = sandbox.FSPolicy{
		Mounts: []sandbox.Mount{
			{Path: "/data", FS: fstest.MapFS{"sales.csv": {Data: []byte("3,4")}, "key.pem": {}}},
			{Path: "/tmp", Scratch: true},
		},
		Deny: []string{"*.pem"},
	}
	sb := sandbox.New(cfg)
	defer sb.Close()

	res, err := sb.Run(context.Background(), `
		import fs from "node:fs/promises";
		await fs.copyFile("sales.csv", "/tmp/copy.csv");
		console.log(await fs.readdir("/data"), await fs.readFile("/tmp/copy.csv", "utf8"));
		await fs.readFile("key.pem");`)
	fmt.Print(res.Stdout)
	fmt.Println(errors.Is(err, sandbox.ErrDenied), res.Denials[0].Reason)
	// Output:
	// [ 'sales.csv' ] 3,4
	// true EACCES: the path is denied by the file policy, open 'key.pem'
}

// fsPrelude gives scripts fs, and code(f), which is f's value or its error's code.
const fsPrelude = `const fs = require("fs"), code = f => { try { return f() ?? "ok" } catch (e) { return e.code } };`

func fsConfig(mounts ...sandbox.Mount) sandbox.Config {
	cfg := roomy()
	cfg.Limits.FileOps, cfg.FS.Mounts = 100_000, mounts
	return cfg
}

func fsDirConfig(dir string) sandbox.Config {
	return fsConfig(sandbox.Mount{Path: "/data", Dir: dir, Writable: true})
}

// fsTree makes a directory. Content that starts with "->" makes a link, in which
// $ROOT is the directory.
func fsTree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		name = filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(name), 0o755)
		if target, ok := strings.CutPrefix(content, "->"); ok {
			err = errors.Join(err, os.Symlink(strings.ReplaceAll(target, "$ROOT", root), name))
		} else {
			err = errors.Join(err, os.WriteFile(name, []byte(content), 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

// fsKeep fails the test if the tree under root has changed when the test ends.
func fsKeep(t *testing.T, root string) {
	snapshot := func() map[string]string {
		files := map[string]string{}
		err := filepath.WalkDir(root, func(name string, e fs.DirEntry, err error) error {
			if files[name] = ""; err == nil && e.Type().IsRegular() {
				files[name] = readFile(t, name)
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
		return files
	}
	before := snapshot()
	t.Cleanup(func() {
		if diff := cmp.Diff(before, snapshot()); diff != "" {
			t.Errorf("files changed:\n%s", diff)
		}
	})
}

func TestFilesBehaveAsInNode(t *testing.T) {
	for _, script := range []string{"node", "descriptors", "streams", "cp"} {
		for name, m := range map[string]sandbox.Mount{
			"dir":     {Path: "/work/here", Dir: t.TempDir(), Writable: true},
			"scratch": {Path: "/tmp", Scratch: true},
		} {
			t.Run(script+"/"+name, func(t *testing.T) {
				res, err := open(t, fsConfig(m)).Run(t.Context(), readFile(t, "testdata/files/"+script+".js"))
				if diff := cmp.Diff(readFile(t, "testdata/files/"+script+".txt"), res.Stdout); err != nil || diff != "" || len(res.Denials) > 0 {
					t.Errorf("%v, %v\n%s", err, res.Denials, diff)
				}
			})
		}
	}
}

// Windows has codes of its own for these.
func TestFilesThatAreInTheWay(t *testing.T) {
	wantValue(t, open(t, fsDirConfig(t.TempDir())), `const fs = require("fs/promises");
		await fs.mkdir("d"), await fs.writeFile("d/a", "");
		await Promise.all([fs.readdir("d/a"), fs.readFile("d/a/b"), fs.rmdir("d"), fs.readFile("none/b")].map(p => p.catch(e => e.code)))`,
		`["ENOTDIR","ENOTDIR","ENOTEMPTY","ENOENT"]`)
}

func TestFilesRefuseHostilePaths(t *testing.T) {
	root := fsTree(t, map[string]string{
		"decoy": "secret", "data-old/decoy": "secret",
		"data/a.txt": "a", "data/key.pem": "secret", "data/conf/café/x": "secret", "data/a/b/c/d/e": "deep",
		"data/up": "->..", "data/abs": "->$ROOT", "data/sibling": "->$ROOT/data-old", "data/around": "->a/../..",
		"data/conf2": "->conf", "data/ab": "->a/b",
		"data/in": "->a.txt", "data/out": "->../decoy", "data/dangling": "->../new",
	})
	fsKeep(t, root)
	dir := filepath.Join(root, "data")
	texts := []string{
		"..", "../decoy", "/data/../decoy", "a/../../decoy", "/data/../data/a.txt", "/", "/decoy", "/data-old/decoy", "/dataa.txt", "/DATA/a.txt",
		`..\decoy`, `a\b`, "a.txt\x00", "a\nb", "a\x7f", "a\u0085", "a\u200b", "a\u202e", "\ufeffa", "a\u2028", "a\u3164", "a\u00ad", "a\U000e0041",
		"a/b/c/d/e", strings.Repeat("x", 256), strings.Repeat("./", 3000) + "a.txt", ".sandbox-tmp-1",
		"key.pem", "KEY.PEM", "\u212aey.pem/", "a/new.pem", "key.pem/x", "./a/../key.pem", "conf/café", "CONF/cafe\u0301/x", "/data/whole",
	}
	links := []string{"up/decoy", "abs/decoy", "sibling/decoy", "around/decoy", "up/new", "conf2/café/x", "ab/c/d/e"}
	for name, c := range map[string]struct {
		mount  sandbox.Mount
		follow bool
		paths  []string
	}{
		"dir":        {sandbox.Mount{Dir: dir, Writable: true}, false, append([]string{"in", "out", "dangling", "up", "ab/c"}, links...)},
		"dir+follow": {sandbox.Mount{Dir: dir, Writable: true}, true, links},
		"fs":         {sandbox.Mount{FS: os.DirFS(dir)}, false, append([]string{"in", "out"}, links...)},
		"fs+follow":  {sandbox.Mount{FS: os.DirFS(dir)}, true, links},
		"scratch":    {sandbox.Mount{Scratch: true}, false, nil},
	} {
		t.Run(name, func(t *testing.T) {
			c.mount.Path = "/data"
			cfg := fsConfig(c.mount, sandbox.Mount{Path: "/tmp", Scratch: true})
			cfg.FS.Deny, cfg.FS.MaxDepth, cfg.FS.FollowSymlinks = []string{"*.pem", "conf/café", "/data/whole"}, 4, c.follow
			res := wantValue(t, open(t, cfg), readFile(t, "testdata/files/every.js"), "[]", sandbox.WithInput(map[string]any{
				"paths": append(c.paths, texts...), "ok": "/tmp/ok", "spare": "/tmp/spare", "host": root,
			}))
			if len(res.Denials) != 100 || strings.Contains(fmt.Sprint(res.Denials), root) {
				t.Errorf("denials: %v", res.Denials)
			}
		})
	}
}

func TestFilesFollowLinksInsideTheMount(t *testing.T) {
	root := fsTree(t, map[string]string{
		"decoy": "secret", "data/d/a": "a", "data/d/key.pem": "secret", "data/rel": "->d/a", "data/abs": "->$ROOT/data/d",
		"data/d/back": "->..", "data/loop": "->loop", "data/key": "->d/key.pem", "data/out": "->../decoy",
		"data/dangling": "->../new", "data/tree/up": "->../..",
	})
	cfg := fsDirConfig(filepath.Join(root, "data"))
	cfg.FS.FollowSymlinks, cfg.FS.Deny = true, []string{"d/*.pem"}
	wantValue(t, open(t, cfg), fsPrelude+`fs.writeFileSync("rel", "b"); fs.rmSync("tree", {recursive: true});
		[...["d/a", "abs/back/rel", "loop", "key", "out"].map(p => code(() => fs.readFileSync(p, "utf8"))),
		 code(() => fs.writeFileSync("dangling", "")), fs.lstatSync("rel").isSymbolicLink(), fs.realpathSync("abs/a"), fs.readdirSync("abs")]`,
		`["b","b","ELOOP","EACCES","EACCES","EACCES",true,"/data/d/a",["a","back"]]`)
	if readFile(t, filepath.Join(root, "decoy")) != "secret" {
		t.Error("the decoy changed")
	}
}

func TestFilesRulesHoldForWholeTrees(t *testing.T) {
	root := fsTree(t, map[string]string{"conf/a": "", "conf/key": "secret", "x/key": "", "y/z/w": "", "y/bad\u202e": "", "v/u/t": ""})
	fsKeep(t, root)
	cfg := fsDirConfig(root)
	cfg.FS.Deny, cfg.FS.MaxDepth = []string{"{conf,etc}/key"}, 3
	wantValue(t, open(t, cfg), fsPrelude+`[
		() => fs.renameSync("conf", "open"), () => fs.renameSync("x", "etc"), () => fs.renameSync("v", "x/v"),
		() => fs.rmSync("conf", {recursive: true}), () => fs.rmSync("/data", {recursive: true}),
		() => fs.readdirSync(".", {recursive: true}).join(),
	].map(code)`, `["EACCES","EACCES","EACCES","EACCES","EBUSY","conf,v,x,y,conf/a,v/u,x/key,y/z,v/u/t,y/z/w"]`)
	cfg.FS.MaxDepth = 2
	wantError(t, open(t, cfg), fsPrelude+`fs.readdirSync(".", {recursive: true})`, sandbox.ErrDenied)
}

func TestFilesAreReadOnlyByDefault(t *testing.T) {
	root := fsTree(t, map[string]string{"d/a": "a"})
	fsKeep(t, root)
	for _, m := range []sandbox.Mount{{Path: "/", Dir: root}, {Path: "/", FS: os.DirFS(root)}} {
		wantValue(t, open(t, fsConfig(m)), fsPrelude+`[fs.readFileSync("/d/a", "utf8"), fs.readdirSync("/"), ...new Set([
			["writeFile", "d/a", ""], ["appendFile", "d/a", "x"], ["mkdir", "e"], ["rm", "d/a"], ["rmdir", "d"], ["unlink", "d/a"],
			["rename", "d", "e"], ["copyFile", "d/a", "b"], ["access", "d/a", 2],
		].map(([op, ...args]) => code(() => fs[op + "Sync"](...args))))]`, `["a",["d"],"EROFS"]`)
	}
}

func TestFilesWithoutAMount(t *testing.T) {
	sb := open(t, roomy())
	for _, call := range []string{`fs.readFileSync("a")`, `await fs.promises.readFile("a")`, `fs.readFile("a", e => { throw e })`} {
		res, err := wantError(t, sb, fsPrelude+"\n"+call, sandbox.ErrDenied)
		want := []sandbox.Denial{{Resource: "file", Op: "readFile", Target: "/a", Code: "EACCES", Reason: "EACCES: this sandbox has no files, open 'a'"}}
		if err.Line != 2 || !strings.Contains(err.Hint, "Config.FS.Mounts") || !cmp.Equal(res.Denials, want) {
			t.Errorf("%s: line %d, hint %q, %v", call, err.Line, err.Hint, res.Denials)
		}
	}
}

func TestFileLimits(t *testing.T) {
	root := fsTree(t, map[string]string{"old": "whole", "big": strings.Repeat("x", 1001)})
	fsKeep(t, root)
	cfg := fsConfig(sandbox.Mount{Path: "/data", Dir: root, Writable: true}, sandbox.Mount{Path: "/tmp", Scratch: true})
	cfg.Limits.FileOps, cfg.Limits.DataSize, cfg.Limits.DiskWrite = 20, 1000, 2000
	sb := open(t, cfg)
	const spend = `fs.writeFileSync("/tmp/a", "x".repeat(1000)); fs.writeFileSync("/tmp/b", "x".repeat(998));`
	for script, limit := range map[string]string{
		`for (;;) fs.existsSync("old")`:             "FileOps",
		`fs.readFileSync("big")`:                    "DataSize",
		`fs.copyFileSync("big", "old")`:             "DataSize",
		`fs.writeFileSync("old", "x".repeat(2e6))`:  "DataSize",
		`fs.appendFileSync("old", "x".repeat(996))`: "DataSize",
		`for (const c of "abcde") fs.mkdirSync("/tmp/" + c.repeat(250)); fs.readdirSync("/tmp")`: "DataSize",
		spend + `fs.writeFileSync("old", "x")`:                                                   "DiskWrite",
		spend + `fs.copyFileSync("/tmp/a", "old")`:                                               "DiskWrite",
		spend + `fs.mkdirSync("/tmp/c")`:                                                         "DiskWrite",
		spend + `fs.renameSync("/tmp/a", "/tmp/c")`:                                              "DiskWrite",
		`fs.readFileSync("x".repeat(2e6))`:                                                       "",
	} {
		res, err := wantError(t, sb, fsPrelude+script, sandbox.ErrDenied)
		if err.Limit != limit || len(res.Denials) != 1 || res.Denials[0].Limit != limit || limit == "FileOps" && res.Usage.FileOps != 20 {
			t.Errorf("%s: limit %q, %v, %+v", script, err.Limit, res.Denials, res.Usage)
		}
	}
	wantValue(t, sb, fsPrelude+spend+`fs.readFileSync("/tmp/a").length`, "1000")
	wantValue(t, sb, fsPrelude+`fs.readdirSync("/tmp")`, "[]")
	wantError(t, sb, fsPrelude+`fs.statSync("old")`, sandbox.ErrDenied, sandbox.WithLimits(sandbox.Limits{FileOps: sandbox.None}))
}

func TestFileCallsKeepTheirOrderAndTheClockStep(t *testing.T) {
	cfg := fsDirConfig(t.TempDir())
	cfg.Limits.ClockStep = time.Second
	wantValue(t, open(t, cfg), fsPrelude+`const digits = Array.from({length: 200}, (_, i) => String(i));
		await Promise.all(digits.map(d => fs.promises.appendFile("log", d)));
		const {mtimeMs} = fs.statSync("log");
		[fs.readFileSync("log", "utf8") === digits.join(""), mtimeMs > 0, mtimeMs % 1000, code(() => fs.truncateSync("log")), code(() => fs.watch("log"))]`,
		`[true,true,0,"ERR_NOT_SUPPORTED","ERR_NOT_SUPPORTED"]`)
}

func TestFileCheck(t *testing.T) {
	root := fsTree(t, map[string]string{"d/keep": "", "d/other": "", "link": "->d/keep", "d/private/x": ""})
	fsKeep(t, root)
	cfg := fsDirConfig(root)
	cfg.FS.FollowSymlinks, cfg.FS.Deny = true, []string{"denied"}
	cfg.FS.Check = func(ctx context.Context, a sandbox.FileAccess) error {
		if _, ok := sandbox.RunInfoFrom(ctx); !ok || a.Path == "/data/denied" {
			t.Errorf("asked about %v; has RunInfo: %v", a, ok)
		}
		switch {
		case a.Path == "/data/panic":
			panic(root)
		case a.Write && (a.Path == "/data/d/keep" || a.Path == "/data/new"), a.Op == "readdir" && a.Path == "/data/d/private":
			return errors.New(root)
		}
		return nil
	}
	res := wantValue(t, open(t, cfg), fsPrelude+`[fs.readFileSync("link", "utf8"), ...new Set([
		() => fs.writeFileSync("link", "x"), () => fs.rmSync("d", {recursive: true}), () => fs.renameSync("d", "e"),
		() => fs.mkdirSync("new/sub", {recursive: true}), () => fs.readdirSync("d", {recursive: true}),
		() => fs.statSync("panic"), () => fs.statSync("denied"),
	].map(code))]`, `["","EACCES"]`)
	if strings.Contains(fmt.Sprint(res.Denials), root) {
		t.Errorf("denials: %v", res.Denials)
	}
}

type fsFunc func(string) (fs.File, error)

func (f fsFunc) Open(name string) (fs.File, error) { return f(name) }

func TestFileHooksThatMisbehave(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	sb := open(t, fsConfig(sandbox.Mount{Path: "/data", FS: fsFunc(func(name string) (fs.File, error) {
		switch name {
		case "panic":
			panic("/host/path")
		case "exit":
			runtime.Goexit()
		case "block":
			cancel()
			<-t.Context().Done()
		}
		return nil, errors.New("/host/path")
	})}))
	wantValue(t, sb, fsPrelude+`await Promise.all(["panic", "exit", "fail"].map(p => fs.promises.stat(p).catch(e => e.message)))`,
		`["EIO: i/o error, stat 'panic'","the request failed","EIO: i/o error, stat 'fail'"]`)
	if _, err := sb.Run(ctx, fsPrelude+`fs.statSync("block")`); !errors.Is(err, sandbox.ErrCanceled) {
		t.Errorf("got %v", err)
	}
}

func TestFSPolicyProblems(t *testing.T) {
	type mounts = []sandbox.Mount
	dir := t.TempDir()
	for want, policy := range map[string]sandbox.FSPolicy{
		"Limits.FileOps":        {Mounts: mounts{{Path: "/a", Scratch: true}}},
		"FS.Mounts[0].Path":     {Mounts: mounts{{Path: "a", Scratch: true}}},
		"exactly one":           {Mounts: mounts{{Path: "/a", Scratch: true, Dir: dir}}},
		"FS.Mounts[0].Dir":      {Mounts: mounts{{Path: "/a", Dir: filepath.Join(dir, "none")}}},
		"FS.Mounts[0].Writable": {Mounts: mounts{{Path: "/a", FS: fstest.MapFS{}, Writable: true}}},
		"nested":                {Mounts: mounts{{Path: "/a/b", Scratch: true}, {Path: "/a", Scratch: true}}},
		"FS.Deny[0]":            {Deny: []string{"["}},
		"FS.Deny[1]":            {Deny: []string{"a", "./a"}},
		"FS.MaxDepth":           {MaxDepth: -1},
	} {
		if err := (sandbox.Config{FS: policy}).Validate(); !errors.Is(err, sandbox.ErrConfig) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
