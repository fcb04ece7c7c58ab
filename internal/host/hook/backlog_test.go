package hook

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestABacklogIsBoundedAndKeepsOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Backlog[int]
		var got []int
		stuck, began := make(chan struct{}), time.Now()
		for i := range maxBehind + 5 {
			b.Do(0, func() error { <-stuck; got = append(got, i); return nil })
		}
		other := false
		b.Do(1, func() error { other = true; return nil })
		if waited := time.Since(began); waited != Patience || b.Undone() != maxBehind+5 || !other {
			t.Errorf("waited %v, with %d undone; another receiver was served: %t", waited, b.Undone(), other)
		}
		close(stuck)
		synctest.Wait()
		if len(got) != maxBehind || !slices.IsSorted(got) || b.Undone() != 5 {
			t.Errorf("%d calls were made, and %d not; in order: %t", len(got), b.Undone(), slices.IsSorted(got))
		}
		b.Do(0, func() error { got = nil; return nil })
		if got != nil {
			t.Error("a receiver that has caught up is not called at once")
		}
	})
}

func TestManyReceiversShareABound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var b Backlog[int]
		stuck := make(chan struct{})
		for i := range maxAllBehind + 5 {
			b.Do(1+i/100, func() error { <-stuck; return nil })
		}
		b.Do(b.Main, func() error { return nil })
		close(stuck)
		if synctest.Wait(); b.Undone() != 5 {
			t.Errorf("%d calls were dropped, want 5", b.Undone())
		}
	})
}
