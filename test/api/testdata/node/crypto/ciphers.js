const c = require("node:crypto"), s = crypto.subtle;
let seed = 11;
const next = () => (seed = (seed * 48271) % 2147483647), some = (n) => Buffer.from(Array.from({ length: n }, next));
const hex = (data) => Buffer.from(data).toString("hex"), short = (data) => c.hash("md5", Buffer.from(data)).slice(0, 12);
// Feeds data in seeded pieces, and gives what each call gave.
function pieces(cipher, data) {
  const parts = [];
  for (let at = 0, n; at < data.length; at += n) parts.push(cipher.update(data.subarray(at, at + (n = next() % 3 ? next() % 40 : 16))));
  return [...parts, cipher.final()];
}
for (const mode of ["cbc", "ctr", "gcm"]) {
  for (let i = 0; i < 24; i++) {
    const bits = [128, 192, 256][i % 3], name = `aes-${bits}-${mode}`, gcm = mode === "gcm", padded = i % 4 !== 3;
    const key = some(bits / 8), iv = some(gcm ? [12, 16, 1, 60][i % 4] : 16), aad = some(i), data = some(padded ? next() % 100 * (i > 0) : 48);
    const options = gcm ? { authTagLength: [16, 12, 4, 8, 15][i % 5] } : {};
    if (i === 5) iv.fill(255);
    const cipher = c.createCipheriv(name, key, iv, options).setAutoPadding(padded), decipher = c.createDecipheriv(name, c.createSecretKey(key), iv, options).setAutoPadding(padded);
    if (gcm) cipher.setAAD(aad.subarray(0, 3)).setAAD(aad.subarray(3));
    const sealed = pieces(cipher, data);
    if (gcm) decipher.setAAD(aad).setAuthTag(cipher.getAuthTag());
    const opened = pieces(decipher, Buffer.concat(sealed));
    console.log(name, short(Buffer.concat(sealed)), gcm ? hex(cipher.getAuthTag()) : "", `${sealed.map((b) => b.length)} ${opened.map((b) => b.length)}`, data.equals(Buffer.concat(opened)));
  }
}
const key = some(16), iv = some(16);
const cipher = c.createCipheriv("aes-128-ctr", key, iv), text = cipher.update("é😀", "utf8", "base64") + cipher.update("ff", "hex", "base64") + cipher.final("base64");
const decipher = c.createDecipheriv("aes-128-ctr", key, iv);
console.log(text, [...Buffer.from(text, "base64")].map((b) => decipher.update(Buffer.of(b), undefined, "utf8")), decipher.final("utf8"));
console.log(hex(c.hkdfSync("sha256", key, "salt", "info", 42)), hex(c.hkdfSync("sha512", c.createSecretKey(key), "", "", 5)), hex(c.scryptSync("pw", "salt", 20, { N: 64, r: 2, p: 3 })));
(async () => {
  const failure = (e) => e.name, data = some(70);
  for (const algorithm of [
    { name: "AES-CBC", iv }, { name: "AES-GCM", iv }, { name: "AES-GCM", iv: some(12), additionalData: some(5), tagLength: 32 }, { name: "AES-GCM", iv, tagLength: 24 },
    ...[1, 3, 31, 64, 70, 128, 0].map((length) => ({ name: "AES-CTR", counter: Buffer.alloc(16, 255).fill(254, 15), length })),
  ]) {
    const k = await s.importKey("raw", key, algorithm.name, true, ["encrypt", "decrypt", "wrapKey", "unwrapKey"]);
    console.log(await (async () => {
      const sealed = new Uint8Array(await s.encrypt(algorithm, k, data)), unwrapped = await s.unwrapKey("raw", await s.wrapKey("raw", k, k, algorithm), k, algorithm, "AES-GCM", true, ["encrypt"]);
      const results = [short(sealed), data.equals(Buffer.from(await s.decrypt(algorithm, k, sealed))), (await s.exportKey("jwk", unwrapped)).k];
      sealed[sealed.length - 1] ^= 1;
      return [...results, await s.decrypt(algorithm, k, sealed).then(short, failure), await s.decrypt(algorithm, k, new Uint8Array(3)).then(short, failure)].join(" ");
    })().catch(failure));
  }
  const base = await s.importKey("raw", key, "HKDF", false, ["deriveKey"]);
  const derived = await s.deriveKey({ name: "HKDF", hash: "SHA-256", salt: iv, info: iv }, base, { name: "AES-GCM", length: 256 }, true, ["decrypt"]);
  console.log(derived, await s.exportKey("jwk", derived), await s.encrypt({ name: "AES-GCM", iv }, derived, data).catch(failure));
  derived.usages.push("encrypt");
  console.log(await s.encrypt({ name: "AES-GCM", iv }, derived, data).catch(failure));
  console.log(await require("node:util").promisify(c.scrypt)("a", "b", 4, { cost: 2 }), await require("node:util").promisify(c.hkdf)("sha1", "a", "b", "c", 4));
})();
