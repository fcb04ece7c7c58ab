package admit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
)

// A session is a Holding, and the bound for which it was evicted.
type session struct {
	*Holding
	evictedFor string
}

func tryOpen(t *testing.T, g *Gate, id string, limit int64) (s *session, err error) {
	s = new(session)
	s.Holding, err = g.Open(t.Context(), id, limit, func(bound string) { s.evictedFor += bound })
	return s, err
}

// opened returns sessions, each of which has had a run that left it with one of held.
func opened(t *testing.T, g *Gate, id string, limit int64, held ...int64) (all []*session) {
	t.Helper()
	for _, memory := range held {
		s, err := tryOpen(t, g, id, limit)
		if err != nil {
			t.Fatal(err)
		}
		a := s.run(t).is(t, "in")
		s.Settle(memory)
		a.leave()
		all = append(all, s)
	}
	return all
}

func (s *session) run(t *testing.T) *attempt { return begin(t, s.Enter) }

// wantEvicted takes a letter for each session: x if it was evicted, and - if not.
func wantEvicted(t *testing.T, all []*session, want string) {
	t.Helper()
	got := ""
	for _, s := range all {
		got += map[bool]string{true: "-", false: "x"}[s.evictedFor == ""]
	}
	if got != want {
		t.Fatalf("evicted %s, want %s", got, want)
	}
}

func wantLimit(t *testing.T, err error, reason, limit string) {
	t.Helper()
	if busy, ok := errors.AsType[*Busy](err); !ok || busy.Reason != reason || busy.Limit != limit || !strings.Contains(busy.Error(), "Admission."+limit) {
		t.Fatalf("got %#v, want %s at %s", err, reason, limit)
	}
}

var hundred = Config{MaxConcurrent: 9, MaxMemory: 100, MaxQueue: 9, MaxWait: time.Second, MaxApprovals: 9, MaxBehind: 1}

func TestHoldingCountsForWhatItHolds(t *testing.T) {
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		all := opened(t, g, "a", 50, -1, 3, 999)
		wantGauges(t, g, Gauges{Reserved: 53})
		all[0].Close()
		all[0].run(t).is(t, ErrGone.Error())
		a := all[1].run(t).is(t, "in")
		wantGauges(t, g, Gauges{Running: 1, Reserved: 100})
		a.leave()
		wantGauges(t, g, Gauges{Reserved: 53})
	})
}

func TestEvictionTakesTheLeastFromWhoHoldsMost(t *testing.T) {
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		b, a := opened(t, g, "b", 20, 20, 10), opened(t, g, "a", 20, 20, 1, 19, 10)
		a[0].run(t).is(t, "in").leave()
		a = append(a, opened(t, g, "a", 20, 20)...)
		enter(t, g, "c", 15).is(t, "in")
		wantEvicted(t, a, "--x--")
		wantEvicted(t, b, "--")
		a[2].run(t).is(t, ErrGone.Error())
	})
}

func TestEvictionWaitsForRunningRuns(t *testing.T) {
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		a := opened(t, g, "a", 20, 20, 20, 20, 20)
		first := enter(t, g, "b", 20).is(t, "in")
		second := enter(t, g, "c", 20).is(t, "waiting")
		first.leave()
		second.is(t, "in")
		third := enter(t, g, "d", 40).is(t, "waiting")
		wantEvicted(t, a, "----")
		second.leave()
		third.is(t, "in")
		wantEvicted(t, a, "x---")
	})
}

func TestEvictionSparesThoseWhoHoldLess(t *testing.T) {
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		all := append(opened(t, g, "a", 10, 10, 10, 10, 10, 10, 10), opened(t, g, "b", 40, 40)...)
		enter(t, g, "b", 30).is(t, "waiting")
		enter(t, g, "c", 45).is(t, "waiting") // a would be down to 40 before that much was free
		wantEvicted(t, all, "-------")
	})
}

func TestEvictionSparesALoneCaller(t *testing.T) {
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		fresh, _ := tryOpen(t, g, "a", 25)
		all := opened(t, g, "a", 25, 25, 25, 25, 24)
		_, err := tryOpen(t, g, "a", 25)
		wantLimit(t, err, "memory", "MaxMemory")
		fresh.run(t).is(t, "memory")
		enter(t, g, "a", 25).is(t, "waiting")
		for _, s := range all {
			s.run(t).is(t, "in").park(t, "in")
		}
		wantEvicted(t, all, "----")
	})
}

