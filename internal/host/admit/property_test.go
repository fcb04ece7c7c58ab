package admit

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestInvariants(t *testing.T) {
	for seed := range uint64(100) {
		r := rand.New(rand.NewPCG(seed, 0))
		config := Config{
			MaxConcurrent: 1 + r.IntN(5), MaxPerCaller: r.IntN(3), MaxMemory: 100, MaxQueue: r.IntN(8),
			MaxWait: time.Second, MaxApprovals: r.IntN(5), Rate: float64(r.IntN(2) * 5), Burst: 3,
			MaxSessions: 1 + r.IntN(8),
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			withGate(t, config, func(t *testing.T, g *Gate) { exercise(t, g, r) })
		})
	}
}

func exercise(t *testing.T, g *Gate, r *rand.Rand) {
	f := fake(g)
	var live []*attempt
	var sessions []*Holding
	runs := map[*Holding]*attempt{} // the latest of each
	var resumes []func(context.Context) (*Ticket, error)
	for range 200 {
		id, memory := fmt.Sprint(r.IntN(4)), int64(r.IntN(7)*10)
		switch op := r.IntN(17); {
		case op == 4 || op == 12:
			if s, err := tryOpen(t, g, id, memory); err == nil && (r.IntN(4) > 0 || s.Fill() == nil) {
				sessions = append(sessions, s.Holding)
			}
		case op > 12 && len(sessions) > 0:
			if h := sessions[r.IntN(len(sessions))]; r.IntN(10) == 0 {
				h.Close()
			} else if !slices.Contains(live, runs[h]) {
				runs[h] = begin(t, h.Enter)
				live = append(live, runs[h])
			}
		case op < 4 || len(live) == 0:
			live = append(live, enter(t, g, id, memory))
		case op == 5:
			f.set(int64(r.IntN(90)))
		case op == 6 && len(resumes) > 0:
			i := r.IntN(len(resumes))
			if a := begin(t, resumes[i]); r.IntN(4) == 0 {
				a.cancel()
			}
			resumes = slices.Delete(resumes, i, i+1)
		default:
			i := r.IntN(len(live))
			if a := live[i]; a.status() != "in" {
				a.cancel()
			} else if op > 8 {
				if h := a.ticket.holding; h != nil {
					h.Settle(memory)
				}
				a.leave()
				live = slices.Delete(live, i, i+1)
			} else if resume, err := a.ticket.Park(); err == nil {
				resumes = append(resumes, func(ctx context.Context) (*Ticket, error) { return nil, resume(ctx) })
			}
		}
		live = slices.DeleteFunc(live, func(a *attempt) bool { s := a.status(); return s != "in" && s != "waiting" })
		checkInvariants(t, g, live, sessions)
	}
	for _, h := range sessions {
		h.Close()
	}
	for _, a := range live {
		if a.cancel(); a.status() == "in" {
			a.leave()
		}
	}
	time.Sleep(2 * pollInterval) // on synctest's clock, for the timer to lapse
	synctest.Wait()
	wantGauges(t, g, Gauges{})
	if len(g.callers)+g.turns.Len()+g.resuming.Len() != 0 || g.holdings != 0 || g.standing|g.promised|g.parkedMemory|g.parkedAlone|g.parkedHeld != 0 || g.pressure.armed {
		t.Fatal("an idle gate holds state")
	}
}

func checkInvariants(t *testing.T, g *Gate, live []*attempt, sessions []*Holding) {
	t.Helper()
	var tickets []*Ticket
	var want Gauges
	for _, a := range live {
		if a.status() == "in" {
			tickets = append(tickets, a.ticket)
		} else {
			want.Queued++
		}
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	perCaller := map[string]int{}
	var parkedMemory, largestParked int64
	holds, open := map[*caller]int64{}, 0
	for _, h := range sessions {
		if h.place != nil {
			open++
			want.Reserved += h.held
			holds[h.caller] += h.held
		}
		if h.ticket != nil && h.held+h.ticket.memory != h.limit {
			t.Fatal("a session's run has not reserved its limit")
		}
		if h.waiter != nil && g.load.Running+g.load.Parked == 0 && !g.pressure.high {
			t.Fatal("a session waits for memory that no run will free")
		}
	}
	for _, ticket := range tickets {
		if ticket.state == left { // with its Holding
			continue
		}
		want.Reserved += ticket.memory
		holds[ticket.caller] += ticket.memory
		switch ticket.state {
		case running:
			want.Running++
			perCaller[ticket.caller.id]++
		case parked:
			want.Parked++
			if ticket.holding == nil {
				parkedMemory += ticket.memory
				largestParked = max(largestParked, ticket.memory)
			}
			if ticket.place != nil && g.hasSlot(ticket.caller) {
				t.Fatal("a run waits to resume although there is a slot")
			}
		}
	}
	c := g.config
	if g.load != want || want.Running > c.MaxConcurrent || want.Queued > c.MaxQueue || want.Parked > c.MaxApprovals ||
		open != g.holdings || open > c.MaxSessions || want.Reserved > c.MaxMemory || parkedMemory > max(c.MaxMemory/2, largestParked) {
		t.Fatalf("load %+v, counted %+v, %d parked bytes, limits %+v", g.load, want, parkedMemory, c)
	}
	for id, n := range perCaller {
		if c.MaxPerCaller > 0 && n > c.MaxPerCaller {
			t.Fatalf("caller %s has %d slots", id, n)
		}
	}
	for _, caller := range g.callers {
		if caller.memory != holds[caller] {
			t.Fatalf("caller %s counts for %d bytes, and holds %d", caller.id, caller.memory, holds[caller])
		}
		for e := caller.waiters.Front(); e != nil; e = e.Next() {
			if want.Running == 0 && !g.pressure.high && g.fits(e.Value.(*waiter).ticket.memory) {
				t.Fatal("a run that fits waits although nothing runs")
			}
		}
	}
}
