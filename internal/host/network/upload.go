package network

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/wire"
)

// An upload is a request's body that is sent as the script gives it. It holds nothing: a
// write is answered once the connection has taken it.
type upload struct {
	reader *io.PipeReader
	writer *io.PipeWriter
	busy   atomic.Bool
}

func newUpload() *upload {
	u := new(upload)
	u.reader, u.writer = io.Pipe()
	return u
}

// cut ends the body so that the server cannot take it for a whole one.
func (u *upload) cut() { u.writer.CloseWithError(context.Canceled) }

// write says only whether more is wanted. Why not is told to the call that asks for the response.
func (f *fetch) write(chunk []byte) broker.Answer {
	open := false
	switch {
	case f.ctx.Err() != nil:
	case len(chunk) == 0:
		f.upload.writer.Close()
	case !f.streamed.Take(int64(len(chunk))):
		f.cancel(streamsSpent())
	default:
		_, err := f.upload.writer.Write(chunk)
		open = err == nil
	}
	return reply(&wire.FetchResponse{Open: open}, nil)
}

// await answers with the response to an upload, if it comes soon.
func (f *fetch) await(context.Context) broker.Answer {
	over, done := f.patience()
	defer done()
	select {
	case <-f.arrived:
		return f.announce()
	case <-over:
		return reply(&wire.FetchResponse{Open: true}, nil)
	}
}
