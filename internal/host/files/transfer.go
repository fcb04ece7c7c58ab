package files

import (
	"errors"
	"io"
	"io/fs"
	"syscall"

	"github.com/sandbox/sandbox/internal/host/share"
	"github.com/sandbox/sandbox/internal/wire"
)

// This file is what is done to an open handle. FileOps does not count it, so the calls
// are bounded by their time, and their bytes by StreamSize or DiskWrite.

// callUnits is what a call is charged before it moves a byte.
const callUnits = 4 << 10

// inBounds reports whether a worker that follows the protocol could have asked this.
func (o *operation) inBounds() bool {
	chunk := wire.FileChunk(o.limits.DataSize)
	return o.Position >= 0 && o.Position <= wire.MaxFilePosition && o.Length >= 0 && o.Length <= chunk && o.Size <= chunk
}

func (o *operation) work(units int64) error {
	return share.Do(o.ctx, func(s *share.Shift) { s.Spend(int(units)) })
}

func (o *operation) findHandle() error {
	if o.handle = o.handles.get(o.Handle); o.handle == nil {
		return syscall.EBADF
	}
	o.name = o.handle.name
	return o.work(callUnits)
}

func (o *operation) statHandle() error {
	h := o.handle
	// Leave to read or to append is not leave to see a file's size and time.
	if o.name = "stat"; h.mayStat == nil {
		err := o.ask(h.asked, h.real, false)
		h.mayStat = func() error { return err }
	}
	if err := h.mayStat(); err != nil {
		return err
	}
	info, err := infoOfOpen(h.file)
	o.describeFile(info)
	return err
}

func (o *operation) readHandle() (err error) {
	h := o.handle
	if !h.readable {
		return syscall.EBADF
	}
	if !o.Whole {
		o.body, err = o.readAt(o.Position, o.Length)
		return err
	}
	for chunk := min(wire.FileChunk(o.limits.DataSize), 64<<10); err == nil; {
		var data []byte
		if data, err = o.readAt(o.Position+int64(len(o.body)), chunk); len(data) == 0 {
			break
		}
		o.body = append(o.body, data...)
		err = o.fits(int64(len(o.body)))
	}
	return err
}

// readAt gives length bytes, or fewer at the end of the file.
func (o *operation) readAt(position, length int64) ([]byte, error) {
	data, err := o.seekAndRead(position, length)
	if h := o.handle; errors.Is(err, fs.ErrInvalid) && position > h.size { // how embed.FS says it
		h.readErr, err = nil, nil
	}
	return data, err
}

func (o *operation) seekAndRead(position, length int64) ([]byte, error) {
	h := o.handle
	switch f := h.file.(type) {
	case io.ReaderAt:
		return o.fill(io.NewSectionReader(f, position, length), length)
	case io.Seeker:
		if position != h.next {
			if _, err := f.Seek(position, io.SeekStart); err != nil {
				return nil, err
			}
			h.next = position
		}
	}
	if position < h.next {
		return nil, syscall.ESPIPE
	}
	for h.next < position { // what is skipped is read, and charged
		if skipped, err := o.fill(h.file, min(position-h.next, 64<<10)); len(skipped) == 0 {
			return nil, err
		}
	}
	return o.fill(h.file, length)
}

// fill reads up to length bytes from r. An error stays with the handle, since what
// was read and not delivered has been charged to nobody.
func (o *operation) fill(r io.Reader, length int64) ([]byte, error) {
	h := o.handle
	if h.readErr != nil {
		return nil, h.readErr
	}
	if err := o.work(length); err != nil {
		return nil, err
	}
	data, filled := make([]byte, length), 0
	var err error
	for filled < len(data) && err == nil {
		var n int
		if n, err = r.Read(data[filled:]); err == nil {
			err = o.ctx.Err()
		}
		filled += n
	}
	h.next += int64(filled)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		h.readErr = err
	case !o.limits.Streamed.Take(int64(filled)):
		h.readErr = overLimit("EDQUOT", "StreamSize", "the run has read %d bytes as streams, and this would pass its limit", o.limits.Streamed.Used())
	default:
		return data[:filled], nil
	}
	return nil, h.readErr
}

// writeHandle keeps its first error, so that no file has a piece missing.
func (o *operation) writeHandle() error {
	h := o.handle
	if !h.writable {
		return syscall.EBADF
	}
	if h.writeErr == nil && o.Size > 0 {
		h.writeErr = o.writeAt(h, h.file.(writableFile))
	}
	if h.writeErr != nil || h.draft != nil || !h.readable {
		return h.writeErr
	}
	info, err := infoOfOpen(h.file)
	o.result.Size = info.size
	return err
}

func (o *operation) writeAt(h *handle, f writableFile) (err error) {
	d, cost := h.draft, o.Size
	if d != nil { // a hole reads as zeros, and scratch holds them
		cost += max(o.Position-d.size, 0)
	}
	if err := o.spend(h.real.mount, cost, nil); err != nil {
		return err
	}
	if err := o.work(cost); err != nil {
		return err
	}
	var n int
	if d == nil {
		n, err = f.Write(o.data)
	} else {
		n, err = f.WriteAt(o.data, o.Position)
		d.size, d.same = max(d.size, o.Position+o.Size), false
	}
	h.written.Add(int64(n))
	return err
}
