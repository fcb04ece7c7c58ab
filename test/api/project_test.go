package api

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/evanw/esbuild/pkg/api"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"

	"github.com/sandbox/sandbox"
)

// tree makes an FS of names and contents. A content that starts with "-> " is a link.
func tree(pairs ...string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for pair := range slices.Chunk(pairs, 2) {
		fsys[pair[0]] = &fstest.MapFile{Data: []byte(pair[1])}
		if target, ok := strings.CutPrefix(pair[1], "-> "); ok {
			fsys[pair[0]] = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
	}
	return fsys
}

func zipped(t *testing.T, files fstest.MapFS) fs.FS {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for name, file := range files {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate}
		header.SetMode(file.Mode | 0o644)
		f, _ := w.CreateHeader(header)
		_, _ = f.Write(file.Data)
	}
	_ = w.Close()
	r, err := zip.NewReader(bytes.NewReader(b.Bytes()), int64(b.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func validating() sandbox.Config {
	cfg := roomy()
	cfg.Validator = nil
	return cfg
}

func wantProject(t *testing.T, sb *sandbox.Sandbox, fsys fs.FS, want string, opts ...sandbox.RunOption) {
	t.Helper()
	if res, err := sb.RunProject(t.Context(), sandbox.Project{FS: fsys}, opts...); err != nil || string(res.Value) != want {
		t.Errorf("gave %s, %v; want %s", res.Value, err, want)
	}
}

func errorOf(t *testing.T, err error, kind sandbox.Kind) *sandbox.Error {
	t.Helper()
	e, ok := errors.AsType[*sandbox.Error](err)
	if !ok || e.Kind != kind {
		t.Fatalf("got %v; want an error of kind %s", err, kind)
	}
	return e
}

// The comment of each archive is what Node prints for it, after tsc if Node cannot strip its types.
func TestProjectsBehaveAsInNode(t *testing.T) {
	sb := open(t, validating())
	names, _ := filepath.Glob("testdata/projects/*.txtar")
	for _, name := range names {
		archive := txtar.Parse([]byte(readFile(t, name)))
		fsys, _ := txtar.FS(archive)
		if res, err := sb.RunProject(t.Context(), sandbox.Project{FS: fsys}); err != nil || res.Stdout != string(archive.Comment) {
			t.Errorf("%s: %v\ngot:\n%swant:\n%s", name, err, res.Stdout, archive.Comment)
		}
	}
}

func TestTSConfigWithNothingToSay(t *testing.T) {
	sb := open(t, validating())
	for _, config := range []string{"", "// none", "\uFEFF{}", `{"extends": "./tsconfig.json"}`, `{"extends": ["../base.json", "absent"], "compilerOptions": null}`} {
		wantProject(t, sb, tree("tsconfig.json", config, "index.ts", `class A { a: number } Object.keys(new A())`), `["a"]`)
	}
}

func TestProjectValues(t *testing.T) {
	sb := open(t, validating())
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`{"main": "é.js"}`)
	for want, fsys := range map[string]fstest.MapFS{
		`"ts 3 A"`: tree(
			"index.ts", `import {f, type T, E} from "./lib.js"; import type {U} from "./none"; import d from "./old"; export default (n: T) => f(n) + " " + E[d]`,
			"lib.ts", `export * from "./more"; export type T = number; export const f = (n: T) => "ts " + n`,
			"lib.js", `export const f = () => "stale"`,
			"more/index.ts", `export enum E { A }`,
			"old.js", `exports.__esModule = true; exports.default = 0`),
		`6`:       tree("index.js", `module.exports = async n => n * 2`),
		`null`:    tree("package.json", `{"type": "module"}`, "index.ts", ""),
		`4`:       tree("index.js", `input + 1`),
		`"saved"`: tree("package.json", utf16, "é.js", "\uFEFF#!/usr/bin/env node\r\nrequire('old')", "node_modules/old/index.js", "// \xe9\nmodule.exports = 'saved'"),
		`"named"`: tree("package.json", `{"exports": {"import": "./out.js"}}`, "out.ts", `export default "named"`),
		`"ERR_NOT_SUPPORTED node:net.connect is not supported in the sandbox false"`: tree(
			"index.js", `import {use, tty} from "p"; try { use() } catch (e) { return e.code + " " + e.message + " " + tty }`,
			"node_modules/p/index.js", `import {connect} from "node:net"; import t from "tty"; export const use = () => connect(), tty = t.isatty(1)`),
	} {
		wantProject(t, sb, fsys, want, sandbox.WithInput(3))
	}
}

func TestPnpmLinks(t *testing.T) {
	files := tree(
		"index.js", `require("a") + (require("a") === require("./node_modules/.pnpm/a@1/node_modules/a"))`,
		"node_modules/a", "-> .pnpm/a@1/node_modules/a",
		"node_modules/.pnpm/a@1/node_modules/a/index.js", `module.exports = new String(require("b"))`,
		"node_modules/.pnpm/a@1/node_modules/b", "-> ../../b@2/node_modules/b",
		"node_modules/.pnpm/b@2/node_modules/b/index.js", `module.exports = "b"`)
	sb := open(t, validating())
	wantProject(t, sb, files, `"btrue"`)
	wantProject(t, sb, zipped(t, files), `"btrue"`)

	cfg := validating()
	cfg.Packages, _ = fs.Sub(files, "node_modules")
	wantValue(t, open(t, cfg), `import a from "a"; a + ""`, `"b"`)
}

func TestPackages(t *testing.T) {
	cfg := validating()
	cfg.Modules = map[string]string{"glue": `export {default} from "p"`}
	cfg.Packages = tree("p/index.js", `module.exports = "host's"; ({}).__proto__`, "q/index.js", "\nexports.f = () => null.x", "path/index.js", "")
	cfg.Limits.ProjectSize = 40
	sb := open(t, cfg)
	wantValue(t, sb, `import p from "p"; import g from "glue"; import {sep} from "path"; [p, g, sep]`, `["host's","host's","/"]`)
	wantProject(t, sb, tree("index.js", `require("p")`), `"host's"`)
	wantProject(t, sb, tree("index.js", `require("p")`, "node_modules/p/index.js", `module.exports = 1`), `1`)
	if _, err := wantError(t, sb, `import "r"`, sandbox.ErrRejected); !strings.Contains(err.Message, "not in node_modules") {
		t.Error(err)
	}
	if _, err := wantError(t, sb, `require("q").f()`, sandbox.ErrException); err.File != "" || err.Line != 1 || !strings.Contains(err.Stack, "/node_modules/q/index.js:2:") {
		t.Errorf("%+v", *err)
	}
	session, err := sb.NewSession(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	wantValue(t, session, `import q from "q"; q.n = 1`, `1`)
	wantValue(t, session, `require("q").n + require("p")`, `"1host's"`)

	cfg.Isolation = sandbox.Process{Reuse: 10}
	reused := open(t, cfg)
	for range 3 {
		wantValue(t, reused, `const q = require("q"); q.n = (q.n ?? 0) + 1`, `1`)
	}
	cfg.Packages = os.DirFS(filepath.Join(t.TempDir(), "absent"))
	errorOf(t, cfg.Validate(), sandbox.ErrConfig)
}

// A spare may have compiled a package, and must notice that it has changed since.
func TestPreparedPackagesAreCurrent(t *testing.T) {
	dir, cfg := t.TempDir(), validating()
	cfg.Packages = os.DirFS(dir)
	sb := open(t, cfg)
	for _, value := range []string{"1", "1", "1", "2", "2"} {
		if err := errors.Join(os.WriteFile(filepath.Join(dir, "p.js"), []byte("module.exports = "+value), 0o600), sb.Start(t.Context())); err != nil {
			t.Fatal(err)
		}
		wantValue(t, sb, `require("p")`, value)
	}
}

func TestProjectErrors(t *testing.T) {
	built := api.Transform("type T = 1\n\n\nfunction f(): T {\n  throw new Error('x')\n}\nf()",
		api.TransformOptions{Loader: api.LoaderTS, Sourcefile: "../src/app.ts", Sourcemap: api.SourceMapExternal, MinifyWhitespace: true})
	many := tree("index.js", `for (let i = 0; ; i++) require("./" + i + ".json")`)
	for i := range 10_001 {
		many[fmt.Sprint(i, ".json")] = &fstest.MapFile{Data: []byte("1")}
	}
	cfg := validating()
	cfg.Limits.ProjectSize = 20_000
	sb := open(t, cfg)
	for name, c := range map[string]struct {
		fsys        fs.FS
		kind        sandbox.Kind
		place, text string
	}{
		"throw":   {tree("index.ts", `import "./a/b"`, "a/b.ts", "type T = 1\n  throw new Error('x')"), sandbox.ErrException, "a/b.ts:2:9", "(a/b.ts:2:9)"},
		"package": {tree("index.js", "\nrequire('p')()", "node_modules/p.js", "module.exports = () => { throw new Error }"), sandbox.ErrException, "index.js:2:13", ""},
		"only in a package": {tree("index.js", "require('p')", "node_modules/p.js", "setTimeout(() => { throw new Error })"),
			sandbox.ErrException, "node_modules/p.js:1:26", ""},
		"source map": {tree("package.json", `{"main":"dist/app.js"}`, "dist/app.js", string(built.Code)+"//# sourceMappingURL=app.js.map\r\n", "dist/app.js.map", string(built.Map)),
			sandbox.ErrException, "src/app.ts:5:9", ""},
		"inline map": {tree("index.js", `import "./dist/app"`, "dist/app.js", string(built.Code)+"//# sourceMappingURL=data:application/json;base64,"+base64.StdEncoding.EncodeToString(built.Map)),
			sandbox.ErrException, "src/app.ts:5:9", ""},
		"map that is too large": {tree("index.js", "throw new Error\n//# sourceMappingURL=m", "m", strings.Repeat(" ", 20_001)), sandbox.ErrException, "index.js:1:7", ""},
		"syntax":                {tree("index.js", `console.log(1); import "./a"`, "a.js", "\nlet = = 1"), sandbox.ErrSyntax, "a.js:2:7", ""},
		"bad JSON":              {tree("index.js", `import a from "./a.json"`, "a.json", "{,}"), sandbox.ErrSyntax, "a.json:1:2", "a.json"},
		"Latin-1 JSON":          {tree("index.js", `import a from "./a.json"`, "a.json", "\"Zo\xeb\""), sandbox.ErrSyntax, "a.json:0:0", "a.json is not valid UTF-8"},
		"refused":               {tree("index.js", `console.log(1); () => import("./a")`, "a.js", "\neval('1')"), sandbox.ErrRejected, "a.js:2:1", "eval"},
		"refused late":          {tree("index.js", `try { require("./" + "a".trim()) } catch {} console.log(1)`, "a.js", "eval('1')"), sandbox.ErrRejected, "a.js:1:1", "eval"},
		"missing file":          {tree("index.js", `import "./gone"`), sandbox.ErrRejected, "index.js:1:1", `"./gone" is not available: there is no such file`},
		"missing export":        {tree("index.js", `import {b} from "./a"; b`, "a.js", "export const a = 1"), sandbox.ErrException, "index.js:1:1", "export named 'b'"},
		"no entry":              {tree("app/index.js", ""), sandbox.ErrException, ":0:0", "no index.ts or index.js"},
		"no main":               {tree("package.json", `{"main": "dist/a.js"}`), sandbox.ErrException, ":0:0", "dist/a.js"},
		"broken package.json":   {tree("package.json", "{\n\"a\": 1,\n}", "index.js", ""), sandbox.ErrSyntax, "package.json:3:1", "package.json is not valid JSON at line 3"},
		"broken tsconfig.json":  {tree("tsconfig.json", `{"extends": "./base"}`, "base.json", "{\n\"a\": 1 2}", "index.ts", ""), sandbox.ErrSyntax, "base.json:2:8", "Unexpected"},
		"a package's":           {tree("index.js", `import "p"`, "node_modules/p/package.json", "[]"), sandbox.ErrRejected, "index.js:1:1", "node_modules/p/package.json"},
		"link loop":             {tree("index.js", `import "./a"`, "a", "-> b", "b", "-> a"), sandbox.ErrRejected, "index.js:1:1", "cannot load a: too many symbolic links"},
		"not code":              {tree("index.js", `import "./a.css"`, "a.css", "a"), sandbox.ErrException, ":0:0", "a.css"},
		"huge file":             {zipped(t, tree("index.js", `try { require("./big") } catch {}`, "big.js", strings.Repeat(" ", 1<<20))), sandbox.ErrLimit, ":0:0", "big.js"},
		"many files":            {zipped(t, many), sandbox.ErrLimit, ":0:0", "9999.json is over the limit of 10000 files"},
		"no FS":                 {nil, sandbox.ErrConfig, ":0:0", "Project.FS"},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name == "many files" {
				t.Skip("slow under the race detector")
			}
			res, err := sb.RunProject(t.Context(), sandbox.Project{FS: c.fsys})
			e := errorOf(t, err, c.kind)
			if place := fmt.Sprintf("%s:%d:%d", e.File, e.Line, e.Column); place != c.place || !strings.Contains(e.Error(), c.text) || res.Stdout != "" {
				t.Errorf("%v at %s, after printing %q; want %q at %s", e, place, res.Stdout, c.text, c.place)
			}
		})
	}
	for _, entry := range []string{"../a.js", "/a.js"} {
		_, err := sb.RunProject(t.Context(), sandbox.Project{FS: tree(), Entry: entry})
		errorOf(t, err, sandbox.ErrConfig)
	}
}

func TestValidatorSeesOwnFiles(t *testing.T) {
	files := tree("index.js", `import "./a"; import "p"; import "./d.json"`, "a.ts", "// TODO", "d.json", "1", "unused.js", "", "node_modules/p.js", "// TODO")
	var seen []string
	cfg := roomy()
	cfg.Validator = sandbox.ValidatorFunc(func(_ context.Context, s sandbox.Script) error {
		seen = append(seen, fmt.Sprint(s.File, s.Imports, s.Source == string(files[s.File].Data)))
		return nil
	})
	wantProject(t, open(t, cfg), files, "null")
	if want := []string{"index.js[./a p ./d.json] true", "a.ts[] true"}; !slices.Equal(seen, want) {
		t.Errorf("saw %q", seen)
	}
	cfg.Validator = sandbox.Rules{Patterns: []sandbox.Pattern{{Rule: "todo", Regexp: regexp.MustCompile("TODO")}}}
	_, err := open(t, cfg).RunProject(t.Context(), sandbox.Project{FS: files})
	if e := errorOf(t, err, sandbox.ErrRejected); e.File != "a.ts" || e.Findings[0].File != "a.ts" {
		t.Errorf("%+v", *e)
	}
}

func TestAllowEvalLiftsItsRules(t *testing.T) {
	cfg := validating()
	cfg.AllowEval = true
	sb := open(t, cfg)
	wantValue(t, sb, `[() => eval("1"), () => new Function("")].length`, "2")
	wantError(t, sb, `({}).__proto__`, sandbox.ErrRejected)
}
