// Package login gets, keeps and refreshes the command's OAuth tokens for hosted MCP servers.
package login

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/sandbox/sandbox/internal/host/redact"
	"github.com/sandbox/sandbox/internal/secureurl"
)

const (
	version     = 1
	maxFileSize = 1 << 20
	// requestTimeout bounds each request to an authorization server.
	requestTimeout = 30 * time.Second
	// lockTimeout outlasts a refresh by the lock's holder.
	lockTimeout = requestTimeout + 10*time.Second
)

// A record is the content of a File. It has all that a refresh needs, so the
// MCP server has no later say in where the refresh token goes.
type record struct {
	Version      int       `json:"version"`
	Server       string    `json:"server"`
	Resource     string    `json:"resource"`
	TokenURL     string    `json:"token_url"`
	ClientID     string    `json:"client_id"`
	ClientSecret string    `json:"client_secret,omitempty"`
	ClientAuth   string    `json:"client_auth,omitempty"` // a key of authStyles
	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	Expiry       time.Time `json:"expiry,omitzero"`
}

// usable reports whether r is whole, and has only tokens that can be hidden.
func (r *record) usable() bool {
	return r.AccessToken != "" && secureurl.Is(r.TokenURL) && max(len(r.AccessToken), len(r.RefreshToken)) <= 2*redact.MaxSecret
}

// A File holds the login for one server, which is known by its URL and never by a name.
type File struct{ path, server string }

// FileFor returns the File in dir for the server at url. Neither need exist.
func FileFor(dir, url string) File {
	sum := sha256.Sum256([]byte(url))
	return File{filepath.Join(dir, fmt.Sprintf("%x.json", sum[:16])), url}
}

// Path returns where the file is.
func (f File) Path() string { return f.path }

// read returns nil if there is no login. Its errors quote nothing of the file.
func (f File) read() (*record, error) {
	file, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	} else if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return nil, fmt.Errorf("the login in %s is open to other users; give it mode 600, or remove it and log in again", f.path)
	}
	text, err := io.ReadAll(io.LimitReader(file, maxFileSize))
	if err != nil {
		return nil, err
	}
	var r record
	switch err := json.Unmarshal(text, &r); {
	case r.Version > version:
		return nil, fmt.Errorf("the login in %s has version %d, and this program reads version %d", f.path, r.Version, version)
	case err != nil || r.Version != version || !r.usable():
		return nil, fmt.Errorf("the login in %s is damaged; remove it and log in again", f.path)
	case r.Server != f.server:
		return nil, fmt.Errorf("the login in %s is for another server; remove it and log in again", f.path)
	}
	return &r, nil
}

// update replaces the record, which may be nil, with what change makes of it. One
// process does so at a time: a refresh token that is used twice may end the login.
func (f File) update(ctx context.Context, change func(*record) (*record, error)) error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(f.path + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("cannot lock %s: %w", f.path, err)
	}
	defer lock.Close()
	old, err := f.read()
	if err != nil {
		return err
	}
	next, err := change(old)
	if err != nil || next == old {
		return err
	}
	return f.write(next)
}

// write leaves a reader the old file or the new one, whenever it is interrupted.
func (f File) write(r *record) error {
	text, err := json.MarshalIndent(r, "", "  ")
	if err != nil || len(text) >= maxFileSize || !r.usable() {
		return errors.New("the authorization server's answer is malformed, or has a token over 16 KiB")
	}
	draft, err := os.CreateTemp(filepath.Dir(f.path), "draft-") // with mode 600
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(append(text, '\n'))
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), f.path)
}
