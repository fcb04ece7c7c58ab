package api

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/sandbox/sandbox"
)

// TestCryptoExchange has the sandbox read keys, signatures and ciphertexts that Node made, and its own.
// With -node it renews the former, and has Node read the latter.
func TestCryptoExchange(t *testing.T) {
	const vectors, checks = "testdata/crypto/node.json", "244"
	program := readFile(t, "testdata/crypto/exchange.js")
	inNode := func(expression string) []byte {
		cmd := exec.Command(*node)
		cmd.Stdin, cmd.Stderr = strings.NewReader(program+expression+".then((v) => console.log(JSON.stringify(v, null, 1)))"), os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("Node: %v", err)
		}
		return out
	}
	cfg := roomy()
	cfg.Redaction.KeepCredentials = true // the value holds private keys
	sb := open(t, cfg)
	ours, err := sb.Run(t.Context(), program+"await make()")
	if err != nil {
		t.Fatal(err)
	}
	if *node != "" {
		if err := os.WriteFile(vectors, inNode("make()"), 0o644); err != nil {
			t.Fatal(err)
		}
		if got := strings.TrimSpace(string(inNode(fmt.Sprintf("check(%s)", ours.Value)))); got != checks {
			t.Errorf("Node made %s checks, want %s", got, checks)
		}
	}
	for maker, made := range map[string]json.RawMessage{"Node": []byte(readFile(t, vectors)), "the sandbox": ours.Value} {
		res, err := sb.Run(t.Context(), program+"await check(input)", sandbox.WithInput(made))
		if err != nil || string(res.Value) != checks {
			t.Errorf("from %s: %s checks, want %s: %v", maker, res.Value, checks, err)
		}
	}
}

func TestCryptoReadsPEMAsItIsSaved(t *testing.T) {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	sec1, _ := x509.MarshalECPrivateKey(key)
	block := func(label string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der}))
	}
	public, private := block("CERTIFICATE", certificate), block("EC PRIVATE KEY", sec1)
	sb := open(t, roomy())
	for _, files := range [][2]string{
		{public, private},
		{"subject=CN=a\n" + public, block("EC PARAMETERS", []byte{6, 0}) + private},
		{"\ufeff" + strings.ReplaceAll(public, "\n", "\r\n"), strings.TrimSpace(public + private)},
	} {
		res, err := sb.Run(t.Context(), `const c = require("crypto"), [pub, priv] = input;
			c.createPublicKey(pub).equals(c.createPublicKey(c.createPrivateKey(priv))) && c.verify("sha256", Buffer.of(1), pub, c.sign("sha256", Buffer.of(1), priv))`,
			sandbox.WithInput(files))
		if err != nil || string(res.Value) != "true" {
			t.Errorf("%q: %s, %v", files, res.Value, err)
		}
	}
}

func TestCryptoRefusalsNameTheCause(t *testing.T) {
	const prelude = `const c = require("crypto"), s = crypto.subtle, b = Buffer.alloc(16), jwk = (key) => ({key, format: "jwk"}),
		rsa = () => c.generateKeyPairSync("rsa", {modulusLength: 1024}), ed = () => c.generateKeyPairSync("ed25519").privateKey.export({format: "jwk"}),
		der = (hex) => c.createPublicKey({key: hex, encoding: "hex", format: "der", type: "spki"});`
	sb := open(t, roomy())
	for _, c := range [][2]string{
		{"AES-KW", `await s.importKey("raw", b, "AES-KW", true, ["wrapKey"])`},
		{"aes-128-ecb", `c.createCipheriv("aes-128-ecb", b, null)`},
		{"secp256k1", `c.generateKeyPairSync("ec", {namedCurve: "secp256k1"})`},
		{"secp256k1", `c.createPublicKey(jwk({kty: "EC", crv: "secp256k1"}))`},
		{"secp256k1", `der("3016301006072a8648ce3d020106052b8104000a03020004")`},
		{"Ed448", `der("300b300506032b657103020000")`},
		{"encrypted private key", `c.createPrivateKey(["BEGIN", "END"].map((w) => "-----" + w + " ENCRYPTED PRIVATE KEY-----").join("\nAAAA\n"))`},
		{"encrypted private key", `rsa().privateKey.export({type: "pkcs8", format: "pem", cipher: "aes-256-cbc", passphrase: "a"})`},
		{"512 bits", `c.generateKeyPairSync("rsa", {modulusLength: 512})`},
		{"16392 bits", `c.generateKeyPairSync("rsa", {modulusLength: 16392})`},
		{"16392 bits", `c.createPublicKey(jwk({kty: "RSA", e: "AQAB", n: Buffer.alloc(2049, 255).toString("base64url")}))`},
		{"publicExponent", `c.generateKeyPairSync("rsa", {modulusLength: 1024, publicExponent: 3})`},
		{"saltLength of 0", `c.verify("sha256", b, {key: rsa().publicKey, padding: 6, saltLength: 0}, b)`},
		{"RSA_NO_PADDING", `c.publicEncrypt({key: rsa().publicKey, padding: 3}, b)`},
		{"Invalid JWK OKP key", `c.createPrivateKey(jwk({...ed(), x: ed().x}))`},
		{"Invalid JWK RSA key", `c.createPrivateKey(jwk({...rsa().privateKey.export({format: "jwk"}), n: rsa().publicKey.export({format: "jwk"}).n}))`},
		{"memory limit", `c.scryptSync("a", "b", 1, {N: 2 ** 31, r: 2 ** 10, maxmem: 2 ** 52})`},
		{"failed during derivation", `c.diffieHellman({privateKey: c.generateKeyPairSync("x25519").privateKey, publicKey: jwk({kty: "OKP", crv: "X25519", x: "A".repeat(43)})})`},
		{"unable to authenticate", `const d = c.createDecipheriv("aes-128-gcm", b, b).setAuthTag(b); d.update(b); d.final()`},
	} {
		if _, e := wantError(t, sb, prelude+c[1], sandbox.ErrException); !strings.Contains(e.Message, c[0]) {
			t.Errorf("%s: %q does not name %s", c[1], e.Message, c[0])
		}
	}
}
