package share

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, where a sleep stands for work.

func open(ctx context.Context, percent int, cores chan struct{}) (context.Context, *Account) {
	ctx, a := Open(ctx, percent)
	a.cores = cores
	return ctx, a
}

// toil does n slices of a millisecond, and calls each during every one.
func toil(n int, each func()) func(*Shift) {
	return func(s *Shift) {
		for i := 0; i < n && s.Spend(Slice); i++ {
			each()
		}
	}
}

func millisecond() { time.Sleep(time.Millisecond) }

func TestPacing(t *testing.T) {
	for name, do := range map[string]func(context.Context){
		"one long": func(ctx context.Context) { _ = Do(ctx, toil(300, millisecond)) },
		"many short": func(ctx context.Context) {
			for range 300 {
				_ = Do(ctx, func(*Shift) { millisecond() })
			}
		},
	} {
		for percent, want := range map[int]time.Duration{100: 300 * time.Millisecond, 25: 900 * time.Millisecond} {
			synctest.Test(t, func(t *testing.T) {
				ctx, a := open(t.Context(), percent, make(chan struct{}, 1))
				began := time.Now()
				do(ctx)
				if took := time.Since(began); (took-want).Abs() > want/50 || a.Used() != 300*time.Millisecond {
					t.Errorf("%s at %d%%: took %v and used %v; want %v and 300ms", name, percent, took, a.Used(), want)
				}
			})
		}
	}
}

func TestOneSliceForEachRunAndEachCore(t *testing.T) {
	for _, c := range []struct{ runs, cores, want int }{{1, 8, 1}, {4, 2, 2}} {
		synctest.Test(t, func(t *testing.T) {
			var now atomic.Int32
			var group sync.WaitGroup
			cores := make(chan struct{}, c.cores)
			for range c.runs {
				ctx, _ := open(t.Context(), 100, cores)
				for range 4 {
					group.Go(func() {
						_ = Do(ctx, toil(3, func() {
							if n := int(now.Add(1)); n > c.want {
								t.Errorf("%+v: %d slices at once", c, n)
							}
							millisecond()
							now.Add(-1)
						}))
					})
				}
			}
			group.Wait()
		})
	}
}

func TestBlockedWorkHoldsUpNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cores := make(chan struct{}, 1)
		stuck, _ := open(t.Context(), 100, cores)
		other, _ := open(t.Context(), 100, cores)
		var group sync.WaitGroup
		group.Go(func() { _ = Do(stuck, toil(1, func() { time.Sleep(time.Hour) })) })
		synctest.Wait()
		began := time.Now()
		if _ = Do(other, func(s *Shift) { s.Spend(Slice - 1) }); time.Since(began) != 0 {
			t.Errorf("light work waited %v", time.Since(began))
		}
		if _ = Do(other, toil(1, func() {})); time.Since(began) > time.Second {
			t.Errorf("heavy work waited %v", time.Since(began))
		}
		group.Wait()
	})
}

func TestWorkStops(t *testing.T) {
	for _, percent := range []int{1, 100} {
		synctest.Test(t, func(t *testing.T) {
			const after = 150 * time.Millisecond
			ctx, _ := open(t.Context(), percent, make(chan struct{}, 1))
			began := time.Now()
			if err := DoAtOnce(ctx, began.Add(after), toil(1000, millisecond)); !errors.Is(err, ErrLate) || time.Since(began) != after {
				t.Errorf("%v after %v", err, time.Since(began))
			}
			ctx, cancel := context.WithTimeout(ctx, after)
			defer cancel()
			if err := Do(ctx, toil(1000, millisecond)); !errors.Is(err, context.DeadlineExceeded) || time.Since(began) > 2*after+time.Millisecond {
				t.Errorf("%v after %v", err, time.Since(began))
			}
		})
	}
}

func TestLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, a := open(t.Context(), 100, make(chan struct{}, 1))
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		a.Limit(10*time.Millisecond, cancel)
		if err := Do(ctx, toil(1000, millisecond)); err == nil || a.Used() != 11*time.Millisecond {
			t.Errorf("%v after %v", err, a.Used())
		}
	})
}

func TestReadingAndSearchingStop(t *testing.T) {
	text, re := strings.Repeat("a", 1<<20)+"b", regexp.MustCompile("b")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for ctx, goesOn := range map[context.Context]bool{t.Context(): true, ended: false} {
		if data, err := ReadAll(ctx, strings.NewReader(text), 0); (err == nil) != goesOn || (string(data) == text) != goesOn {
			t.Errorf("read %d bytes, %v", len(data), err)
		}
		if data, err := ReadAll(ctx, iotest.OneByteReader(strings.NewReader("abc")), 0); (err == nil) != goesOn {
			t.Errorf("read %q in small pieces, %v", data, err)
		}
		var found []int
		if err := Do(ctx, func(s *Shift) { found = s.Find(re, text) }); (err == nil) != goesOn || (found != nil) != goesOn {
			t.Errorf("found %v, %v", found, err)
		}
	}
}

func TestBlockingCountsOverlappingWorkOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, a := Open(t.Context(), 50)
		spent := false
		a.Limit(3*time.Second, func() { spent = true })
		block := func() { _ = Blocking(ctx, func() error { time.Sleep(2 * time.Second); return nil }) }
		var group sync.WaitGroup
		for range 3 {
			group.Go(block)
		}
		group.Wait()
		time.Sleep(time.Minute)
		if _ = Blocking(ctx, func() error { return nil }); spent || a.Used() != 0 {
			t.Fatalf("after 2 s of work: spent is %v, and %v is used", spent, a.Used())
		}
		if block(); !spent {
			t.Error("4 s of work were allowed")
		}
	})
}
