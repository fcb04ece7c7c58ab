package loop

import (
	"maps"
	"slices"

	"github.com/sandbox/sandbox/internal/wire"
)

// maxAsync leaves one of the host's slots free for a synchronous call.
const maxAsync = wire.MaxCalls - 1

// A Call is a request to the host whose callback has not run yet.
type Call struct {
	loop    *Loop
	request wire.Call
	done    func(*wire.Reply) // nil for a synchronous call, and once aborted
	reply   *wire.Reply
}

type calls struct {
	lastID   int
	imports  int     // the calls for source so far
	waiting  []*Call // not sent yet, because the host's slots are full
	sent     map[int]*Call
	answered []*Call // their callbacks run in the next poll phase
}

func (c *calls) pending() bool { return len(c.sent)+len(c.answered) > 0 }

// Call sends request as soon as the host has room, and has the loop run done
// with the reply.
func (l *Loop) Call(request wire.Call, done func(*wire.Reply)) *Call {
	c := &Call{loop: l, request: request, done: done}
	l.calls.waiting = append(l.calls.waiting, c)
	l.sendWaiting()
	return c
}

// CallSync sends request and waits for the reply, running no callbacks
// meanwhile. It returns nil if the host interrupts.
func (l *Loop) CallSync(request wire.Call) *wire.Reply {
	c := &Call{loop: l, request: request}
	l.send(c)
	for c.reply == nil && l.receiveOne(c.request.ID) {
	}
	return c.reply
}

// Abort drops the call's callback, and tells the host to give up on it.
func (c *Call) Abort() {
	if c.done == nil || c.reply != nil {
		return
	}
	c.done = nil
	if c.request.ID != 0 {
		c.loop.host.Send(&wire.Abort{ID: c.request.ID})
	}
}

// FinishCalls waits until the host has answered every call, without running
// their callbacks.
func (l *Loop) FinishCalls() {
	for len(l.calls.sent) > 0 && l.receiveOne(slices.Min(slices.Collect(maps.Keys(l.calls.sent)))) {
		l.calls.answered = nil
	}
}

func (l *Loop) sendWaiting() {
	for len(l.calls.waiting) > 0 && len(l.calls.sent) < maxAsync {
		c := l.calls.waiting[0]
		l.calls.waiting[0], l.calls.waiting = nil, l.calls.waiting[1:]
		if c.done != nil {
			l.send(c)
		}
	}
}

func (l *Loop) send(c *Call) {
	if l.calls.sent == nil {
		l.calls.sent = map[int]*Call{}
	}
	if c.request.Service.Recorded() {
		l.calls.lastID++
		c.request.ID = l.calls.lastID
	} else {
		l.calls.imports++
		c.request.ID = -l.calls.imports
	}
	l.calls.sent[c.request.ID] = c
	l.host.Send(&c.request)
	c.request.Args, c.request.Body = nil, nil
}

// receiveOne receives the next reply, which in a durable run is that of the call id.
func (l *Loop) receiveOne(id int) bool {
	if l.tape != nil {
		return l.takeIn(id)
	}
	select {
	case reply := <-l.host.Replies:
		l.receive(reply)
		return true
	case <-l.host.Interrupt:
		return false
	}
}

func (l *Loop) receive(reply *wire.Reply) {
	c := l.calls.sent[reply.ID]
	if c == nil {
		return
	}
	delete(l.calls.sent, reply.ID)
	c.reply = reply
	if c.done != nil {
		l.calls.answered = append(l.calls.answered, c)
	}
	l.sendWaiting()
}
