const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
const c = require("node:crypto");
let seed = 7;
const next = () => (seed = (seed * 48271) % 2147483647);
for (const name of ["md5", "sha1", "sha224", "SHA256", "sha-384", "RSA-SHA512", "sha512-224", "sha512-256", "sha3-224", "sha3-256", "sha3-384", "sha3-512"]) {
  for (const encoding of ["hex", "base64", "base64url"]) {
    const data = Buffer.from(Array.from({ length: next() % 300 }, next));
    const h = c.createHash(name).update(data).update("é😀\ud800");
    console.log(name, h.copy().update("00ff", "hex").digest(encoding), h.digest(encoding), c.createHmac(name, data).update(new Uint16Array(data)).digest(encoding));
  }
  console.log(c.hash(name, "abc"), c.pbkdf2Sync("pw", "salt", 3, 20, name));
}
const key = c.createSecretKey("6162", "hex");
const md5 = () => c.createHash("md5");
[
  () => [key, key.type, key.symmetricKeySize, key.export(), key.export({ format: "jwk" }), key.equals(c.createSecretKey("ab"))],
  () => [c.createHmac("md5", key).digest(), c.createHmac("md5", "").digest("hex"), c.hash("md5", "a", "buffer"), c.getHashes().includes("sha256")],
  () => { const h = c.createHmac("md5", "k"); h.digest(); return [h.digest("hex"), h.digest()]; },
  () => { const h = md5(); h.digest(); h.digest(); },
  () => { const h = md5(); h.digest(); h.update("a"); },
  () => md5().update(1), () => c.createHash(), () => c.createHmac("x", "k"), () => c.createHmac("md5"), () => c.hash("md5", 1), () => c.hash("md5", "a", "zz"),
  () => [c.randomBytes(0), c.randomBytes(9).length, c.randomBytes(16).equals(c.randomBytes(16))], () => c.randomBytes(-1), () => c.randomBytes("1"),
  () => [...new Set(Array.from({ length: 500 }, () => c.randomInt(-2, 3)))].sort(), () => c.randomInt(1),
  () => c.randomInt(1.5), () => c.randomInt(3, 3), () => c.randomInt(0, 2 ** 49),
  () => c.randomFillSync(new BigUint64Array(5).subarray(1), 1, 2).map((n) => BigInt(n > 0)),
  () => c.randomFillSync(1), () => c.randomFillSync(Buffer.alloc(4), 5), () => c.randomFillSync(Buffer.alloc(4), 2, 3),
  () => [c.timingSafeEqual(Buffer.from("a"), Buffer.from("a")), c.timingSafeEqual(Buffer.from("a"), Buffer.from("b"))],
  () => c.timingSafeEqual("a", "b"), () => c.timingSafeEqual(Buffer.alloc(1), Buffer.alloc(2)),
  () => c.pbkdf2Sync("a", "b", 0, 1, "md5"), () => c.pbkdf2Sync("a", "b", 1, -1, "md5"), () => c.pbkdf2Sync(1, "b", 1, 1, "md5"), () => c.pbkdf2Sync("a", "b", 1, 1),
  () => c.createSecretKey(1), () => [c.webcrypto === globalThis.crypto, c.subtle === globalThis.crypto.subtle],
].forEach(attempt);
c.pbkdf2("a", "b", 2, 8, "sha1", (err, derived) => {
  console.log(err, derived);
  c.randomBytes(3, (err, bytes) => console.log(err, bytes.length));
});
