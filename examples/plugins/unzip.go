package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"slices"
	"strings"
)

// unzip gives the files of an archive, or of its only folder. Nothing is extracted: the
// sandbox inflates what is imported, within Limits.ProjectSize.
func unzip(archive []byte) (fs.FS, error) {
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	top, err := fs.ReadDir(files, ".")
	if err != nil {
		return nil, err
	}
	top = slices.DeleteFunc(top, func(e fs.DirEntry) bool { // what macOS adds
		return e.Name() == "__MACOSX" || strings.HasPrefix(e.Name(), ".")
	})
	if len(top) == 1 && top[0].IsDir() {
		return fs.Sub(files, top[0].Name())
	}
	return files, nil
}
