package network

import (
	"bytes"
	"context"
	"crypto/sha256"
	"hash"
	"net/http"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/wire"
)

// Durable returns s, which NewService made, for a run that has a journal. No connection outlasts
// an attempt. So an upload is sent whole, and a response waits for its body where that may fit.
func Durable(s broker.Service) broker.Durable { return &durable{s.(*service), map[int]*halfRead{}} }

type durable struct {
	*service
	earlier map[int]*halfRead // by handle
}

// A halfRead is a response of an earlier attempt whose body the script has not finished.
type halfRead struct {
	args        *wire.FetchRequest
	status      int
	hops        int64
	given       hash.Hash
	size, spent int64 // what was given, and how much of that counted against StreamSize
}

func onlyReads(method string) bool { return method == http.MethodGet || method == http.MethodHead }

// Describe implements broker.Durable.
func (d *durable) Describe(c *wire.Call) broker.Description {
	args, err := decode(c)
	switch {
	case err != nil:
		return broker.Description{}
	case args.Op > wire.FetchUpload:
		return broker.Description{Op: "body", Handle: args.Handle}
	}
	about := broker.Description{Op: describeMethod(args.Method)}
	if u, failure := parseURL(args.URL); failure == nil {
		about.Target = describeURL(u)
	}
	if args.Op == wire.FetchSend && !onlyReads(args.Method) {
		about.Effect = broker.Once
	}
	return about
}

// Resume implements broker.Durable.
func (d *durable) Resume(c *wire.Call, recorded broker.Answer, _ broker.Resumption) broker.Task {
	args, err := decode(c)
	if err != nil {
		return nil
	}
	var result wire.FetchResponse
	_ = wire.Unmarshal(recorded.Result, &result) // a failure has none, and is not Open
	handle, size := args.Handle, int64(len(recorded.Body))
	if args.Op == wire.FetchSend {
		if d.requests.Add(recorded.Counts[0]); recorded.Fault.Code == broker.CodeCutOff {
			d.requests.Add(1)
		}
		handle = c.ID
		d.earlier[handle] = &halfRead{args: args, status: result.Status, hops: recorded.Counts[0], given: sha256.New()}
	}
	if h := d.earlier[handle]; h != nil {
		h.given.Write(recorded.Body)
		if h.size += size; args.Op == wire.FetchRead && !args.Whole {
			d.streamed.Add(h.size - h.spent)
			h.spent = h.size
		}
	}
	if !result.Open {
		delete(d.earlier, handle)
	}
	return nil
}

// Call implements broker.Service.
func (d *durable) Call(c *wire.Call) (broker.Task, error) {
	args, err := decode(c)
	if err != nil {
		return nil, err
	}
	h := d.earlier[args.Handle]
	switch {
	case args.Op == wire.FetchUpload:
		return answered(reply(&wire.FetchResponse{Open: false}, nil)), nil
	case args.Op == wire.FetchSend:
		args.Kept = true
		return d.start(c, args), nil
	case h == nil:
		return d.service.Call(c)
	case args.Op == wire.FetchRead && onlyReads(h.args.Method):
		delete(d.earlier, args.Handle)
		return d.again(args.Handle, h, args.Whole), nil
	}
	return answered(bodyLost("it is of a " + describeMethod(h.args.Method)).answer()), nil
}

func bodyLost(why string) *Failure {
	return fail(broker.CodeCutOff, "the rest of the response was cut off in an earlier attempt, and cannot be had again: "+why, nil)
}

// again repeats a request, which is counted once, and answers with what follows the part that was given.
func (d *durable) again(handle int, h *halfRead, whole bool) broker.Task {
	d.requests.Add(-h.hops)
	d.streamed.Add(-h.spent)
	send := d.start(&wire.Call{ID: handle}, h.args)
	return func(ctx context.Context) broker.Answer {
		answer, seen, skip := send(ctx), sha256.New(), h.size
		d.mu.Lock()
		f := d.open[handle] // nil if the body came whole
		d.mu.Unlock()
		if f != nil {
			if f.download.busy.Swap(true) {
				return f.end(bodyLost("it is read twice at once"))
			}
			defer f.download.busy.Store(false)
			defer context.AfterFunc(ctx, func() { f.end(nil) })()
		}
		var result wire.FetchResponse
		for first := true; answer.Fault.Code == ""; first, answer = false, f.read(whole) {
			_ = wire.Unmarshal(answer.Result, &result) // it is our own
			n := min(skip, int64(len(answer.Body)))
			seen.Write(answer.Body[:n])
			if skip -= n; skip > 0 && result.Open && f != nil && (!first || result.Status == h.status) {
				continue
			} else if skip == 0 && (!first || result.Status == h.status) && bytes.Equal(seen.Sum(nil), h.given.Sum(nil)) {
				return reply(&wire.FetchResponse{Open: result.Open}, answer.Body[n:])
			}
			if f != nil {
				f.end(nil)
			}
			return bodyLost("the server now gives another").answer()
		}
		return answer
	}
}
