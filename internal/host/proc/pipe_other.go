//go:build !linux

package proc

import (
	"io"
	"os"
)

// direct returns f.
func direct(f *os.File) io.ReadWriter { return f }
