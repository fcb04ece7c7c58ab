//go:build linux

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"runtime/metrics"
	"strings"
	"sync"
	"time"

	"github.com/sandbox/sandbox"
)

// Beside the numbered runs there are two more callers. One floods the host with what
// costs it most. The other is quiet, and notes how long its runs take.

const (
	floodEvery, floodRuns, floodSessions = 1000, 12, 40
	quietEvery                           = 25
	secrets                              = 1000
	largeReply                           = 1 * mib
)

func secret(i int) string { return fmt.Sprintf("s3cr3t-%04d-%x", i, i*2654435761) }

func allSecrets() (list []string) {
	for i := range secrets {
		list = append(list, secret(i))
	}
	return list
}

// rowsTool replies with rows that each hold an address and a secret.
var rowsTool = sandbox.Tool{Name: "rows", Call: func(_ context.Context, argument json.RawMessage) (json.RawMessage, error) {
	var size int
	err := json.Unmarshal(argument, &size)
	reply := []byte(`"`)
	for i := 0; len(reply) < size; i++ {
		reply = fmt.Appendf(reply, `%d,user%d@example.com,%s\n`, i, i%500, secret(i%secrets))
	}
	return append(reply, '"'), err
}}

// largeRows expects the rows to come back with no address and no secret.
func largeRows(size int) func(context.Context, *trial) error {
	return func(ctx context.Context, t *trial) error {
		res, err := t.run(ctx, t.sandbox, fmt.Sprintf(`await tools.rows(%d)`, size))
		if value := string(res.Value); err == nil && (len(value) < size/2 || strings.Contains(value, "@") || strings.Contains(value, "s3cr3t")) {
			return fmt.Errorf("%w: gave %.200s", errWrong, value)
		}
		return err
	}
}

// swell asks the host to expand tokens to a hundred megabytes.
func swell(ctx context.Context, t *trial) error {
	address := strings.Repeat("a", 60) + "@" + strings.Repeat(strings.Repeat("b", 55)+".", 3) + "com"
	return t.expect(ctx, t.sandbox, `console.log("$TOKEN"); await tools.sign(input.repeat(4e5)).then(() => "sent", () => "refused")`,
		`"refused"`, sandbox.WithInput(address))
}

// flood makes many costly runs at once, while it holds many idle Sessions.
func (s *soak) flood(ctx context.Context, n int) {
	t := s.newTrial(-n-1, "flooder")
	note := func(err error) {
		if err != nil && !errors.Is(err, sandbox.ErrBusy) && ctx.Err() == nil {
			s.report.fail(troubledRuns, "the flood at run %d: %v", n, err)
		}
	}
	for range floodSessions {
		session, err := s.sandbox.NewSession(ctx, sandbox.WithCaller(t.caller))
		if note(err); err == nil {
			defer session.Close()
		}
	}
	var runs sync.WaitGroup
	for i := range floodRuns {
		runs.Go(func() { note([]func(context.Context, *trial) error{largeRows(largeReply), swell}[i%2](ctx, t)) })
	}
	runs.Wait()
	s.report.countKind("flood")
}

func (s *soak) quiet(ctx context.Context, n int) {
	began := time.Now()
	err := s.newTrial(-n-2, "quiet").expect(ctx, s.sandbox, `console.log("$TOKEN"); 1`, `1`)
	if err != nil && ctx.Err() == nil {
		s.report.fail(harmlessRuns, "the quiet caller at run %d: %v", n, err)
	}
	s.report.mu.Lock()
	defer s.report.mu.Unlock()
	s.report.quiet.add(time.Since(began))
}

// A histogram counts durations in steps of 5 %, from a microsecond.
type histogram struct {
	steps [512]int
	total int
}

const step = 1.05

func (h *histogram) add(d time.Duration) {
	h.steps[int(math.Ceil(math.Log(float64(d.Microseconds()+1))/math.Log(step)))]++
	h.total++
}

func (h *histogram) percentile(p int) time.Duration {
	i := 0
	for seen := h.steps[0]; seen*100 < h.total*p; seen += h.steps[i] {
		i++
	}
	return time.Duration(math.Pow(step, float64(i))) * time.Microsecond
}

// watchHeap samples the host's heap, garbage included, until stop is called, which gives the most.
func watchHeap() (stop func() int64) {
	done, peak := make(chan struct{}), make(chan int64)
	go func() {
		sample, most := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}, uint64(0)
		for tick := time.Tick(5 * time.Millisecond); ; {
			metrics.Read(sample)
			most = max(most, sample[0].Value.Uint64())
			select {
			case <-tick:
			case <-done:
				peak <- int64(most)
				return
			}
		}
	}()
	return sync.OnceValue(func() int64 {
		close(done)
		return <-peak
	})
}
