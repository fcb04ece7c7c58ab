// Built-in classes that keep their state out of sight.
const assert = require("assert"), { createSecretKey, createPublicKey } = require("crypto");

const hmac = (text, hash = "SHA-256", extractable = false, usages = ["sign"]) =>
  crypto.subtle.importKey("raw", Buffer.from(text), { name: "HMAC", hash }, extractable, usages);
const point = (byte) => createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "X25519", x: Buffer.alloc(32, byte).toString("base64url") } });
const file = (name, lastModified) => new File(["a"], name, { lastModified });
const families = {
  KeyObject: () => [createSecretKey("a"), createSecretKey("b"), createSecretKey("ab"), point(1), point(2)],
  CryptoKey: () => [hmac("a"), hmac("b"), hmac("a", "SHA-1"), hmac("a", "SHA-256", true), hmac("a", "SHA-256", false, ["verify"])],
  Blob: () => [new Blob(["a"]), new Blob(["ab"]), new Blob(["a"], { type: "a/b" })],
  File: () => [file("a", 1), file("b", 1), file("a", 2)],
  AbortSignal: () => [new AbortController().signal, AbortSignal.abort(1), AbortSignal.abort(2)],
  TextDecoder: () => [new TextDecoder(), new TextDecoder("utf-16le"), new TextDecoder("utf-8", { fatal: true })],
  Event: () => [new Event("a"), new Event("b")],
  CustomEvent: () => [new CustomEvent("a", { detail: 1 }), new CustomEvent("a", { detail: 2 })],
  URL: () => [new URL("https://a.example"), new URL("https://b.example")],
  inherited: () => [{}, Object.create({ a: 1 }), Object.create(null), Object.create(Object.create(null)), new (class {})(), Object.create({ constructor: 1 })],
  lookalike: () => [1, 2].map((n) => Object.assign(Object.create({ [Symbol.toStringTag]: "KeyObject" }), { n })),
};

function passes(method, a, b) {
  try {
    assert[method](a, b);
    return 1;
  } catch {
    return 0;
  }
}

(async () => {
  for (const [name, make] of Object.entries(families)) {
    const left = await Promise.all(make()), right = await Promise.all(make());
    for (const method of ["deepEqual", "deepStrictEqual", "partialDeepStrictEqual"]) {
      console.log(name, method, left.map((a) => right.map((b) => passes(method, a, b)).join("")).join(" "));
    }
  }

  // A failure's message and console.dir call no custom inspector.
  const [a, b] = families.URL();
  try {
    assert.deepStrictEqual({ url: a }, { url: b });
  } catch (error) {
    console.log(error.message);
  }
  console.dir([a, Object.assign(b, { extra: 1 }), { one: { two: a } }]);
  console.log({ one: { two: { three: a } } });
})();
