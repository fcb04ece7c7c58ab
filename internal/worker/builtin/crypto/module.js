// The module "crypto".
const { invalidType } = native;
const webcrypto = library("crypto").crypto;
const maxInt32 = 2 ** 31 - 1;
const anyBytes = "ArrayBuffer, Buffer, TypedArray, or DataView";

const unsupported = (name) => native.error("Error", "ERR_NOT_SUPPORTED", `${name} is not supported in the sandbox`);
const outOfRange = (name, range, value) =>
  native.error("RangeError", "ERR_OUT_OF_RANGE", `The value of "${name}" is out of range. It must be ${range}. Received ${value}`);

// Buffer is loaded only for a script that asks for bytes rather than text.
const output = (result) => (typeof result === "string" ? result : library("buffer").Buffer.from(result.buffer));

function number(name, value, min, max) {
  if (typeof value !== "number") throw invalidType(name, "of type number", value);
  if (!(value >= min && value <= max)) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
  return Math.trunc(value);
}

function integer(name, value, min) {
  if (typeof value === "number" && !Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  return number(name, value, min, maxInt32);
}

function bytes(name, value, encoding, expected = `of type string or an instance of ${anyBytes}`) {
  if (typeof value !== "string" && !native.isBytes(value)) throw invalidType(name, expected, value);
  return native.bytes(value, encoding);
}

// The work is done at once; only the callback waits.
function later(callback, result) {
  if (typeof callback !== "function") throw invalidType("callback", "of type function", callback);
  library("timers").setImmediate(() => callback(null, result));
}

class KeyObject {
  get [Symbol.toStringTag]() { return "KeyObject"; }
}

let secretOf;
class SecretKeyObject extends KeyObject {
  #secret;
  static { secretOf = (key) => (key instanceof KeyObject && #secret in key ? key.#secret : undefined); }
  constructor(key, encoding) {
    super();
    this.#secret = bytes("key", key, encoding, `an instance of ${anyBytes}`);
  }
  get type() { return "secret"; }
  get symmetricKeySize() { return this.#secret.length; }
  export(options) {
    const secret = output(native.bytes(this.#secret));
    return options?.format === "jwk" ? { kty: "oct", k: secret.toString("base64url") } : secret;
  }
  equals(other) {
    if (!secretOf(other)) throw invalidType("otherKeyObject", "an instance of KeyObject", other);
    return this.#secret.length === other.#secret.length && native.timingSafeEqual(this.#secret, other.#secret);
  }
}

class Hash {
  #state;
  constructor(algorithm, options) {
    if (options?.outputLength !== undefined) throw unsupported("The option outputLength");
    this.#state = algorithm instanceof Hash ? native.copy(algorithm.#state) : native.start(algorithm);
  }
  update(data, encoding) {
    native.update(this.#state, data, encoding);
    return this;
  }
  digest(encoding) { return output(native.digest(this.#state, encoding)); }
  copy(options) { return new Hash(this, options); }
}

class Hmac {
  #state;
  #done;
  constructor(algorithm, key, options) {
    const expected = "of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey";
    if (key?.[Symbol.toStringTag] === "CryptoKey") throw unsupported("A CryptoKey in createHmac");
    this.#state = native.start(algorithm, secretOf(key) ?? bytes("key", key, options?.encoding, expected));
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
}

function hash(algorithm, input, options) {
  const encoding = (typeof options === "object" ? options?.outputEncoding : options) ?? "hex";
  if (options?.outputLength !== undefined) throw unsupported("The option outputLength");
  if (typeof input !== "string" && !native.isBytes(input)) {
    throw invalidType("input", "of type string or an instance of Buffer, TypedArray, or DataView", input);
  }
  const result = native.digest(native.update(native.start(algorithm), input), encoding);
  if (typeof result === "string" || encoding === "buffer") return output(result);
  throw native.error("TypeError", "ERR_INVALID_ARG_VALUE", `The argument 'outputEncoding' is invalid. Received '${encoding}'`);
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
  if (max - min >= 2 ** 48) throw outOfRange("max - min", `<= ${2 ** 48 - 1}`, `${max - min}`.replace(/\B(?=(\d{3})+$)/g, "_"));
  const result = min + native.below(max - min);
  return callback === undefined ? result : later(callback, result);
}

function pbkdf2Sync(password, salt, iterations, keylen, digest) {
  [password, salt] = [bytes("password", password), bytes("salt", salt)];
  return output(native.pbkdf2(password, salt, integer("iterations", iterations, 1), integer("keylen", keylen, 0), digest));
}

const module = (exports.default = {
  Hash, Hmac, KeyObject, hash, randomBytes, randomFillSync, randomInt, pbkdf2Sync, webcrypto,
  createHash: (algorithm, options) => new Hash(algorithm, options),
  createHmac: (algorithm, key, options) => new Hmac(algorithm, key, options),
  createSecretKey: (key, encoding) => new SecretKeyObject(key, encoding),
  pbkdf2: (password, salt, iterations, keylen, digest, callback) => later(callback, pbkdf2Sync(password, salt, iterations, keylen, digest)),
  randomFill: (...args) => later(args.pop(), randomFillSync(...args)),
  getHashes: native.getHashes,
  timingSafeEqual: native.timingSafeEqual,
  randomUUID: webcrypto.randomUUID,
  getRandomValues: webcrypto.getRandomValues,
  get subtle() { return webcrypto.subtle; },
});

const lacking = `argon2 argon2Sync checkPrime checkPrimeSync createCipheriv createDecipheriv createDiffieHellman createECDH
  createPrivateKey createPublicKey createSign createVerify diffieHellman generateKey generateKeyPair generateKeyPairSync
  generateKeySync generatePrime generatePrimeSync getCiphers getCurves hkdf hkdfSync privateDecrypt privateEncrypt
  publicDecrypt publicEncrypt scrypt scryptSync sign verify X509Certificate`;
for (const name of lacking.split(/\s+/)) {
  module[name] = function () {
    throw unsupported(`crypto.${name}`);
  };
}
