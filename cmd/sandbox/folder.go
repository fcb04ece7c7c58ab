package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A folder is source that scripts may import. It stays open until the command exits.
type folder struct {
	dir   string // as the user spelled it
	files fs.FS  // nil if there is no folder
	alone bool   // files has only the file that was named
}

func openProject(dir string) (folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return folder{}, usageErrorf("cannot open the project %s: %w", dir, pathCause(err))
	}
	return folder{dir: dir, files: root.FS()}, nil
}

// openPackages opens a node_modules folder, given it or its parent.
func openPackages(dir string) (folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return folder{}, usageErrorf("--packages: cannot open %s: %w", dir, pathCause(err))
	}
	if filepath.Base(dir) == "node_modules" {
		return folder{dir: dir, files: root.FS()}, nil
	}
	inner, err := root.OpenRoot("node_modules")
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := root.Lstat("package.json"); err != nil {
			return folder{dir: dir, files: root.FS()}, nil // it holds packages under another name
		}
	}
	defer func() { _ = root.Close() }()
	switch dir = filepath.Join(dir, "node_modules"); {
	case errors.Is(err, fs.ErrNotExist):
		return folder{}, usageErrorf("--packages: %s does not exist; install the packages first", dir)
	case err != nil:
		return folder{}, usageErrorf("--packages: cannot open %s: %w; if it is a link, name it and not its parent", dir, pathCause(err))
	}
	return folder{dir: dir, files: inner.FS()}, nil
}

// read gives a file's path as the shell knows it, and its text. A script may have
// chosen name, so both are empty unless it is a regular file in the folder.
func (f folder) read(name string, limit int64) (path, text string) {
	if f.files == nil {
		return "", ""
	}
	if info, err := fs.Stat(f.files, name); err != nil || !info.Mode().IsRegular() {
		return "", ""
	}
	if file, err := f.files.Open(name); err == nil {
		defer func() { _ = file.Close() }()
		text, _ = decodeText(name, file, limit)
	}
	return filepath.Join(f.dir, filepath.FromSlash(name)), text
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
