package realm

import (
	"crypto/rand"
	mathrand "math/rand/v2"
	"time"

	"github.com/sandbox/sandbox/internal/wire"
)

// follow makes a run durable: its clock is the loop's, and its randomness comes from the seed.
func (r *Realm) follow(d wire.Durable) {
	r.Loop.Follow(d)
	r.origin, r.seeded = time.UnixMicro(d.Origin), mathrand.NewChaCha8([32]byte(d.Seed))
	// Math.random has a stream of its own, so that a replay's code may use it without changing a key.
	var second [32]byte
	r.Random(second[:])
	r.VM.SetRandSource(mathrand.New(mathrand.NewChaCha8(second)).Float64)
}

// Random fills p with unpredictable bytes. It and Chance are the only sources of chance in a realm.
func (r *Realm) Random(p []byte) {
	if r.seeded != nil {
		_, _ = r.seeded.Read(p)
	} else {
		_, _ = rand.Read(p) // neither can fail
	}
}

// Chance gives what draw gives, or in a durable run what it gave the first time. It is for what
// Go's libraries make from randomness that cannot be handed to them, such as a key or a
// signature. draw must not throw or call a script.
func (r *Realm) Chance(draw func() []byte) []byte { return r.Loop.Chance(draw) }
