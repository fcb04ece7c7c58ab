package admit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// attempt is a call of Enter or resume that may still be waiting.
type attempt struct {
	ticket  *Ticket
	holding *Holding
	err     error
	done    chan struct{}
	cancel  context.CancelFunc
}

func begin(t *testing.T, call func(context.Context) (*Ticket, error)) *attempt {
	ctx, cancel := context.WithCancel(t.Context())
	a := &attempt{done: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(a.done)
		a.ticket, a.err = call(ctx)
	}()
	synctest.Wait()
	return a
}

func enter(t *testing.T, g *Gate, id string, memory int64) *attempt {
	return begin(t, func(ctx context.Context) (*Ticket, error) { return g.Enter(ctx, id, memory) })
}

// reserve opens a Holding that counts for all of its limit.
func reserve(t *testing.T, g *Gate, id string, memory int64) *attempt {
	var h *Holding
	a := begin(t, func(ctx context.Context) (_ *Ticket, err error) {
		if h, err = g.Open(ctx, id, memory, func(string) {}); err == nil {
			err = h.Fill()
		}
		return nil, err
	})
	a.holding = h
	return a
}

// status is "waiting", "in", "canceled" or the reason for a refusal.
func (a *attempt) status() string {
	synctest.Wait()
	select {
	case <-a.done:
		return outcome(a.err)
	default:
		return "waiting"
	}
}

func outcome(err error) string {
	if busy, ok := errors.AsType[*Busy](err); ok && busy.RetryAfter > 0 {
		return busy.Reason
	}
	switch {
	case err == nil:
		return "in"
	case errors.Is(err, context.Canceled):
		return "canceled"
	}
	return err.Error()
}

func (a *attempt) is(t *testing.T, want string) *attempt {
	t.Helper()
	if got := a.status(); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	return a
}

func (a *attempt) leave() {
	if a.holding != nil {
		a.holding.Close()
	} else {
		a.ticket.Leave()
	}
}

// park parks the run, and returns a function that begins to resume it.
func (a *attempt) park(t *testing.T, want string) func() *attempt {
	t.Helper()
	resume, err := a.ticket.Park()
	if got := outcome(err); got != want {
		t.Fatalf("Park: got %s, want %s", got, want)
	}
	return func() *attempt {
		return begin(t, func(ctx context.Context) (*Ticket, error) { return a.ticket, resume(ctx) })
	}
}

func wantGauges(t *testing.T, g *Gate, want Gauges) {
	t.Helper()
	if got := g.Gauges(); got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func withGate(t *testing.T, config Config, test func(*testing.T, *Gate)) {
	config.MaxSessions = cmp.Or(config.MaxSessions, 100)
	synctest.Test(t, func(t *testing.T) { test(t, New(config)) })
}

func TestRefusalsWithoutQueue(t *testing.T) {
	withGate(t, Config{MaxConcurrent: 2, MaxPerCaller: 1, MaxMemory: 100}, func(t *testing.T, g *Gate) {
		enter(t, g, "a", 101).is(t, "memory")
		a := enter(t, g, "a", 60).is(t, "in")
		enter(t, g, "a", 1).is(t, "queue")
		enter(t, g, "b", 41).is(t, "memory")
		reserve(t, g, "b", 41).is(t, "memory")
		enter(t, g, "b", 40).is(t, "in")
		enter(t, g, "c", 0).is(t, "queue")
		a.leave()
		a.leave()
		wantGauges(t, g, Gauges{Running: 1, Reserved: 40})
	})
}

func TestBusyNamesTheField(t *testing.T) {
	for reason, field := range map[string]string{
		"rate": "Rate", "queue": "MaxQueue", "wait": "MaxWait", "memory": "MaxMemory",
		"pressure": "MemoryPressure", "approvals": "MaxApprovals",
	} {
		if got := refuse(reason).Error(); !strings.Contains(got, "Admission."+field) {
			t.Errorf("%s: %s", reason, got)
		}
	}
}

func TestQueueTakesTurnsAndFloodGivesWay(t *testing.T) {
	withGate(t, Config{MaxConcurrent: 1, MaxQueue: 5}, func(t *testing.T, g *Gate) {
		current := enter(t, g, "flood", 0)
		var flood []*attempt
		for range 5 {
			flood = append(flood, enter(t, g, "flood", 0).is(t, "waiting"))
		}
		enter(t, g, "flood", 0).is(t, "queue")
		b1, b2 := enter(t, g, "b", 0), enter(t, g, "b", 0)
		flood[4].is(t, "queue")
		flood[3].is(t, "queue")
		enter(t, g, "b", 0).is(t, "queue")
		for _, next := range []*attempt{flood[0], b1, flood[1], b2, flood[2]} {
			next.is(t, "waiting")
			current.leave()
			current = next.is(t, "in")
		}
	})
}

func TestLargeRunIsNotStarved(t *testing.T) {
	withGate(t, Config{MaxConcurrent: 5, MaxMemory: 100, MaxQueue: 9}, func(t *testing.T, g *Gate) {
		first := enter(t, g, "small", 20)
		large := enter(t, g, "large", 90).is(t, "waiting")
		small := enter(t, g, "small", 20).is(t, "waiting")
		reserve(t, g, "small", 20).is(t, "memory")
		reserve(t, g, "small", 10).is(t, "in")
		enter(t, g, "other", 0).is(t, "in")
		first.leave()
		small.is(t, "waiting")
		large.is(t, "in").leave()
		small.is(t, "in")
	})
}

func TestStandingMemoryBlocksNobodyElse(t *testing.T) {
	withGate(t, Config{MaxConcurrent: 5, MaxMemory: 100, MaxQueue: 9}, func(t *testing.T, g *Gate) {
		session := reserve(t, g, "a", 50)
		large := enter(t, g, "a", 60).is(t, "waiting")
		enter(t, g, "a", 20).is(t, "in")
		enter(t, g, "b", 20).is(t, "in")
		session.leave()
		large.is(t, "in")
	})
}

func TestOnlyAdmittedRunsCostTokens(t *testing.T) {
	config := Config{MaxConcurrent: 1, MaxMemory: 10, MaxQueue: 1, MaxWait: time.Second, Rate: 0.001, Burst: 2}
	withGate(t, config, func(t *testing.T, g *Gate) {
		holder := enter(t, g, "holder", 10)
		for range 3 {
			w := enter(t, g, "a", 1).is(t, "waiting")
			enter(t, g, "a", 1).is(t, "queue")
			reserve(t, g, "a", 1).is(t, "memory")
			time.Sleep(time.Second)
			w.is(t, "wait")
			w = enter(t, g, "a", 1)
			w.cancel()
			w.is(t, "canceled")
		}
		holder.leave()
		enter(t, g, "a", 1).is(t, "in").leave()
		reserve(t, g, "a", 1).is(t, "in").leave()
		reserve(t, g, "a", 1).is(t, "rate")
		busy, _ := errors.AsType[*Busy](enter(t, g, "a", 1).is(t, "rate").err)
		time.Sleep(busy.RetryAfter - time.Second)
		enter(t, g, "a", 1).is(t, "rate")
		time.Sleep(time.Second)
		enter(t, g, "a", 1).is(t, "in")
	})
}

func TestBucketTableIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b buckets
		b.init(0.01, 1)
		b.take("throttled")
		b.take("throttled")
		time.Sleep(time.Second)
		for i := range 2 * maxBuckets {
			if b.take(fmt.Sprint(i)) != 0 {
				t.Fatalf("new caller %d was refused", i)
			}
		}
		admitted := 0
		for i := range 2 * maxBuckets {
			for b.take(fmt.Sprint("greedy", i)) == 0 {
				admitted++
			}
		}
		if b.take("throttled") == 0 || len(b.table) != maxBuckets || admitted > maxBuckets+sharedBuckets {
			t.Fatalf("%d buckets, %d admitted", len(b.table), admitted)
		}
		time.Sleep(time.Hour)
		for range maxBuckets {
			b.take("last")
		}
		if len(b.table) != 1 {
			t.Fatalf("%d buckets are left", len(b.table))
		}
	})
}

