package hook

import (
	"context"
	"sync"
	"time"
)

const (
	// Patience is how long the host waits for a function that should not block.
	Patience = time.Second
	// maxBehind bounds the calls that wait for one receiver, and maxAllBehind those
	// that wait for any.
	maxBehind, maxAllBehind = 1024, 8192
)

// A Backlog makes calls to receivers that may block. A call is synchronous until one
// takes longer than Patience. That receiver is then behind: nobody waits for it, and its
// calls are made in order as it recovers. The zero Backlog is ready.
type Backlog[Receiver comparable] struct {
	// Main is held to its own bound only, so that the others cannot crowd it out.
	Main Receiver

	mu      sync.Mutex
	behind  map[Receiver]*lane
	waiting int
	lost    int64
}

// A lane is the unfinished calls of a receiver that is behind. Each is a function that
// returns when the call has. A lane has one goroutine.
type lane struct{ calls []func() error }

// Do calls fn, which belongs to receiver to, unless too many calls are waiting.
func (b *Backlog[Receiver]) Do(to Receiver, fn func() error) {
	b.mu.Lock()
	if l := b.behind[to]; l != nil && len(l.calls) >= maxBehind || to != b.Main && b.waiting >= maxAllBehind {
		b.lost++
		b.mu.Unlock()
		return
	} else if l != nil {
		b.queue(to, func() error { return Call(context.Background(), fn) })
		b.mu.Unlock()
		return
	}
	b.mu.Unlock()

	result, late := Go(fn), time.NewTimer(Patience)
	defer late.Stop()
	select {
	case err := <-result:
		if err != nil {
			b.mu.Lock()
			defer b.mu.Unlock()
			b.lost++
		}
	case <-late.C:
		b.mu.Lock()
		defer b.mu.Unlock()
		b.queue(to, func() error { return <-result })
	}
}

func (b *Backlog[Receiver]) queue(to Receiver, call func() error) {
	l := b.behind[to]
	if l == nil {
		if b.behind == nil {
			b.behind = map[Receiver]*lane{}
		}
		l = new(lane)
		b.behind[to] = l
		go b.catchUp(to, l)
	}
	l.calls = append(l.calls, call)
	b.waiting++
}

func (b *Backlog[Receiver]) catchUp(to Receiver, l *lane) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(l.calls) > 0 {
		call := l.calls[0]
		b.mu.Unlock()
		err := call()
		b.mu.Lock()
		l.calls[0], l.calls = nil, l.calls[1:]
		if b.waiting--; err != nil {
			b.lost++
		}
	}
	delete(b.behind, to)
}

// Undone counts the calls that were dropped, that failed, or that still wait.
func (b *Backlog[Receiver]) Undone() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.lost + int64(b.waiting)
}
