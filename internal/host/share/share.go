// Package share shares out the work that the host does for runs. The work is done in
// slices. Between two of them a run is stopped if its context has ended, is paced if it
// is over its share, and queues for one of the cores that all runs use together.
package share

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
)

const (
	// Slice is the units of work between two checks. A unit is about the work of
	// scanning one byte, so a slice takes a millisecond at most.
	Slice = 32 << 10
	// burst is the work that a run may cause at full speed, at first or after a rest.
	burst = 100 * time.Millisecond
	// rest is the credit that a run which is over its share saves up.
	rest = 2 * time.Millisecond
	// lease is how long a step that cannot be sliced, or that blocks in the user's
	// code, keeps a core from other runs.
	lease = 50 * time.Millisecond
)

// ErrLate is why DoAtOnce stopped at its deadline.
var ErrLate = errors.New("the run's time is over")

// cores has a value for each slice in progress. It leaves one of Go's processors free:
// when all are busy, a goroutine that wakes waits 10 ms for one to be preempted.
var cores = make(chan struct{}, max(1, runtime.GOMAXPROCS(0)-1))

// An Account is one run's share. It is safe for concurrent use.
type Account struct {
	percent int
	cores   chan struct{}
	turn    chan struct{} // full during Do

	mu      sync.Mutex
	used    time.Duration
	credit  time.Duration
	settled time.Time // when credit was last brought up to date
	limit   time.Duration
	spent   func()

	blocking int           // calls of Blocking in progress
	blocked  time.Duration // the time in which there was one, up to counted
	counted  time.Time
}

type accountKey struct{}

// Open returns an Account that may sustain percent of one core, and a context that has it.
func Open(ctx context.Context, percent int) (context.Context, *Account) {
	a := &Account{percent: percent, cores: cores, turn: make(chan struct{}, 1), credit: burst}
	return context.WithValue(ctx, accountKey{}, a), a
}

// Limit has spent called whenever work ends beyond a total of limit. It must not block.
func (a *Account) Limit(limit time.Duration, spent func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.limit, a.spent = limit, spent
}

// Used returns the time that the work has taken, without its waits.
func (a *Account) Used() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.used
}

// charge adds work that has just ended, and returns how long the run must now rest.
func (a *Account) charge(took time.Duration, now time.Time) time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.used += took; a.spent != nil && a.used > a.limit {
		a.spent()
	}
	if a.percent <= 0 || a.percent >= 100 {
		return 0
	}
	if a.used-took >= burst { // the refill starts once the burst is used
		a.credit += now.Sub(a.settled) / 100 * time.Duration(a.percent)
	}
	if a.credit, a.settled = min(burst, a.credit-took), now; a.credit >= 0 {
		return 0
	}
	return (rest - a.credit) * 100 / time.Duration(a.percent)
}

// Blocking calls work that may block in a file system, so that its time is not known to be
// the host's. It is neither paced nor part of Used, but the time in which any such work is
// in progress is held to the Limit too. That time cannot run ahead of the clock.
func Blocking(ctx context.Context, work func() error) error {
	if a, ok := ctx.Value(accountKey{}).(*Account); ok {
		a.block(1)
		defer a.block(-1)
	}
	return work()
}

func (a *Account) block(change int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	if a.blocking > 0 {
		a.blocked += now.Sub(a.counted)
	}
	a.blocking, a.counted = a.blocking+change, now
	if a.spent != nil && a.blocked > a.limit {
		a.spent()
	}
}

// A Shift is one piece of work in progress. A nil Shift is never stopped.
type Shift struct {
	ctx      context.Context
	deadline time.Time // zero if only ctx ends it
	account  *Account  // nil outside a run
	left     int       // units until the next check
	began    time.Time
	lease    *time.Timer // nil unless it has taken a core
	err      error
}

// Do calls work, which must not call Do, once the other work of ctx's run is over and
// the run is within its share. The error is why work was told to stop, if it was. Work
// of less than a Slice is always done, even if ctx has ended, and needs no core.
func Do(ctx context.Context, work func(*Shift)) error {
	s := newShift(ctx, time.Time{})
	if a := s.account; a != nil && s.take(a.turn) {
		defer func() { <-a.turn }()
		s.sleep(a.charge(0, time.Now()))
	}
	return s.run(work)
}

// DoAtOnce is Do for what comes before and after the script: it starts without
// waiting, and stops at deadline too, unless that is zero.
func DoAtOnce(ctx context.Context, deadline time.Time, work func(*Shift)) error {
	return newShift(ctx, deadline).run(work)
}

func newShift(ctx context.Context, deadline time.Time) *Shift {
	a, _ := ctx.Value(accountKey{}).(*Account)
	return &Shift{ctx: ctx, deadline: deadline, account: a, left: Slice}
}

func (s *Shift) run(work func(*Shift)) error {
	s.began = time.Now()
	defer s.endSlice()
	work(s)
	return s.err
}

// Spend announces units of work, and reports whether to do them. Once it has said no,
// it always does.
func (s *Shift) Spend(units int) bool {
	if s == nil {
		return true
	}
	s.left -= units
	return s.left > 0 || s.nextSlice()
}

// Err returns why Spend has said no, or nil.
func (s *Shift) Err() error {
	if s == nil {
		return nil
	}
	return s.err
}

func (s *Shift) nextSlice() bool {
	if s.err != nil {
		return false
	}
	if a := s.account; a != nil {
		s.sleep(s.endSlice())
		if s.ended() == nil && s.take(a.cores) {
			s.lease = time.AfterFunc(lease, func() { <-a.cores })
		}
		s.began = time.Now()
	}
	if s.err = s.ended(); s.err == nil {
		s.left = Slice
	}
	return s.err == nil
}

// endSlice returns how long the run must rest.
func (s *Shift) endSlice() time.Duration {
	if s.account == nil {
		return 0
	}
	if s.lease != nil && s.lease.Stop() {
		<-s.account.cores
	}
	s.lease = nil
	now := time.Now()
	return s.account.charge(now.Sub(s.began), now)
}

func (s *Shift) ended() error {
	if !s.deadline.IsZero() && s.ctx.Err() == nil && !time.Now().Before(s.deadline) {
		return ErrLate
	}
	return s.ctx.Err()
}

// late makes a timer only for work that has to wait: setting one wakes a thread.
func (s *Shift) late() <-chan time.Time {
	if s.deadline.IsZero() {
		return nil
	}
	return time.After(time.Until(s.deadline))
}

func (s *Shift) take(places chan struct{}) bool {
	select {
	case places <- struct{}{}:
		return true
	default:
	}
	select {
	case places <- struct{}{}:
		return true
	case <-s.ctx.Done():
	case <-s.late():
	}
	return false
}

func (s *Shift) sleep(d time.Duration) {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-s.ctx.Done():
		case <-s.late():
		}
	}
}
