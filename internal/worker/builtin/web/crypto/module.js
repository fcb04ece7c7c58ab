// The module "crypto".
const { invalidType, outOfRange, unsupported } = native;
const parts = library("crypto");
const webcrypto = parts.crypto;
const { maxInt32, output, number, integer, bytes, secret, later } = parts.shared;
const Streamable = parts.streamable("Transform");

class Hash extends Streamable {
  #state;
  constructor(algorithm, options) {
    super(options);
    if (options?.outputLength !== undefined) throw unsupported("The option outputLength");
    this.#state = algorithm instanceof Hash ? native.copy(algorithm.#state) : native.start(algorithm);
  }
  update(data, encoding) {
    native.update(this.#state, data, encoding);
    return this;
  }
  digest(encoding) { return output(native.digest(this.#state, encoding)); }
  copy(options) { return new Hash(this, options); }
  _transform(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  }
  _flush(done) { done(null, output(native.sum(this.#state))); }
}

class Hmac extends Streamable {
  #state;
  #done;
  constructor(algorithm, key, options) {
    super(options);
    this.#state = native.start(algorithm, secret("key", key, options?.encoding));
  }
  update(data, encoding) {
    native.update(this.#state, data, encoding);
    return this;
  }
  digest(encoding) {
    if (this.#done) return encoding && encoding !== "buffer" ? "" : output(new Uint8Array());
    this.#done = true;
    return output(native.digest(this.#state, encoding));
  }
  _transform(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  }
  _flush(done) { done(null, output(native.sum(this.#state))); }
}

function hash(algorithm, input, options) {
  const encoding = (typeof options === "object" ? options?.outputEncoding : options) ?? "hex";
  if (options?.outputLength !== undefined) throw unsupported("The option outputLength");
  if (typeof input !== "string" && !native.isBytes(input)) {
    throw invalidType("input", "of type string or an instance of Buffer, TypedArray, or DataView", input);
  }
  const result = native.digest(native.update(native.start(algorithm), input), encoding);
  if (typeof result === "string" || encoding === "buffer") return output(result);
  throw native.invalidValue("outputEncoding", "is invalid", encoding);
}

function randomBytes(size, callback) {
  const result = output(native.fill(new Uint8Array(number("size", size, 0, maxInt32))));
  return callback === undefined ? result : later(callback, result);
}

function randomFillSync(buf, offset = 0, size) {
  if (!native.isBytes(buf)) throw invalidType("buf", "an instance of ArrayBuffer or ArrayBufferView", buf);
  const [unit, whole] = [buf.BYTES_PER_ELEMENT ?? 1, buf.byteLength];
  const scaled = (n) => (typeof n === "number" ? n * unit : n);
  offset = number("offset", scaled(offset), 0, whole);
  size = size === undefined ? whole - offset : number("size", scaled(size), 0, maxInt32);
  if (offset + size > whole) throw outOfRange("size + offset", `<= ${whole}`, offset + size);
  native.fill(new Uint8Array(buf.buffer ?? buf, (buf.byteOffset ?? 0) + offset, size));
  return buf;
}

function randomInt(min, max, callback) {
  if (max === undefined || typeof max === "function") [min, max, callback] = [0, min, max];
  if (!Number.isSafeInteger(min)) throw invalidType("min", "a safe integer", min);
  if (!Number.isSafeInteger(max)) throw invalidType("max", "a safe integer", max);
  if (max <= min) throw outOfRange("max", `greater than the value of "min" (${min})`, max);
  if (max - min >= 2 ** 48) throw outOfRange("max - min", `<= ${2 ** 48 - 1}`, max - min);
  const result = min + native.below(max - min);
  return callback === undefined ? result : later(callback, result);
}

function pbkdf2Sync(password, salt, iterations, keylen, digest) {
  [password, salt] = [bytes("password", password), bytes("salt", salt)];
  return output(native.pbkdf2(password, salt, integer("iterations", iterations, 1), integer("keylen", keylen, 0), digest));
}

const module = (exports["node:crypto"] = {
  Hash, Hmac, hash, randomBytes, randomFillSync, randomInt, pbkdf2Sync, webcrypto,
  createHash: (algorithm, options) => new Hash(algorithm, options),
  createHmac: (algorithm, key, options) => new Hmac(algorithm, key, options),
  pbkdf2: (password, salt, iterations, keylen, digest, callback) => later(callback, pbkdf2Sync(password, salt, iterations, keylen, digest)),
  randomFill: (...args) => later(args.pop(), randomFillSync(...args)),
  getHashes: native.getHashes,
  timingSafeEqual: native.timingSafeEqual,
  randomUUID: webcrypto.randomUUID,
  getRandomValues: webcrypto.getRandomValues,
  getCurves: () => ["prime256v1", "secp384r1", "secp521r1"],
  getFips: () => 0,
  constants: {
    RSA_PKCS1_PADDING: 1, RSA_NO_PADDING: 3, RSA_PKCS1_OAEP_PADDING: 4, RSA_X931_PADDING: 5, RSA_PKCS1_PSS_PADDING: 6,
    RSA_PSS_SALTLEN_DIGEST: -1, RSA_PSS_SALTLEN_MAX_SIGN: -2, RSA_PSS_SALTLEN_AUTO: -2,
    POINT_CONVERSION_COMPRESSED: 2, POINT_CONVERSION_UNCOMPRESSED: 4, POINT_CONVERSION_HYBRID: 6,
  },
  get subtle() { return webcrypto.subtle; },
});

// The rest is compiled when a function is first called, or a class first read.
for (const [part, functions, classes] of [
  ["keys", ["createSecretKey", "createPublicKey", "createPrivateKey"], ["KeyObject"]],
  ["generation", ["generateKey", "generateKeySync", "generateKeyPair", "generateKeyPairSync"], []],
  ["signatures", ["sign", "verify", "createSign", "createVerify"], ["Sign", "Verify"]],
  ["ciphers", ["createCipheriv", "createDecipheriv", "getCiphers", "publicEncrypt", "privateDecrypt"], ["Cipheriv", "Decipheriv"]],
  ["exchange", ["diffieHellman", "createECDH"], ["ECDH"]],
  ["derivation", ["hkdf", "hkdfSync", "scrypt", "scryptSync"], []],
]) {
  for (const name of functions) module[name] = { [name]: (...args) => parts[part][name](...args) }[name];
  for (const name of classes) Object.defineProperty(module, name, { get: () => parts[part][name], enumerable: true, configurable: true });
}

module.generateKeyPair[Symbol.for("nodejs.util.promisify.custom")] = (type, options) =>
  new Promise((resolve) => module.generateKeyPair(type, options, (_, publicKey, privateKey) => resolve({ publicKey, privateKey })));

const lacking = `argon2 argon2Sync checkPrime checkPrimeSync createDiffieHellman createDiffieHellmanGroup createMac decapsulate
  encapsulate generatePrime generatePrimeSync getCipherInfo getDiffieHellman privateEncrypt publicDecrypt X509Certificate`;
for (const name of lacking.replaceAll("\n ", "").split(" ")) {
  module[name] = native.placeholder(function () {
    throw unsupported(`crypto.${name}`);
  });
}
