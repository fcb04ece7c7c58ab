package loop

import "github.com/sandbox/sandbox/internal/wire"

// Recall is Abort for a call whose reply must not be lost. It waits for the reply, running no
// callbacks meanwhile. It returns nil if the call was never sent, or if the host interrupts.
func (c *Call) Recall() *wire.Reply {
	c.Abort()
	for c.request.ID != 0 && c.reply == nil && c.loop.receiveOne(c.request.ID) {
	}
	if c.done != nil { // the reply had come, and its callback is queued
		c.done = func(*wire.Reply) {}
	}
	return c.reply
}
