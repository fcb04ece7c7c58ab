package main

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"fmt"
	"os"
	"runtime/debug"
	"testing/fstest"
	"time"

	"github.com/sandbox/sandbox"
)

// cryptoSize is the length of the message that is hashed or encrypted.
const cryptoSize = 100e6

func (b *bench) cryptoRows() []row {
	digest := func(data []byte) byte { return sha256.Sum256(data)[0] }
	seal := func(data []byte) byte {
		block, err := aes.NewCipher(data[:32])
		check(err)
		gcm, err := cipher.NewGCM(block)
		check(err)
		return gcm.Seal(nil, data[:12], data, nil)[len(data)]
	}
	return []row{
		{"SHA-256 of 100 MB", b.bulk(digest, `return c.createHash("sha256").update(data).digest()[0]`)},
		{"AES-GCM of 100 MB, `subtle`", b.bulk(seal, `const k = await c.subtle.importKey("raw", key, "AES-GCM", false, ["encrypt"]);
			return new Uint8Array(await c.subtle.encrypt({name: "AES-GCM", iv}, k, data))[data.length]`)},
		{"AES-GCM of 100 MB, `createCipheriv`", b.bulk(seal, `const cipher = c.createCipheriv("aes-256-gcm", key, iv);
			cipher.update(data), cipher.final();
			return cipher.getAuthTag()[0]`)},
		{"jose verifies an Ed25519 token, warm", b.token("Ed25519")},
		{"jose verifies an RS256 token, warm", b.token("RS256")},
	}
}

func cryptoPlugin(source string) (*sandbox.Sandbox, *sandbox.Plugin) {
	cfg := unthrottled()
	cfg.Limits.Memory, cfg.Packages = 1<<30, os.DirFS(packages)
	sb := started(cfg)
	p, err := sb.Load(context.Background(), sandbox.Project{FS: fstest.MapFS{"index.js": {Data: []byte(source)}}})
	check(err)
	return sb, p
}

// bulk compares a function's body with inGo. Each gives the first byte of the digest or the tag.
func (b *bench) bulk(inGo func(data []byte) byte, body string) func() []string {
	return func() []string {
		sb, p := cryptoPlugin(fmt.Sprintf(`import c from "node:crypto";
			const data = Buffer.alloc(%d, 7), key = data.subarray(0, 32), iv = data.subarray(0, 12);
			export async function work() { %s }`, int(cryptoSize), body))
		defer sb.Close()
		defer debug.FreeOSMemory()
		data := bytes.Repeat([]byte{7}, cryptoSize)
		want := inGo(data)
		s := b.compare(timeEach(1, func(int64) {
			got, err := sandbox.Call[byte](context.Background(), p, "work", 0)
			if check(err); got != want {
				check(fmt.Errorf("the plugin gave %d, and Go %d", got, want))
			}
		}), timeEach(1, func(int64) { inGo(data) }))
		return []string{s[0].String(), "Go " + s[1].String(), faster(s[1].over(s[0])), ""}
	}
}

// token times a whole Call, with a different token each time.
func (b *bench) token(algorithm string) func() []string {
	return func() []string {
		const count = 100
		sb, p := cryptoPlugin(fmt.Sprintf(`import {SignJWT, generateKeyPair, jwtVerify} from "jose";
			const alg = %q, {publicKey, privateKey} = await generateKeyPair(alg), tokens = [];
			for (let n = 0; n < %d; n++) tokens.push(await new SignJWT({n}).setProtectedHeader({alg}).setExpirationTime("1h").sign(privateKey));
			export const verify = async (n) => (await jwtVerify(tokens[n], publicKey)).payload.n;`, algorithm, count))
		defer sb.Close()
		s := b.compare(trial{count, func() time.Duration {
			n, began := serial.Add(1)%count, time.Now()
			got, err := sandbox.Call[int64](context.Background(), p, "verify", n)
			took := time.Since(began)
			if check(err); got != n {
				check(fmt.Errorf("the token of %d gave %d", n, got))
			}
			return took
		}})
		return []string{s[0].String(), "", "", ""}
	}
}
