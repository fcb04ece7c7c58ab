package pool

// A Tenant owns the workers that were taken for it or for its descendants, until they
// are gone. The Pool's lock guards it.
type Tenant struct {
	Parent *Tenant

	closed  bool
	workers int
}

func (t *Tenant) isClosed() bool { return t != nil && (t.closed || t.Parent.isClosed()) }

func (p *Pool[Key]) count(t *Tenant, workers int) {
	for ; t != nil; t = t.Parent {
		if t.workers += workers; t.closed {
			p.gone.Broadcast()
		}
	}
}

// Evict ends the workers that wait to be reused by t, and waits until those that it has
// taken have been given back and are gone. It can take no more.
func (p *Pool[Key]) Evict(t *Tenant) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t.closed = true
	p.endUsed(func(u *usedWorker[Key]) bool { return u.tenant.isClosed() })
	for t.workers > 0 {
		p.gone.Wait()
	}
}
