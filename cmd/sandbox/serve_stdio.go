package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// endGrace is how long the requests already read have to be answered, once the
// input has ended. It serves a shell's pipe, and is short because the end of the
// input is also how a client says that it has gone.
const endGrace = 2 * time.Second

// A lineTransport is MCP on standard input and output. The SDK's own ends the
// session at the first bad or long line, and drops the answers that are due when
// the input ends.
type lineTransport struct {
	std      stdio
	limit    int64
	stop     <-chan struct{} // a signal, which ends the input
	messages chan jsonrpc.Message
	readErr  error // set before messages is closed
	closed   chan struct{}
	close    func()

	writing sync.Mutex

	mu       sync.Mutex
	due      map[jsonrpc.ID]bool // false once the client has cancelled
	answered chan struct{}
}

func newLineTransport(ctx context.Context, std stdio, limit int64) *lineTransport {
	t := &lineTransport{
		std: std, limit: limit, stop: ctx.Done(), messages: make(chan jsonrpc.Message), closed: make(chan struct{}),
		due: map[jsonrpc.ID]bool{}, answered: make(chan struct{}, 1),
	}
	t.close = sync.OnceFunc(func() { close(t.closed) })
	return t
}

func (t *lineTransport) Connect(context.Context) (mcp.Connection, error) {
	go t.scan() // it ends with the input or the process: a read of stdin cannot be interrupted
	return t, nil
}

func (t *lineTransport) SessionID() string { return "" }

func (t *lineTransport) Close() error {
	t.close()
	return nil
}

func (t *lineTransport) scan() {
	defer close(t.messages)
	in := bufio.NewReaderSize(t.std.in, 64<<10)
	for t.readErr == nil {
		var line []byte
		for t.readErr = bufio.ErrBufferFull; errors.Is(t.readErr, bufio.ErrBufferFull); {
			var part []byte
			if part, t.readErr = in.ReadSlice('\n'); int64(len(line)) <= t.limit {
				line = append(line, part...)
			}
		}
		if message := t.decode(line); message != nil {
			select {
			case t.messages <- message:
			case <-t.closed:
				return
			}
		}
	}
}

// decode returns nil for a line that is blank, or that it has answered with an error.
func (t *lineTransport) decode(line []byte) jsonrpc.Message {
	if int64(len(line)) > t.limit {
		t.reject(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is over the limit of %d bytes", t.limit))
		return nil
	}
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
		return nil
	}
	if !json.Valid(line) {
		t.reject(line, jsonrpc.CodeParseError, "the line is not JSON; send one message on each line")
		return nil
	}
	message, err := jsonrpc.DecodeMessage(line)
	if err != nil {
		t.reject(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the line is not one JSON-RPC 2.0 message: %.200v", err))
		return nil
	}
	return message
}

func (t *lineTransport) reject(line []byte, code int64, message string) {
	text, err := json.Marshal(struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   jsonrpc.Error   `json:"error"`
	}{"2.0", leadingID(line), jsonrpc.Error{Code: code, Message: message}})
	if err == nil {
		_ = t.writeLine(text) // the next answer fails too, and ends the session
	}
}

// leadingID returns a message's id, if it comes before the point where the text goes wrong.
func leadingID(line []byte) json.RawMessage {
	d := json.NewDecoder(bytes.NewReader(line))
	if open, _ := d.Token(); open != json.Delim('{') {
		return nil
	}
	for {
		var value json.RawMessage
		if key, err := d.Token(); err != nil || d.Decode(&value) != nil {
			return nil
		} else if key == "id" && len(value) < 256 {
			return value
		}
	}
}

func (t *lineTransport) Read(context.Context) (jsonrpc.Message, error) {
	err := io.EOF
	select {
	case message, ok := <-t.messages:
		if ok {
			if r, ok := message.(*jsonrpc.Request); ok && r.IsCall() && r.Method != "subscriptions/listen" {
				t.mu.Lock()
				t.due[r.ID] = true
				t.mu.Unlock()
			}
			return message, nil
		}
		err = t.readErr
	case <-t.stop:
	case <-t.closed:
	}
	t.awaitAnswers()
	return nil, err // on which the SDK cancels what is left
}

func (t *lineTransport) awaitAnswers() {
	deadline := time.After(endGrace)
	for {
		t.mu.Lock()
		left := len(t.due)
		t.mu.Unlock()
		if left == 0 {
			return
		}
		select {
		case <-t.answered:
		case <-t.closed:
			return
		case <-deadline:
			return
		}
	}
}

// DropResponse is how the SDK says that the client has cancelled a request, which
// must then get no response.
func (t *lineTransport) DropResponse(id jsonrpc.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.due[id] {
		t.due[id] = false
	}
}

func (t *lineTransport) cancelled(id jsonrpc.ID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	wanted, due := t.due[id]
	return due && !wanted
}

func (t *lineTransport) Write(_ context.Context, message jsonrpc.Message) error {
	response, ok := message.(*jsonrpc.Response)
	text, err := jsonrpc.EncodeMessage(message)
	if err == nil && (!ok || !t.cancelled(response.ID)) {
		err = t.writeLine(text)
	}
	if ok {
		t.mu.Lock()
		delete(t.due, response.ID)
		t.mu.Unlock()
		select {
		case t.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (t *lineTransport) writeLine(text []byte) error {
	t.writing.Lock()
	defer t.writing.Unlock()
	_, err := t.std.out.Write(append(text, '\n'))
	return err
}
