package journal

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// A file is magic, and then for each entry a header and the entry. The header is the entry's
// length and its checksum, and the checksum of those two, as 32-bit big-endian numbers.
const (
	magic      = "sandbox journal 1\n"
	headerSize = 12
)

// ErrConflict is an Append at an index other than the number of entries.
var ErrConflict = errors.New("another attempt has written to the journal")

// A File is a Store on disk. It holds the file open, and locked, only during a call.
type File struct {
	Path string

	mu sync.Mutex
	// known is how far the file has been checked, so that an Append need not read it all.
	known position
}

type position struct {
	entries int
	offset  int64
	header  [headerSize]byte // of the last entry, by which the file is known to be the same
	size    int64            // likewise
}

// Read implements Store. A file that does not exist is empty.
func (f *File) Read(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		file, err := f.open(os.O_RDONLY)
		if errors.Is(err, fs.ErrNotExist) {
			return
		} else if err != nil {
			yield(nil, err)
			return
		}
		defer file.Close()
		if _, err := f.scan(ctx, file.File, position{}, func(entry []byte) bool { return yield(entry, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func (f *File) open(flag int) (*lockedfile.File, error) {
	if info, err := os.Stat(f.Path); err == nil && !info.Mode().IsRegular() { // opening a FIFO would block
		return nil, fmt.Errorf("%s is not a regular file", f.Path)
	}
	return lockedfile.OpenFile(f.Path, flag, 0o600)
}

// scan reads the entries after at, and returns where the whole ones end.
func (f *File) scan(ctx context.Context, file *os.File, at position, visit func([]byte) bool) (position, error) {
	info, err := file.Stat()
	if err != nil {
		return at, err
	}
	r := bufio.NewReader(io.NewSectionReader(file, at.offset, info.Size()-at.offset))
	if at.offset == 0 {
		start, _ := r.Peek(len(magic)) // an error shows in what follows
		switch {
		case string(start) == magic:
			_, _ = r.Discard(len(magic))
			at.offset = int64(len(magic))
		case int64(len(start)) == info.Size() && bytes.HasPrefix([]byte(magic), start), onlyZeros(r):
			return at, nil
		default:
			return at, fmt.Errorf("%s is not a journal of a format that this release reads, or was changed as if it were text", f.Path)
		}
	}
	for ctx.Err() == nil {
		left := info.Size() - at.offset - headerSize
		if left < 0 {
			return at, nil
		}
		var header [headerSize]byte
		if _, err := io.ReadFull(r, header[:]); err != nil {
			return at, err
		}
		size := int64(binary.BigEndian.Uint32(header[:]))
		sound := crc32.ChecksumIEEE(header[:8]) == binary.BigEndian.Uint32(header[8:])
		if sound && size > left {
			return at, nil
		}
		var entry []byte
		if sound {
			entry = make([]byte, size)
			if _, err := io.ReadFull(r, entry); err != nil {
				return at, err
			}
		}
		if !sound || crc32.ChecksumIEEE(entry) != binary.BigEndian.Uint32(header[4:]) {
			if sound && size == left || !sound && onlyZeros(r) { // as a crash leaves the last one
				return at, nil
			}
			return at, fmt.Errorf("%s is damaged in entry %d, at byte %d", f.Path, at.entries, at.offset)
		}
		if at = (position{at.entries + 1, at.offset + headerSize + size, header, size}); !visit(entry) {
			return at, nil
		}
	}
	return at, ctx.Err()
}

func onlyZeros(r *bufio.Reader) bool {
	for {
		if b, err := r.ReadByte(); err != nil || b != 0 {
			return errors.Is(err, io.EOF)
		}
	}
}

// Append implements Store. It first cuts off a torn entry.
func (f *File) Append(ctx context.Context, index int, entry []byte) (err error) {
	if int64(len(entry)) > math.MaxUint32 {
		return errors.New("the entry is over 4 GiB")
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	file, err := f.open(os.O_RDWR | os.O_CREATE)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	at, err := f.scan(ctx, file.File, f.stillKnown(file.File), func([]byte) bool { return true })
	if err != nil {
		return err
	} else if at.entries != index {
		return fmt.Errorf("%w: %s has %d entries, not %d", ErrConflict, f.Path, at.entries, index)
	}
	header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, uint32(len(entry))), crc32.ChecksumIEEE(entry))
	header = binary.BigEndian.AppendUint32(header, crc32.ChecksumIEEE(header))
	data := append(header, entry...)
	if at.offset == 0 {
		data, err = append([]byte(magic), data...), file.Chmod(0o600)
	}
	if err = errors.Join(err, file.Truncate(at.offset)); err != nil {
		return err
	}
	if _, err = file.WriteAt(data, at.offset); err != nil {
		return err
	}
	if err = file.Sync(); err == nil && index == 0 {
		err = syncDir(filepath.Dir(f.Path))
	}
	f.known = position{index + 1, at.offset + int64(len(data)), [headerSize]byte(header), int64(len(entry))}
	return err
}

// stillKnown returns f.known, or the start if the file has been replaced or cut.
func (f *File) stillKnown(file *os.File) position {
	var header [headerSize]byte
	info, err := file.Stat()
	if err == nil {
		_, err = file.ReadAt(header[:], f.known.offset-f.known.size-headerSize)
	}
	if err != nil || info.Size() < f.known.offset || header != f.known.header {
		return position{}
	}
	return f.known
}

// syncDir makes a new file's name durable. Windows has no such call, and needs none.
func syncDir(name string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
