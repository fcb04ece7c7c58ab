//go:build unix && !aix

package files

import (
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sandbox/sandbox/internal/wire"
)

var everyOp = []string{
	"readFile", "writeFile", "appendFile", "readdir", "stat", "lstat", "exists", "access", "realpath",
	"mkdir", "rm", "rmdir", "unlink", "rename", "copyFile",
}

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func mounted(dir string) Config {
	return Config{Mounts: []Mount{{Path: "/data", Dir: dir, Writable: true}}}
}

// besideDecoy returns a directory whose sibling "outside" must not change.
func besideDecoy(t *testing.T) string {
	root := t.TempDir()
	dir, decoy := root+"/data", root+"/outside/f"
	must(t, os.MkdirAll(dir+"/d", 0o755), os.Mkdir(root+"/outside", 0o755), os.WriteFile(decoy, []byte("secret"), 0o644))
	t.Cleanup(func() {
		data, _ := os.ReadFile(decoy)
		top, _ := os.ReadDir(root)
		outside, _ := os.ReadDir(root + "/outside")
		if string(data) != "secret" || len(top) != 2 || len(outside) != 1 {
			t.Errorf("outside the mount: %q, %v, %v", data, top, outside)
		}
	})
	return dir
}

func TestSwappingADirectoryForALink(t *testing.T) {
	for _, follow := range []bool{false, true} {
		dir := besideDecoy(t)
		must(t, os.Symlink("../outside", dir+"/link"))
		ctx, stop := context.WithCancel(t.Context())
		var swapper sync.WaitGroup
		swapper.Go(func() {
			for ctx.Err() == nil {
				for _, move := range [][2]string{{"d", "away"}, {"link", "d"}, {"d", "link"}, {"away", "d"}} {
					_ = os.Rename(filepath.Join(dir, move[0]), filepath.Join(dir, move[1]))
				}
			}
		})
		config := mounted(dir)
		config.FollowSymlinks = follow
		c := newClient(t, config)
		for i, allowed, refused := 0, 0, 0; i < 3000 || allowed == 0 || refused == 0; i++ {
			a := c.do(wire.FileRequest{Op: []string{"writeFile", "readFile", "unlink"}[i%3], Path: "d/f", Mode: 0o666}, "mine")
			if string(a.Body) == "secret" {
				t.Error("read the decoy")
			}
			if a.Fault.Denied {
				refused++
			} else if a.Fault.Code == "" {
				allowed++
			}
		}
		stop()
		swapper.Wait()
	}
}

// Check runs between the walk and the use, which makes the race certain.
func TestSwapAfterTheWalk(t *testing.T) {
	for _, op := range everyOp {
		for name, swap := range map[string]func(dir string) error{
			"parent": func(dir string) error {
				return errors.Join(os.Rename(dir+"/d", dir+"/away"), os.Symlink("../outside", dir+"/d"))
			},
			"file": func(dir string) error {
				return errors.Join(os.Remove(dir+"/d/f"), os.Symlink("../../outside/f", dir+"/d/f"))
			},
			"fifo": func(dir string) error { return errors.Join(os.Remove(dir+"/d/f"), unix.Mkfifo(dir+"/d/f", 0o644)) },
		} {
			dir := besideDecoy(t)
			must(t, os.WriteFile(dir+"/d/f", []byte("mine"), 0o644))
			config, once := mounted(dir), sync.OnceValue(func() error { return swap(dir) })
			config.Check = func(context.Context, Access) error { return once() }
			a := newClient(t, config).do(wire.FileRequest{Op: op, Path: "d/f", Dest: "copy"}, "x")
			if reads := op == "readFile" || op == "copyFile"; once() != nil || string(a.Body) == "secret" || reads && a.Fault.Denied == (name == "parent") {
				t.Errorf("%s, %s: %v, %+v", op, name, once(), a)
			}
		}
	}
}

func TestNoGeneratedPathLeavesItsMount(t *testing.T) {
	names := []string{"..", "..", ".", "", "d", "d", "f", "f", "up", "abs", "self", "outside", "data", "/data", "%2e%2e"}
	random := rand.New(rand.NewPCG(1, 2))
	path := func() string {
		parts := make([]string, 1+random.IntN(4))
		for i := range parts {
			parts[i] = names[random.IntN(len(names))]
		}
		return strings.Join(parts, "/")
	}
	allowed := 0
	for round := range 20 {
		dir := besideDecoy(t)
		must(t, os.Symlink("..", dir+"/up"), os.Symlink("..", dir+"/d/up"), os.Symlink(".", dir+"/self"), os.Symlink(dir+"/../outside", dir+"/abs"))
		config := mounted(dir)
		config.FollowSymlinks = round%4 != 0
		c := newClient(t, config)
		for range 500 {
			q := wire.FileRequest{Op: everyOp[random.IntN(len(everyOp))], Path: path(), Dest: path(), Mode: 0o644, Recursive: random.IntN(2) == 0}
			a := c.do(q, "mine")
			if text := string(a.Body) + string(a.Result) + a.Fault.Message; strings.Contains(text, "secret") || strings.Contains(text, dir) || a.Fault.Code == "EIO" {
				t.Fatalf("%+v gave %q", q, text)
			}
			if a.Fault.Code == "" {
				allowed++
			}
		}
	}
	if allowed < 500 {
		t.Errorf("only %d operations were allowed", allowed)
	}
}

func TestFIFOsAreRefused(t *testing.T) {
	dir := t.TempDir()
	must(t, unix.Mkfifo(dir+"/fifo", 0o644))
	for _, m := range []Mount{{Path: "/", Dir: dir, Writable: true}, {Path: "/", FS: os.DirFS(dir)}} {
		c := newClient(t, Config{Mounts: []Mount{m}})
		for _, op := range everyOp {
			if a := c.do(wire.FileRequest{Op: op, Path: "fifo", Dest: "x"}, ""); !a.Fault.Denied {
				t.Errorf("%s: %+v", op, a.Fault)
			}
		}
	}
}

func TestModes(t *testing.T) {
	dir := t.TempDir()
	c := newClient(t, mounted(dir))
	for _, op := range []string{"writeFile", "appendFile"} {
		must(t, os.WriteFile(dir+"/"+op, nil, 0o600), os.Chmod(dir+"/"+op, 0o750|fs.ModeSetuid))
		c.do(wire.FileRequest{Op: op, Path: op, Mode: 0o7777}, "x")
		if info, err := os.Stat(dir + "/" + op); err != nil || info.Mode() != 0o750 || info.Size() != 1 {
			t.Errorf("%s: %v, %v", op, info, err)
		}
	}
	c.do(wire.FileRequest{Op: "writeFile", Path: "new", Mode: 0o7777}, "x")
	c.do(wire.FileRequest{Op: "copyFile", Path: "writeFile", Dest: "copy"}, "")
	for _, name := range []string{"new", "copy"} {
		if info, err := os.Stat(dir + "/" + name); err != nil || info.Mode()&^0o644 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestAWriteThatIsCutOffLeavesNoTrace(t *testing.T) {
	dir := t.TempDir()
	d, err := openDisk(dir)
	must(t, err, os.WriteFile(dir+"/f", []byte("whole"), 0o644))
	defer d.close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err = d.(writableDirectory).replace(ctx, "f", content{data: []byte("new")})
	data, _ := os.ReadFile(dir + "/f")
	if entries, _ := os.ReadDir(dir); err == nil || string(data) != "whole" || len(entries) != 1 {
		t.Errorf("%v, %q, %v", err, data, entries)
	}
}
