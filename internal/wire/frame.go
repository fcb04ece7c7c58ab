// Package wire is all that the host and a worker share: the frames on the byte
// stream between them, and the messages inside those frames.
//
// A conversation goes:
//
//	host                      worker
//	Setup          ─────▶
//	               ◀─────     Magic, Hello
//	Prepare        ─────▶
//	               ◀─────     Prepared      (any number of times)
//	Job            ─────▶
//	               ◀─────     Analysis      (as Job.Review asks; in a project, for each file)
//	Proceed        ─────▶
//	               ◀─────     Output, Call, Abort, Tape, Attachment …
//	Reply, Interrupt ───▶
//	               ◀─────     Done          (then another Job may follow)
//
// A frame is a four-byte big-endian payload length, a type byte, and the payload.
package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
)

// Magic starts a worker's side of the stream. Whatever precedes it was printed
// by other packages' init functions.
const Magic = "\x00sandbox-worker\x00"

const (
	headerSize = 5
	// keepBuffer is the largest write buffer that is kept between frames.
	keepBuffer = 64 << 10
)

// ErrProtocol is wrapped by every error that means the peer broke the protocol.
var ErrProtocol = errors.New("protocol violation")

// A Reader decodes frames. It is not safe for concurrent use.
type Reader struct{ r *bufio.Reader }

// NewReader returns a Reader of the frames in r.
func NewReader(r io.Reader) *Reader { return &Reader{bufio.NewReader(r)} }

// Buffered reports whether some of the next frame has been read already.
func (r *Reader) Buffered() bool { return r.r.Buffered() > 0 }

// SkipToMagic discards up to limit bytes, through the end of Magic.
func (r *Reader) SkipToMagic(limit int) error {
	for range limit {
		next, err := r.r.Peek(len(Magic))
		if err != nil {
			return err
		}
		if string(next) == Magic {
			_, err = r.r.Discard(len(Magic))
			return err
		}
		_, _ = r.r.Discard(1) // cannot fail: the byte is buffered
	}
	return fmt.Errorf("%w: no greeting in the first %d bytes", ErrProtocol, limit)
}

// Read returns the next message. The type and the length are checked before
// anything is allocated: a payload over limit bytes is a protocol violation.
func (r *Reader) Read(limit int64) (Message, error) {
	header, err := r.r.Peek(headerSize)
	if err != nil {
		return nil, err
	}
	size, kind := int64(binary.BigEndian.Uint32(header)), header[4]
	if messages[kind] == nil {
		return nil, fmt.Errorf("%w: unknown frame type %d", ErrProtocol, kind)
	}
	if size > limit {
		return nil, fmt.Errorf("%w: a frame of %d bytes is over the limit of %d", ErrProtocol, size, limit)
	}
	_, _ = r.r.Discard(headerSize) // cannot fail: the header is buffered
	m, payload := messages[kind](), make([]byte, size)
	if _, err := io.ReadFull(r.r, payload); err != nil {
		return nil, err
	}
	if Unmarshal(payload, m) != nil {
		return nil, fmt.Errorf("%w: malformed frame of type %d", ErrProtocol, kind)
	}
	return m, nil
}

// A Writer encodes frames, with one write for each call. It is safe for concurrent use.
type Writer struct {
	mu sync.Mutex
	w  io.Writer
	c  codec
}

// NewWriter returns a Writer of frames to w.
func NewWriter(w io.Writer) *Writer { return &Writer{w: w} }

// Write sends the messages.
func (w *Writer) Write(messages ...Message) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.c.buf = w.c.buf[:0]
	defer func() {
		if cap(w.c.buf) > keepBuffer {
			w.c.buf = nil
		}
	}()
	for _, m := range messages {
		start := len(w.c.buf)
		w.c.buf = append(w.c.buf, 0, 0, 0, 0, m.kind())
		m.fields(&w.c)
		size := int64(len(w.c.buf) - start - headerSize)
		if size > math.MaxUint32 {
			return fmt.Errorf("a frame of %d bytes is too large to send", size)
		}
		binary.BigEndian.PutUint32(w.c.buf[start:], uint32(size))
	}
	_, err := w.w.Write(w.c.buf)
	return err
}
