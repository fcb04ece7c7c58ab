package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sandbox/sandbox/internal/plaintext"
)

var errTooLarge = errors.New("over the limit")

// readText reads a UTF-8 or UTF-16 file as UTF-8 with no byte order mark. limit
// bounds the result, in bytes. Its errors name the file.
func readText(path string, limit int64) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, pathCause(err))
	}
	defer func() { _ = f.Close() }()
	return decodeText(path, f, limit)
}

// decodeText is readText for a stream.
func decodeText(name string, r io.Reader, limit int64) (string, error) {
	most := 2*limit + 2 // as UTF-16, with its mark
	data, err := io.ReadAll(io.LimitReader(r, most+1))
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", name, pathCause(err))
	}
	if int64(len(data)) <= most {
		if data, _, err = transform.Bytes(decoderFor(data), data); err != nil {
			return "", fmt.Errorf("cannot read %s: %w", name, err)
		}
	}
	if int64(len(data)) > limit {
		return "", fmt.Errorf("%s is %w of %s", name, errTooLarge, plaintext.Size(limit))
	}
	if !utf8.Valid(data) {
		line := 1
		for text := range bytes.Lines(data) {
			if !utf8.Valid(text) {
				break
			}
			line++
		}
		return "", fmt.Errorf("%s:%d: the text is neither UTF-8 nor UTF-16; save it as UTF-8", name, line)
	}
	return string(data), nil
}

// decoderFor goes by the byte order mark. Without one, code and JSON start with an
// ASCII character, which in UTF-16 has a zero byte on one side.
func decoderFor(start []byte) transform.Transformer {
	var unmarked transform.Transformer = transform.Nop
	switch {
	case len(start) < 2:
	case start[0] != 0 && start[1] == 0:
		unmarked = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case start[0] == 0 && start[1] != 0:
		unmarked = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	}
	return unicode.BOMOverride(unmarked)
}

// pathCause drops the operation and the path, which the caller words better.
func pathCause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	return err
}
