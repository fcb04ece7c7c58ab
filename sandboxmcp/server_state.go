package sandboxmcp

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/sandbox/sandbox"
	"github.com/sandbox/sandbox/internal/host/journal"
)

const (
	keyFile          = "key"
	running, waiting = ".running", ".waiting"
	// clockSlack allows for replicas whose clocks differ.
	clockSlack = time.Minute
	// crashSlack is how long after its time limit a running journal is taken for a crashed replica's.
	crashSlack = 24 * time.Hour
)

// A stateFolder is what replicas share: the key of the tickets, and a journal for each run. A
// journal has a new name in each attempt, so a rename decides which request has it, and a spent
// ticket names nothing.
type stateFolder struct {
	dir           string
	wait, timeout time.Duration
}

// open makes the folder if need be, and returns its key. The first replica's is kept.
func (f *stateFolder) open(proposed []byte) (key []byte, err error) {
	if f.dir, err = filepath.Abs(f.dir); err != nil {
		return nil, err
	} else if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return nil, err
	}
	// Links are followed once, now: one on the way may lie where a script can replace it.
	if f.dir, err = filepath.EvalSymlinks(f.dir); err != nil {
		return nil, err
	}
	if info, err := os.Stat(f.dir); err != nil {
		return nil, err
	} else if runtime.GOOS != "windows" && info.Mode().Perm()&0o022 != 0 {
		return nil, fmt.Errorf("other users can write to %s, and so could forge approvals; give it mode 700", f.dir)
	}
	ctx, name := context.Background(), filepath.Join(f.dir, keyFile)
	file := sandbox.FileJournal(name)
	if err := file.Append(ctx, 0, proposed); err != nil && !errors.Is(err, journal.ErrConflict) {
		return nil, err
	}
	for key, err := range file.Read(ctx) {
		if err != nil || len(key) == keySize {
			return key, err
		}
	}
	return nil, fmt.Errorf("%s holds no key", name)
}

// checkHidden refuses a policy under which scripts could read the key, or write a journal.
func (f *stateFolder) checkHidden(policy sandbox.FSPolicy) error {
	allowed := func(op, file string, write bool) bool {
		return policy.Check == nil || policy.Check(context.Background(), sandbox.FileAccess{Op: op, Path: file, Write: write}) == nil
	}
	for below, dir, key := "", f.dir, keyFile; dir != below; below, dir, key = dir, filepath.Dir(dir), filepath.Base(dir)+"/"+key {
		above, err := os.Stat(dir)
		if err != nil {
			return err
		}
		for _, m := range policy.Mounts {
			mounted, err := os.Stat(m.Dir)
			if seen := path.Join(m.Path, key); err == nil && os.SameFile(mounted, above) && (allowed("readFile", seen, false) || allowed("writeFile", seen, true)) {
				return fmt.Errorf("scripts could reach %s, as %s; choose a folder outside what they are granted", f.dir, path.Dir(seen))
			}
		}
	}
	return nil
}

func clientPrefix(client clientID) string {
	sum := sha256.Sum256([]byte(client.user))
	return fmt.Sprintf("%x-", sum[:8])
}

func (f *stateFolder) path(client clientID, name, stage string) string {
	return filepath.Join(f.dir, clientPrefix(client)+name+stage)
}

// shelve leaves a journal to wait.
func (f *stateFolder) shelve(client clientID, name string) error {
	if count, err := f.sweep(client); err != nil {
		return err
	} else if count >= maxWaiting {
		return errTooManyWaiting
	}
	return os.Rename(f.path(client, name, running), f.path(client, name, waiting))
}

// claim takes a waiting journal, and returns its new name. Of any number of claims, one succeeds.
func (f *stateFolder) claim(client clientID, name string) (string, error) {
	next := rand.Text()
	if err := os.Rename(f.path(client, name, waiting), f.path(client, next, running)); errors.Is(err, fs.ErrNotExist) {
		return "", errSpent
	} else if err != nil {
		return "", &sandbox.Error{Kind: sandbox.ErrJournal, Message: err.Error()}
	}
	return next, nil
}

// sweep removes the journals that no request can take, and counts those of client that wait.
func (f *stateFolder) sweep(client clientID) (count int, _ error) {
	entries, err := os.ReadDir(f.dir)
	life := map[string]time.Duration{waiting: f.wait + clockSlack, running: f.wait + f.timeout + crashSlack}
	mine := clientPrefix(client) + "*" + waiting
	for _, entry := range entries {
		name := entry.Name()
		most, known := life[filepath.Ext(name)]
		if info, err := entry.Info(); !known || err != nil {
			continue
		} else if time.Since(info.ModTime()) > most {
			_ = os.Remove(filepath.Join(f.dir, name)) // another replica may have been first
		} else if ok, _ := filepath.Match(mine, name); ok {
			count++
		}
	}
	return count, err
}
