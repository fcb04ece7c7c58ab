// make gives keys, signatures and ciphertexts. check reads what make gave, perhaps in another
// runtime, and gives the number of its checks. TestCryptoExchange appends the call.
const c = require("node:crypto"), assert = require("node:assert"), s = crypto.subtle;
const message = Buffer.from("a message é"), label = Buffer.from("label");
const text = (data) => Buffer.from(data).toString("base64"), bytes = (base64) => Buffer.from(base64, "base64");

const ecdsa = (namedCurve, hash) => ({
  type: "ec", options: { namedCurve }, forms: ["pkcs8", "sec1"], agrees: { name: "ECDH", namedCurve },
  signs: [[hash, {}], [hash, { dsaEncoding: "ieee-p1363" }, { name: "ECDSA", namedCurve, hash }]],
});
const kinds = [
  {
    type: "rsa", options: { modulusLength: 2048 }, forms: ["pkcs8", "pkcs1"],
    signs: [
      ["SHA-256", {}, { name: "RSASSA-PKCS1-v1_5", hash: "SHA-256" }], ["SHA-1", {}], ["sha3-256", {}], ["SHA-512", { padding: 6 }],
      ["SHA-384", { padding: 6, saltLength: -1 }, { name: "RSA-PSS", hash: "SHA-384", saltLength: 48 }],
    ],
    encrypts: [[{}], [{ padding: 1 }], [{ oaepHash: "sha256", oaepLabel: label }, { name: "RSA-OAEP", hash: "SHA-256", label }]],
  },
  ecdsa("P-256", "SHA-256"), ecdsa("P-384", "SHA-512"), ecdsa("P-521", "SHA-384"),
  { type: "ed25519", forms: ["pkcs8"], signs: [[null, {}, { name: "Ed25519" }]] },
  { type: "x25519", forms: ["pkcs8"], agrees: { name: "X25519" } },
];

// Every way to write a key, as the options that read it again.
function written(key, types) {
  const forms = types.flatMap((type) => [{ type, format: "pem" }, { type, format: "der", encoding: "base64" }]);
  return [{ format: "jwk" }, ...forms].map((form) => ({ ...form, key: form.encoding ? text(key.export(form)) : key.export(form) }));
}
const publicForms = (type) => (type === "rsa" ? ["spki", "pkcs1"] : ["spki"]);
const web = (key, algorithm, usages, type = key.type === "public" ? "spki" : "pkcs8") => s.importKey(type, key.export({ type, format: "der" }), algorithm, true, usages);

async function make() {
  const all = [];
  for (const { type, options, forms, signs = [], encrypts = [], agrees } of kinds) {
    const { privateKey: key, publicKey } = c.generateKeyPairSync(type, options);
    const made = { private: written(key, forms), public: written(publicKey, publicForms(type)), signatures: [], ciphertexts: [] };
    for (const [hash, how, algorithm] of signs) {
      const signatures = [c.sign(hash, message, { key, ...how })];
      if (hash) signatures.push(c.createSign(hash).update(message).sign({ key, ...how }));
      if (algorithm) signatures.push(await s.sign(algorithm, await web(key, algorithm, ["sign"]), message));
      made.signatures.push(signatures.map(text));
    }
    for (const [how, algorithm] of encrypts) {
      const ciphertexts = [c.publicEncrypt({ key: publicKey, ...how }, message)];
      if (algorithm) ciphertexts.push(await s.encrypt(algorithm, await web(publicKey, algorithm, ["encrypt"]), message));
      made.ciphertexts.push(ciphertexts.map(text));
    }
    if (agrees) {
      const peer = await s.generateKey(agrees, false, ["deriveBits"]);
      made.peer = await s.exportKey("jwk", peer.publicKey);
      made.secret = text(await s.deriveBits({ ...agrees, public: await web(publicKey, agrees, []) }, peer.privateKey));
    }
    all.push(made);
  }
  return all;
}

async function check(all) {
  let checks = 0;
  const same = (a, b) => (checks++, assert.deepStrictEqual(a, b));
  for (const [i, { type, options, forms, signs = [], encrypts = [], agrees }] of kinds.entries()) {
    const made = all[i], key = c.createPrivateKey(made.private[0]), publicKey = c.createPublicKey(key);
    same([written(key, forms), written(publicKey, publicForms(type))], [made.private, made.public]);
    for (const form of made.private) same([c.createPrivateKey(form).equals(key), c.createPublicKey(form).equals(publicKey)], [true, true]);
    for (const form of made.public) same([c.createPublicKey(form).equals(publicKey), c.createPublicKey(form).equals(key)], [true, false]);
    for (const [j, [hash, how, algorithm]] of signs.entries()) {
      for (const signature of made.signatures[j].map(bytes)) {
        for (const [data, valid] of [[message, true], [label, false]]) {
          same(c.verify(hash, data, { key: publicKey, ...how }, signature), valid);
          if (hash) same(c.createVerify(hash).update(data).verify({ ...made.public[1], ...how }, signature), valid);
          if (algorithm) same(await s.verify(algorithm, await web(publicKey, algorithm, ["verify"]), signature, data), valid);
        }
        same(c.verify(hash, message, { key: publicKey, ...how }, Buffer.concat([signature, Buffer.of(0)])), false);
      }
    }
    for (const [j, [how, algorithm]] of encrypts.entries()) {
      for (const ciphertext of made.ciphertexts[j].map(bytes)) {
        same(c.privateDecrypt({ key, ...how }, ciphertext), message);
        if (algorithm) same(Buffer.from(await s.decrypt(algorithm, await web(key, algorithm, ["decrypt"]), ciphertext)), message);
      }
    }
    if (!agrees) continue;
    const peer = await s.importKey("jwk", made.peer, agrees, true, []);
    same(text(c.diffieHellman({ privateKey: key, publicKey: c.KeyObject.from(peer) })), made.secret);
    same(text(await s.deriveBits({ ...agrees, public: peer }, key.toCryptoKey(agrees, false, ["deriveBits"]))), made.secret);
    if (!options) continue;
    const curve = key.asymmetricKeyDetails.namedCurve, ecdh = c.createECDH(curve);
    ecdh.setPrivateKey(made.private[0].key.d, "base64url");
    const compressed = c.ECDH.convertKey(Buffer.from(await s.exportKey("raw", peer)), curve, undefined, "hex", "compressed");
    same(ecdh.computeSecret(compressed, "hex", "base64"), made.secret);
  }
  return checks;
}