func TestParkAndResume(t *testing.T) {
	config := Config{MaxConcurrent: 1, MaxPerCaller: 1, MaxMemory: 100, MaxQueue: 9, MaxApprovals: 1}
	withGate(t, config, func(t *testing.T, g *Gate) {
		a, second, third := enter(t, g, "a", 60), enter(t, g, "a", 10), enter(t, g, "b", 10)
		one, two := a.park(t, "in"), a.park(t, "in")
		second.is(t, "in").park(t, "approvals")
		wantGauges(t, g, Gauges{Running: 1, Queued: 1, Parked: 1, Reserved: 70})
		one().is(t, "in")
		one().is(t, "in")
		back := two().is(t, "waiting")
		three := a.park(t, "in")
		back.is(t, "in")
		back = three().is(t, "waiting")
		second.leave()
		back.is(t, "in")
		third.is(t, "waiting")

		back = a.park(t, "in")().is(t, "waiting")
		back.cancel()
		back.is(t, "canceled")
		back = a.park(t, "in")().is(t, "waiting")
		a.leave()
		back.is(t, "canceled")
		a.park(t, "canceled")
		wantGauges(t, g, Gauges{Running: 1, Reserved: 10})
	})
}

func TestParkedShares(t *testing.T) {
	withGate(t, Config{MaxConcurrent: 9, MaxMemory: 100, MaxApprovals: 4}, func(t *testing.T, g *Gate) {
		for _, want := range []string{"in", "in", "in", "approvals"} {
			enter(t, g, "a", 0).park(t, want)
		}
		enter(t, g, "b", 0).park(t, "in")
		enter(t, g, "c", 0).park(t, "approvals")
	})
	withGate(t, Config{MaxConcurrent: 9, MaxMemory: 100, MaxApprovals: 9}, func(t *testing.T, g *Gate) {
		enter(t, g, "a", 25).park(t, "in")
		enter(t, g, "a", 25).park(t, "approvals")
		enter(t, g, "b", 25).park(t, "in")
		enter(t, g, "c", 1).park(t, "approvals")
	})
}

func BenchmarkEnter(b *testing.B) {
	for name, config := range map[string]Config{
		"plain": {}, "pressure": {MemoryPressure: 99}, "rate": {Rate: 1e6, Burst: 1e9},
	} {
		b.Run(name, func(b *testing.B) {
			config.MaxConcurrent, config.MaxMemory = 5, 100
			g := New(config)
			for b.Loop() {
				ticket, err := g.Enter(b.Context(), "caller", 1)
				if err != nil {
					b.Fatal(err)
				}
				ticket.Leave()
			}
		})
	}
}
