package network

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	// readAhead is how many chunks wait for a script that is not reading.
	readAhead = 4
	// maxRead is the most of a body in one reply, unless the headers wait for all of it.
	maxRead = readAhead * chunkSize
	// The headers wait a moment for the body, to save a call. They wait for longer where
	// the body could not be left open: see announce.
	moment   = 5 * time.Millisecond
	keptWait = time.Second
	fullWait = 2 * time.Second
)

// A download is a response's body on its way to the worker.
type download struct {
	chunks chan []byte
	err    error // why chunks was closed

	busy      atomic.Bool // a call has the fields below
	rest      []byte      // of the last chunk
	ended     bool        // chunks has been seen closed
	uncounted int64       // came with the headers, when it was not known how the body would be read

	announced atomic.Bool  // the worker has the headers
	given     atomic.Int64 // bytes that the worker has
}

// start reads body, and closes it when it or ctx ends.
func (d *download) start(ctx context.Context, body io.ReadCloser) {
	if d.ended = body == http.NoBody; d.ended {
		d.err = io.EOF
		return
	}
	d.chunks = make(chan []byte, readAhead)
	go func() {
		defer close(d.chunks)
		defer body.Close()
		for buffer := make([]byte, chunkSize); d.err == nil; {
			var n int
			if n, d.err = body.Read(buffer); n == 0 {
				continue
			}
			select {
			case d.chunks <- bytes.Clone(buffer[:n]):
			case <-ctx.Done():
				d.err = ctx.Err()
			}
		}
	}()
}

// gather appends to data, up to limit bytes in all. While it has less than least, it waits
// for more, but not beyond over.
func (d *download) gather(data []byte, least, limit int64, over <-chan time.Time) []byte {
	for {
		n := min(len(d.rest), int(limit)-len(data))
		if data, d.rest = append(data, d.rest[:n]...), d.rest[n:]; len(d.rest) > 0 || d.ended {
			return data
		}
		var open bool
		select {
		case d.rest, open = <-d.chunks:
		default:
			if int64(len(data)) >= least {
				return data
			}
			select {
			case d.rest, open = <-d.chunks:
			case <-over:
				return data
			}
		}
		d.ended = !open
	}
}

func (d *download) complete() bool { return d.ended && errors.Is(d.err, io.EOF) }

// announce answers with the headers, and with as much of the body as comes soon.
func (f *fetch) announce() broker.Answer {
	if f.failure != nil {
		return f.end(f.failure)
	}
	d, resp, dataSize := &f.download, f.response, f.guard.maxBody
	mayFit := resp.ContentLength <= dataSize && !isLive(resp.Header)
	limit, wait := min(maxRead, dataSize), moment
	if f.kept && mayFit { // a later run can read only what this one was given
		limit, wait = dataSize, keptWait
	}
	body := d.gather(nil, limit+1, limit, time.After(wait))
	if !d.complete() && mayFit && !f.keep(f) { // a body that comes whole needs no room
		body = d.gather(body, dataSize+1, dataSize, time.After(fullWait))
	}
	open := !d.complete()
	if open && !f.keep(f) {
		if err := f.ctx.Err(); err != nil {
			return f.end(explain(err))
		}
		return f.end(tooManyOpen())
	}
	d.uncounted = d.given.Add(int64(len(body)))
	d.announced.Store(true)
	if !open {
		f.end(nil)
		if resp.Body != http.NoBody && resp.Header["Content-Length"] != nil { // scrubbing may have changed it
			resp.Header.Set("Content-Length", strconv.Itoa(len(body)))
		}
	}
	result := wire.FetchResponse{Status: resp.StatusCode, Location: f.location, Open: open}
	_, result.StatusText, _ = strings.Cut(resp.Status, " ")
	for _, key := range slices.Sorted(maps.Keys(resp.Header)) {
		for _, value := range resp.Header[key] {
			result.Headers = append(result.Headers, wire.HTTPHeader{Name: strings.ToLower(key), Value: value})
		}
	}
	return reply(&result, body)
}

// read answers with the next part of the body.
func (f *fetch) read(whole bool) broker.Answer {
	d := &f.download
	if whole && f.response.ContentLength > f.guard.maxBody {
		return f.end(f.largeResponse())
	}
	over, done := f.patience()
	defer done()
	least, counted := int64(1), int64(0)
	if !whole && d.uncounted > 0 { // the worker shows those bytes once they are counted
		least, counted, d.uncounted = 0, d.uncounted, 0
	}
	data := d.gather(nil, least, maxRead, over)
	size := int64(len(data))
	switch {
	case whole && d.given.Load()+size > f.guard.maxBody:
		return f.end(f.largeResponse())
	case !whole && !f.streamed.Take(counted+size):
		return f.end(streamsSpent())
	case d.ended && !d.complete() && counted+size == 0:
		return f.end(explain(d.err))
	}
	if d.given.Add(size); d.complete() {
		f.end(nil)
	}
	return reply(&wire.FetchResponse{Open: !d.complete()}, data)
}
