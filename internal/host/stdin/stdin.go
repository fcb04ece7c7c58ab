// Package stdin serves a script's standard input.
package stdin

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/host/hook"
	"github.com/sandbox/sandbox/internal/wire"
)

const chunkSize = 64 << 10

// A Service reads from Reader, which may be nil, one call at a time. A call that is aborted
// is answered with EINTR, and the next call gets what its Read gives, so nothing is lost.
type Service struct {
	Reader   io.Reader
	Streamed *broker.Allowance // Limits.StreamSize
	Report   func(broker.Event)

	busy    atomic.Bool
	buffer  *bufio.Reader  // belongs to the Read, while there is one
	reading <-chan error   // nil unless a Read has yet to be collected
	end     *broker.Answer // once it is set, it answers every call
}

// Call implements broker.Service.
func (s *Service) Call(*wire.Call) (broker.Task, error) {
	if s.busy.Swap(true) {
		return nil, errors.New("two reads of standard input at once")
	}
	return func(ctx context.Context) broker.Answer {
		defer s.busy.Store(false)
		if s.Reader == nil {
			return broker.Answer{}
		} else if s.end != nil {
			return *s.end
		}
		if s.reading == nil {
			s.reading = hook.Go(s.fill)
		}
		select {
		case err := <-s.reading:
			s.reading = nil
			return s.answer(err)
		case <-ctx.Done():
			return failure("EINTR", "interrupted")
		}
	}, nil
}

// fill waits for at least one byte. It gives up on a Reader that keeps returning nothing.
func (s *Service) fill() error {
	if s.buffer == nil {
		s.buffer = bufio.NewReaderSize(struct{ io.Reader }{s.Reader}, chunkSize) // never the caller's own, larger buffer
	}
	_, err := s.buffer.Peek(1)
	return err
}

// answer gives what fill has read, or sets s.end.
func (s *Service) answer(err error) broker.Answer {
	var end broker.Answer
	switch {
	case err == nil && s.Streamed.Take(int64(s.buffer.Buffered())):
		chunk, _ := s.buffer.Peek(s.buffer.Buffered()) // neither can fail
		_, _ = s.buffer.Discard(len(chunk))
		return broker.Answer{Reply: wire.Reply{Body: bytes.Clone(chunk)}}
	case err == nil:
		end = failure("EDQUOT", "the run has read all that it may as streams")
		end.Limit, end.Fault.Denied, end.Fault.Hint = "StreamSize", true, "Raise Config.Limits.StreamSize, or ask for less."
		s.Report(broker.Event{Service: wire.Stdin, Op: "read", Fault: end.Fault, Limit: end.Limit})
	case !errors.Is(err, io.EOF): // its text may be of the host
		end = failure("EIO", "i/o error")
	}
	s.end = &end
	return end
}

func failure(code, cause string) broker.Answer {
	return broker.Answer{Reply: wire.Reply{Fault: wire.Fault{Code: code, Message: code + ": " + cause + ", read standard input"}}}
}

// Describe implements broker.Durable.
func (*Service) Describe(*wire.Call) broker.Description { return broker.Description{Op: "read"} }

// Resume implements broker.Durable. Reader must have been moved past what the record holds.
func (s *Service) Resume(_ *wire.Call, recorded broker.Answer, _ broker.Resumption) broker.Task {
	s.Streamed.Add(int64(len(recorded.Body)))
	return nil
}

// Close implements broker.Service.
func (*Service) Close() int { return 0 }
