package crypto_test

import (
	"testing"

	"github.com/dop251/goja"

	"github.com/sandbox/sandbox/internal/wire"
	"github.com/sandbox/sandbox/internal/worker/builtin"
	"github.com/sandbox/sandbox/internal/worker/loop"
	"github.com/sandbox/sandbox/internal/worker/realm"
)

func newRealm(t testing.TB) (*realm.Realm, func(source string)) {
	r := realm.New(builtin.Catalog())
	r.Begin(&wire.Job{}, loop.Host{})
	r.Put(r.VM.GlobalObject(), "c", r.BuiltinModule("crypto"))
	return r, func(source string) {
		if _, err := r.VM.RunProgram(goja.MustCompile("test", source, false)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestStreamsLoadOnlyWhenUsed(t *testing.T) {
	r, run := newRealm(t)
	run(`const hash = c.createHash("md5").update("a"), key = "0123456789abcdef";
		Promise.resolve(hash), String(hash), hash.digest("hex"), c.createHmac("md5", key).update("a").digest();
		c.createCipheriv("aes-128-gcm", key, key).final(), c.createSign("sha256").update("a")`)
	if r.Loaded("stream") {
		t.Error("node:stream was loaded with no need")
	}
	if run(`hash.pipe`); !r.Loaded("stream") {
		t.Error("node:stream was not loaded for pipe")
	}
}

// Whatever the bytes, reading a key gives a key that can be written, or throws. A Go panic fails.
func FuzzKeys(f *testing.F) {
	f.Add([]byte("0123456789abcdef0123456789abcdef"), []byte("AQAB"))
	f.Add([]byte("\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x200123456789abcdef0123456789abcdef"), []byte{})
	r, run := newRealm(f)
	run(`function read(a, b) {
		const forms = [a, ...["spki", "pkcs8", "pkcs1", "sec1"].map((type) => ({key: a, format: "der", type}))];
		[a, b] = [a, b].map((data) => c.createSecretKey(data).export({format: "jwk"}).k);
		for (const [kty, crv] of [["RSA"], ["EC", "P-256"], ["EC", "P-521"], ["OKP", "Ed25519"], ["OKP", "X25519"]]) {
			forms.push({format: "jwk", key: {kty, crv, n: a, e: b, x: a, y: b, d: b, p: a, q: b, dp: b, dq: b, qi: b}});
		}
		for (const form of forms) for (const create of [c.createPublicKey, c.createPrivateKey]) {
			try { create(form).export({format: "jwk"}) } catch (e) { if (!e.code) throw e }
		}
	}`)
	f.Fuzz(func(t *testing.T, a, b []byte) {
		if err := r.VM.Try(func() { r.Call(r.VM.Get("read"), r.VM.GlobalObject(), r.NewBytes(a), r.NewBytes(b)) }); err != nil {
			t.Fatal(err)
		}
	})
}
