//go:build !linux

package wire

import (
	"io"
	"os"
)

// Pipe returns f.
func Pipe(f *os.File) io.ReadWriter { return f }
