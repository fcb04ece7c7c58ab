package admit

import (
	"container/heap"
	"hash/maphash"
	"math"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxBuckets    = 1 << 14 // callers with a bucket of their own
	sharedBuckets = 1 << 10 // for the rest, when all of those are throttled
	maxRefill     = 100 * 365 * 24 * time.Hour
)

// buckets is the table of token buckets, guarded by Gate.mu.
//
// A full bucket is the same as none, so it is dropped. When the table is full, a
// newcomer replaces the bucket that is nearest to full among those that have
// refused nobody. A bucket that has refused stays until it has refilled, so a
// throttled caller cannot flush it out with other ids. If only such buckets are
// left, newcomers share a fixed set.
type buckets struct {
	rate      rate.Limit
	burst     int
	seed      maphash.Seed
	table     map[uint64]*bucket // by a keyed hash, so that a long id costs no more
	calm      byRefill
	throttled byRefill
	shared    map[uint64]*rate.Limiter
}

type bucket struct {
	key     uint64
	limiter *rate.Limiter
	full    time.Time // when it will have refilled
	heap    *byRefill // calm or throttled
	index   int
}

func (b *buckets) init(perSecond float64, burst int) {
	if perSecond > 0 {
		b.rate, b.burst, b.seed = rate.Limit(perSecond), max(burst, 1), maphash.MakeSeed()
		b.table, b.shared = map[uint64]*bucket{}, map[uint64]*rate.Limiter{}
	}
}

// take spends one of id's tokens and returns 0, or returns the time until there is one.
func (b *buckets) take(id string) time.Duration {
	if b.rate == 0 {
		return 0
	}
	now, key := time.Now(), maphash.String(b.seed, id)
	b.sweep(now)
	own := b.find(key)
	var limiter *rate.Limiter
	if own != nil {
		limiter = own.limiter
	} else if limiter = b.shared[key%sharedBuckets]; limiter == nil {
		limiter = rate.NewLimiter(b.rate, b.burst)
		b.shared[key%sharedBuckets] = limiter
	}
	if limiter.AllowN(now, 1) {
		if own != nil {
			b.reorder(own, now)
		}
		return 0
	}
	if own != nil && own.heap != &b.throttled {
		heap.Remove(own.heap, own.index)
		heap.Push(&b.throttled, own)
	}
	return (b.timeFor(1-limiter.TokensAt(now)) + time.Millisecond).Truncate(time.Millisecond)
}

// refund returns the token of a run that did not start.
func (b *buckets) refund(id string) {
	if b.rate == 0 {
		return
	}
	// Reservation.Cancel restores nothing once its time has passed, whereas
	// taking minus one token does. The limiter caps the sum at its burst.
	now, key := time.Now(), maphash.String(b.seed, id)
	if own := b.table[key]; own != nil {
		own.limiter.AllowN(now, -1)
		b.reorder(own, now)
	} else if limiter := b.shared[key%sharedBuckets]; limiter != nil {
		limiter.AllowN(now, -1)
	}
}

// find returns key's bucket, adding it if need be, or nil if there is no room.
func (b *buckets) find(key uint64) *bucket {
	if own := b.table[key]; own != nil {
		return own
	}
	if len(b.table) >= maxBuckets {
		if len(b.calm) == 0 {
			return nil
		}
		b.dropFirst(&b.calm)
	}
	own := &bucket{key: key, limiter: rate.NewLimiter(b.rate, b.burst)}
	b.table[key] = own
	heap.Push(&b.calm, own)
	return own
}

// sweep drops a few refilled buckets: more than a call can add, and never so
// many that one call is slow.
func (b *buckets) sweep(now time.Time) {
	for _, h := range [...]*byRefill{&b.calm, &b.throttled} {
		for n := 0; n < 8 && len(*h) > 0 && !(*h)[0].full.After(now); n++ {
			b.dropFirst(h)
		}
	}
}

func (b *buckets) dropFirst(h *byRefill) {
	delete(b.table, heap.Pop(h).(*bucket).key)
}

func (b *buckets) reorder(own *bucket, now time.Time) {
	own.full = now.Add(b.timeFor(float64(b.burst) - own.limiter.TokensAt(now)))
	heap.Fix(own.heap, own.index)
}

// timeFor returns how long a bucket takes to gain so many tokens.
func (b *buckets) timeFor(tokens float64) time.Duration {
	nanoseconds := math.Ceil(tokens / float64(b.rate) * float64(time.Second))
	return time.Duration(min(max(nanoseconds, 0), float64(maxRefill)))
}

// byRefill is a heap with the bucket that will be full soonest on top.
type byRefill []*bucket

func (h *byRefill) Len() int           { return len(*h) }
func (h *byRefill) Less(i, j int) bool { return (*h)[i].full.Before((*h)[j].full) }

func (h *byRefill) Swap(i, j int) {
	s := *h
	s[i], s[j] = s[j], s[i]
	s[i].index, s[j].index = i, j
}

func (h *byRefill) Push(x any) {
	b := x.(*bucket)
	b.heap, b.index = h, len(*h)
	*h = append(*h, b)
}

func (h *byRefill) Pop() any {
	last := len(*h) - 1
	b := (*h)[last]
	(*h)[last] = nil
	*h = (*h)[:last]
	return b
}
