package sandbox

import (
	"errors"
	"sync"

	"github.com/sandbox/sandbox/internal/host/broker"
	"github.com/sandbox/sandbox/internal/wire"
)

const (
	maxDenials = 100
	// maxDenialText bounds a denial's target and reason, which the script chose.
	maxDenialText = 512
)

// services are a run's ways out of the worker. Each is opened by its first call.
type services struct {
	files, network, tools, modules broker.Service

	mu         sync.Mutex
	closed     bool
	denials    []Denial
	denied     int // also those that were not kept
	redactions int
}

// call hands a worker's call to the service that it is for.
func (r *run) call(c *wire.Call) (broker.Task, error) {
	var (
		service *broker.Service
		open    func() broker.Service
	)
	switch c.Service {
	case wire.Files:
		service, open = &r.services.files, r.openFiles
	case wire.Network:
		service, open = &r.services.network, r.openNetwork
	case wire.Tools:
		service, open = &r.services.tools, r.openTools
	case wire.Modules:
		service, open = &r.services.modules, r.openModules
	default:
		return nil, errors.New("a call for an unknown service")
	}
	if *service == nil {
		*service = open()
	}
	return (*service).Call(c)
}

// report records what a service did. It may be called from any goroutine. The
// counts bound what is allowed, and maxDenials what is refused, so a script
// cannot flood the audit trail.
func (r *run) report(e broker.Event) {
	if e.Fault.Denied && !r.recordDenial(e) {
		return
	}
	if r.policy.logger != nil && audited(e) {
		r.auditEvent(e)
	}
}

// recordDenial reports whether e is among the denials that are kept.
func (r *run) recordDenial(e broker.Event) bool {
	r.sandbox.counters.update(func(s *Stats) { s.Denials[e.Service.String()]++ })
	s := &r.services
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return false
	}
	if s.denied++; s.denied > maxDenials {
		return false
	}
	text := func(text string) string {
		text, n := r.policy.redactText(text, maxDenialText)
		s.redactions += n
		return text
	}
	s.denials = append(s.denials, Denial{
		Resource: e.Service.String(), Op: text(e.Op), Target: text(e.Target), Code: e.Fault.Code, Reason: text(e.Fault.Message), Limit: e.Limit,
	})
	return true
}

// closeServices puts what the services did into the result.
func (r *run) closeServices() {
	s, usage := &r.services, &r.result.Usage
	count := func(service broker.Service) int {
		if service == nil {
			return 0
		}
		return service.Close()
	}
	usage.FileOps, usage.NetRequests, usage.ToolCalls = count(s.files), count(s.network), count(s.tools)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed, r.result.Denials = true, s.denials
	r.result.Redactions += s.redactions
}