func TestEvictionEndsAWaitForEachOther(t *testing.T) {
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		all := opened(t, g, "a", 50, 25, 25, 30)
		last := all[2].run(t).is(t, "in")
		all[2].Settle(50)
		g.config.MaxConcurrent = 1
		one, two := all[0].run(t).is(t, "waiting"), all[1].run(t).is(t, "waiting")
		last.leave()
		three := all[2].run(t)
		one.is(t, "in").leave()
		two.is(t, "in")
		three.is(t, ErrGone.Error())
		wantEvicted(t, all, "--x")
	})
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		a, b := opened(t, g, "a", 50, 25), opened(t, g, "b", 50, 25)
		opened(t, g, "c", 50, 45)
		a[0].run(t).is(t, "memory")
		b[0].run(t).is(t, "memory")
	})
}

func TestEvictionReachesQueuedAndParkedRuns(t *testing.T) {
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		all := opened(t, g, "a", 50, 50, 50)
		g.config.MaxPerCaller = 1
		all[0].run(t).is(t, "in")
		queued := all[1].run(t).is(t, "waiting")
		enter(t, g, "b", 50).is(t, "in")
		queued.is(t, ErrGone.Error())
		wantEvicted(t, all, "-x")
	})
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		all := opened(t, g, "a", 25, 1, 1, 1, 1)
		for _, s := range all {
			s.run(t).is(t, "in").park(t, "in")
		}
		enter(t, g, "b", 50).is(t, "in").park(t, "in")
		wantEvicted(t, all, "xx--")
	})
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		all := opened(t, g, "a", 25, 1, 1)
		for _, s := range all {
			s.run(t).is(t, "in").park(t, "in")
		}
		for i := range 5 {
			opened(t, g, fmt.Sprint(i), 10, 10)
		}
		enter(t, g, "b", 25).is(t, "waiting")
		wantEvicted(t, all, "--")
	})
}

func TestEvictionOfOwnWaitsForApprovals(t *testing.T) {
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		all := opened(t, g, "a", 40, 30, 30)
		plain := enter(t, g, "a", 40).is(t, "in")
		plain.park(t, "in")
		next := all[0].run(t).is(t, "waiting")
		plain.leave()
		next.is(t, "in")
		wantEvicted(t, all, "--")
	})
}

func TestHoldingsAreBounded(t *testing.T) {
	config := hundred
	config.MaxSessions = 3
	withGate(t, config, func(t *testing.T, g *Gate) {
		b, a := opened(t, g, "b", 1, 0), opened(t, g, "a", 1, 0, 0)
		_, err := tryOpen(t, g, "a", 1)
		wantLimit(t, err, "sessions", "MaxSessions")
		opened(t, g, "c", 1, 0)
		wantEvicted(t, append(a, b...), "x--")

		done, _ := b[0].AwaitTurn()
		_, err = b[0].AwaitTurn()
		wantLimit(t, err, "queue", "MaxQueue")
		wantGauges(t, g, Gauges{Behind: 1})
		done()
	})
}

func TestPressureThinsIdleHoldings(t *testing.T) {
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		f := fake(g)
		all := append(opened(t, g, "b", 40, 0), opened(t, g, "a", 40, 0, 0, 0)...)
		f.set(90)
		enter(t, g, "c", 1).is(t, "pressure")
		time.Sleep(time.Minute)
		g.Gauges() // orders the evictions before what follows
		wantEvicted(t, all, "-xx-")
	})
}

func TestRefusalNamesTheBound(t *testing.T) {
	config := Config{MaxConcurrent: 2, MaxPerCaller: 1, MaxMemory: 100, MaxQueue: 1, MaxWait: time.Second, MaxApprovals: 4}
	withGate(t, config, func(t *testing.T, g *Gate) {
		f := fake(g)
		wait := func(id string, memory int64) error {
			_, err := g.Enter(context.Background(), id, memory)
			return err
		}
		enter(t, g, "a", 60)
		wantLimit(t, wait("a", 1), "wait", "MaxPerCaller")
		wantLimit(t, wait("b", 50), "wait", "MaxMemory")
		enter(t, g, "b", 1)
		wantLimit(t, wait("c", 1), "wait", "MaxConcurrent")
		queued := enter(t, g, "c", 1)
		wantLimit(t, wait("c", 1), "queue", "MaxQueue")
		f.set(90)
		<-queued.done
		wantLimit(t, queued.err, "wait", "MemoryPressure")
	})
	withGate(t, hundred, func(t *testing.T, g *Gate) {
		enter(t, g, "a", 30).park(t, "in")
		_, err := enter(t, g, "a", 30).ticket.Park()
		wantLimit(t, err, "approvals", "MaxMemory")
	})
}
