const attempt = async (f) => { try { console.log(await f()); } catch (e) { console.log(e.name, e.code, e.message); } };
(async () => {
  const s = crypto.subtle, H = { name: "HMAC", hash: "SHA-256" }, b = new Uint8Array([1, 2, 3, 4]);
  const hex = (data) => Buffer.from(data).toString("hex");
  const key = await s.importKey("raw", b, H, true, ["verify", "sign"]), weak = await s.importKey("raw", b, H, false, ["verify"]);
  const password = await s.importKey("raw", b, "PBKDF2", false, ["deriveBits", "deriveKey"]);
  const P = { name: "PBKDF2", hash: "SHA-1", salt: b, iterations: 5 };
  for (const f of [
    () => Array.from({ length: 50 }, () => crypto.randomUUID()).every((id) => /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(id)),
    () => crypto.getRandomValues(new BigUint64Array(2)).every((n) => n > 0), () => crypto.getRandomValues(new Uint8ClampedArray(2)).length,
    () => crypto.getRandomValues(new Float32Array(1)), () => crypto.getRandomValues(new DataView(b.buffer)), () => crypto.getRandomValues(new Uint8Array(65537)),
    ...["SHA-1", "sha-256", { name: "SHA-384" }, "SHA-512"].map((name) => async () => hex(await s.digest(name, b.subarray(1)))),
    () => key, () => password, async () => hex(await s.sign("HMAC", key, b)),
    async () => [await s.verify("HMAC", weak, await s.sign(H, key, b), b), await s.verify("HMAC", weak, b, b), await s.verify("HMAC", weak, new Uint8Array(32), b)],
    () => s.exportKey("jwk", key), async () => hex(await s.exportKey("raw", await s.importKey("jwk", await s.exportKey("jwk", key), H, true, ["sign"]))),
    async () => (await s.generateKey({ name: "HMAC", hash: "SHA-512" }, true, ["sign"])).algorithm.length,
    async () => hex(await s.deriveBits(P, password, 128)), async () => hex(await s.exportKey("raw", await s.deriveKey(P, password, H, true, ["sign"]))),
    () => s.digest("md5", b).catch((e) => e.name), () => s.digest("SHA-1", "a"), () => s.sign("HMAC", weak, b), () => s.sign("HMAC", password, b), () => s.exportKey("raw", weak),
    () => s.importKey("raw", b, H, false, []), () => s.importKey("raw", b, H, false, ["encrypt"]), () => s.importKey("raw", new Uint8Array(), H, false, ["sign"]),
    () => s.importKey("raw", b, "HMAC", false, ["sign"]), () => s.importKey("raw", b, "PBKDF2", true, ["deriveBits"]), () => s.deriveBits(P, password, 7),
  ]) await attempt(f);
})();
