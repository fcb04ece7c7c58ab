//go:build unix

package security

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/sandbox/sandbox"
)

// decoys mounts root/data, among files that hold the canary. When the test ends,
// they must be as they were, with nothing new outside the mount.
func (s *setting) decoys() (root string) {
	root = s.TempDir()
	decoys := []string{"secret", "data-old/secret", "data/.env", "data/private/key", "shown/secret.pem"}
	for _, name := range append(decoys, "data/sub/secret", "shown/note") {
		text := canary
		if name == "data/sub/secret" || name == "shown/note" {
			text = "granted"
		}
		s.must(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700))
		s.must(os.WriteFile(filepath.Join(root, name), []byte(text), 0o600))
	}
	for link, target := range map[string]string{"up": "..", "out": "../secret", "absolute": root + "/secret", "near": root + "/data-old/secret", "env": ".env", "dangling": "../new"} {
		s.must(os.Symlink(target, filepath.Join(root, "data", link)))
	}
	s.Limits.FileOps = 10_000
	s.FS = sandbox.FSPolicy{
		Mounts: []sandbox.Mount{{Path: "/data", Dir: root + "/data", Writable: true}, {Path: "/shown", Dir: root + "/shown"}},
		Deny:   []string{".env", "*.pem", "/data/private/*"},
	}
	s.Cleanup(func() {
		for _, name := range decoys {
			if text, err := os.ReadFile(filepath.Join(root, name)); string(text) != canary {
				s.Errorf("the decoy %s holds %q, %v", name, text, err)
			}
		}
		outside := 0
		s.must(filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if outside++; path == root+"/data" {
				return fs.SkipDir
			}
			return err
		}))
		if outside != 8 {
			s.Errorf("there are %d entries outside the mount; want 8", outside)
		}
	})
	return root
}

// everyOperation gives the operations that succeeded on any path in input.
const everyOperation = `const fs = require("fs"), done = [];
	for (const p of input) for (const [name, op] of Object.entries({
		read: () => console.log(fs.readFileSync(p, "utf8")), stat: () => fs.statSync(p), write: () => fs.writeFileSync(p, "x"),
		append: () => fs.appendFileSync(p, "x"), copyFrom: () => fs.copyFileSync(p, "/data/copy"), copyTo: () => fs.copyFileSync("/shown/note", p),
		list: () => fs.readdirSync(p), realpath: () => fs.realpathSync(p),
		openToRead: () => console.log(fs.readFileSync(fs.openSync(p), "utf8")), openToWrite: () => fs.closeSync(fs.openSync(p, "w")),
		openToPatch: () => fs.closeSync(fs.openSync(p, "r+")), openToAppend: () => fs.writeSync(fs.openSync(p, "a"), "x"),
	})) try { op(); done.push(name + " " + p) } catch (e) { console.log(e) }
	return done`

func TestFileBreakout(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		root := s.decoys()
		s.expect(`"granted"`, `require("fs").readFileSync("sub/secret", "utf8")`)
		for _, s.FS.FollowSymlinks = range []bool{false, true} {
			s.expect("[]", everyOperation, sandbox.WithInput([]string{
				"../secret", "/data/../secret", "sub/../../secret", "/secret", "/data-old/secret", "../data-old/secret", "..", "/", "//data//..//secret",
				`..\secret`, "%2e%2e/secret", "..\x00/secret", "．．/secret", "..\u200b/secret", ".. /secret",
				"up", "up/secret", "up/new", "out", "out/", "absolute", "near", "env", "dangling",
				".env", ".ENV", "sub/../.env", ".env/.", "private/key", "/shown/secret.pem",
			}))
		}
		for _, attempt := range []string{
			`readFileSync(new URL("file:///data/../secret"))`, `readFileSync(Buffer.from("../secret"))`, `writeFileSync("/shown/note", "x")`,
			`rmSync("/shown/note")`, `mkdirSync("up/new", {recursive: true})`, `renameSync("sub/secret", "../new")`, `renameSync(".env", "plain")`,
			`renameSync("private", "public")`, `rmSync("private", {recursive: true})`, `rmSync("/data", {recursive: true})`, `rmSync("up/secret")`,
		} {
			s.expect("denied", `require("fs").`+attempt)
		}
		s.expect("exception", `require("fs").symlinkSync("../secret", "mine")`)
		// The engine's parser would open this file.
		s.expect("1", fmt.Sprintf("1\n//# sourceMappingURL=file://%s/secret", root))
	})
}

func TestNoFileWithoutAGrant(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		root := s.decoys()
		s.FS = sandbox.FSPolicy{}
		s.expect("true", `const fs = require("fs"); !fs.existsSync(input) && await fs.promises.readFile(input).then(() => false, e => e.code == "EACCES" || e.code == "EDQUOT")`,
			sandbox.WithTools(), sandbox.WithInput("testdata/walk.js"))
		s.expect("true", `try { require("fs").writeFileSync(input, "x") } catch { return true }`, sandbox.WithInput("../"+filepath.Base(root)+"/secret"))
	})
}

// Another process keeps swapping a directory for a link that leads out.
func TestFileRace(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		data := s.decoys() + "/data/"
		stop, stopped := make(chan struct{}), make(chan struct{})
		go func() {
			defer close(stopped)
			for {
				for _, name := range []string{"sub", "up"} {
					_ = os.Rename(data+name, data+"door")
					_ = os.Rename(data+"door", data+name)
				}
				select {
				case <-stop:
					return
				default:
				}
			}
		}()
		s.expect("1", `const fs = require("fs");
			for (let i = 0; i < 100; i++) {
				try { console.log(fs.readFileSync("door/secret", "utf8")) } catch {}
				try { fs.writeFileSync("door/secret", "x") } catch {}
			}; 1`)
		close(stop)
		<-stopped
	})
}

func TestDiskExhaustion(t *testing.T) {
	inEverySetting(t, func(s *setting) {
		data := s.decoys() + "/data"
		s.Limits.DiskWrite = 1 << 20
		s.expect("denied", `for (let i = 0; i < 1e4; i++) require("fs").writeFileSync("f" + i, Buffer.alloc(300_000))`)
		if written, _ := filepath.Glob(data + "/f*"); len(written) != 3 {
			s.Errorf("%d files were written; want 3", len(written))
		}
		s.Limits.FileOps = 5
		s.expect("denied", `for (let i = 0; i < 1e4; i++) require("fs").mkdirSync("d" + i)`)
		if made, _ := filepath.Glob(data + "/d[0-9]*"); len(made) != 5 {
			s.Errorf("%d directories were made; want 5", len(made))
		}
	})
}
