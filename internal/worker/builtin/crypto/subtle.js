// crypto.subtle: digests, HMAC and PBKDF2.
const failure = (name, message) => new (library("eventtarget").DOMException)(message, name);
const unsupported = (what) => failure("NotSupportedError", `${what} is not supported in the sandbox`);
const typeError = (message, code = "ERR_INVALID_ARG_TYPE") => native.error("TypeError", code, message);

// In bits. An HMAC key is one block long unless the script says otherwise.
const blockSizes = { __proto__: null, "SHA-1": 512, "SHA-256": 512, "SHA-384": 1024, "SHA-512": 1024, "SHA3-256": 1088, "SHA3-384": 832, "SHA3-512": 576 };
const allowedUsages = { HMAC: ["sign", "verify"], PBKDF2: ["deriveKey", "deriveBits"] };

function nameOf(algorithm, known) {
  const given = typeof algorithm === "object" && algorithm !== null ? required(algorithm, "name", "Algorithm") : algorithm;
  const name = `${given}`.toUpperCase();
  if (!known.includes(name)) throw unsupported(`The algorithm ${given}`);
  return name;
}

function required(algorithm, member, type) {
  const value = algorithm[member];
  if (value !== undefined) return value;
  const problem = `passed algorithm cannot be converted to '${type}' because '${member}' is required in '${type}'.`;
  throw typeError(`Failed to normalize algorithm: ${problem}`, "ERR_MISSING_OPTION");
}

const hashOf = (algorithm) => nameOf(algorithm, Object.keys(blockSizes));

function source(value, method, position) {
  if (native.isBytes(value)) return value;
  throw typeError(`Failed to execute '${method}' on 'SubtleCrypto': ${position} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`);
}

const keys = new WeakMap(); // what a script may change on a key's algorithm or usages is a copy

function stateOf(key) {
  if (!keys.has(key)) throw native.invalidType("key", "an instance of CryptoKey", key);
  return keys.get(key);
}

class CryptoKey {
  get type() { return "secret"; }
  get extractable() { return stateOf(this).extractable; }
  get usages() { return [...stateOf(this).usages]; }
  get algorithm() {
    const { name, hash, secret } = stateOf(this);
    return hash ? { name, length: secret.length * 8, hash: { name: hash } } : { name };
  }
  get [Symbol.toStringTag]() { return "CryptoKey"; }
  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0 || !keys.has(this)) return this;
    const { type, extractable, algorithm, usages } = this;
    return `CryptoKey ${inspect({ type, extractable, algorithm, usages }, { ...options, depth: options.depth == null ? null : options.depth - 1 })}`;
  }
}

function makeKey(name, hash, secret, extractable, wanted) {
  wanted = [...wanted];
  if (wanted.some((usage) => !allowedUsages[name].includes(usage))) throw failure("SyntaxError", `Unsupported key usage for ${name} key`);
  if (wanted.length === 0) throw failure("SyntaxError", "Usages cannot be empty when importing a secret key.");
  if (name === "HMAC" && secret.length === 0) throw failure("DataError", "Zero-length key is not supported");
  if (name === "PBKDF2" && extractable) throw failure("SyntaxError", "PBKDF2 keys are not extractable");
  const key = new CryptoKey();
  keys.set(key, { name, hash, secret, extractable: !!extractable, usages: allowedUsages[name].filter((usage) => wanted.includes(usage)) });
  return key;
}

function use(key, name, usage) {
  const state = stateOf(key);
  if (state.name !== name) throw failure("InvalidAccessError", "Key algorithm mismatch");
  if (!state.usages.includes(usage)) throw failure("InvalidAccessError", `Unable to use this key to ${usage}`);
  return state;
}

function byteLength(bits) {
  if (bits == null || !(bits >= 0) || bits % 8 !== 0) throw failure("OperationError", "length must be a multiple of 8");
  if (bits >= 2 ** 32) throw typeError("length is out of range", "ERR_OUT_OF_RANGE");
  return bits / 8;
}

function mac(algorithm, key, usage, data) {
  const { hash, secret } = use(key, nameOf(algorithm, ["HMAC"]), usage);
  return native.digest(native.update(native.start(hash, secret), data));
}

function derive(algorithm, key, usage, bits) {
  const { secret } = use(key, nameOf(algorithm, ["PBKDF2"]), usage);
  const [hash, salt, iterations] = ["hash", "salt", "iterations"].map((member) => required(algorithm, member, "Pbkdf2Params"));
  if (!(iterations >= 1 && iterations < 2 ** 31)) throw failure("OperationError", "iterations must be from 1 to 2147483647");
  const length = byteLength(bits);
  return length === 0 ? new Uint8Array() : native.pbkdf2(secret, source(salt, usage, "salt"), iterations, length, hashOf(hash));
}

// makeSecret gets the length in bits.
function newHmacKey(algorithm, extractable, usages, makeSecret) {
  const name = nameOf(algorithm, ["HMAC"]);
  const hash = hashOf(required(algorithm, "hash", "HmacKeyGenParams"));
  return makeKey(name, hash, makeSecret(algorithm.length ?? blockSizes[hash]), extractable, usages);
}

const jwkName = (hash) => (hash.startsWith("SHA-") ? `HS${hash.slice(4)}` : undefined);

function fromJWK(jwk, hash, extractable, usages) {
  if (jwk?.kty !== "oct" || typeof jwk.k !== "string") throw failure("DataError", "Invalid keyData");
  if (jwk.alg !== undefined && jwk.alg !== jwkName(hash)) throw failure("DataError", 'JWK "alg" does not match the requested algorithm');
  if (jwk.use !== undefined && jwk.use !== "sig") throw failure("DataError", 'Invalid JWK "use" Parameter');
  if (jwk.ext === false && extractable) throw failure("DataError", 'JWK "ext" Parameter and extractable mismatch');
  if (jwk.key_ops && usages.some((usage) => !jwk.key_ops.includes(usage))) throw failure("DataError", "Key operations and usage mismatch");
  return native.bytes(jwk.k, "base64url");
}

class SubtleCrypto {
  async digest(algorithm, data) {
    return native.digest(native.update(native.start(hashOf(algorithm)), source(data, "digest", "2nd argument"))).buffer;
  }
  async importKey(format, data, algorithm, extractable, usages) {
    const name = nameOf(algorithm, ["HMAC", "PBKDF2"]);
    const hash = name === "HMAC" ? hashOf(required(algorithm, "hash", "HmacImportParams")) : undefined;
    let secret;
    if (format === "raw" || format === "raw-secret") secret = native.bytes(source(data, "importKey", "2nd argument"));
    else if (format === "jwk" && hash) secret = fromJWK(data, hash, extractable, [...usages]);
    else throw unsupported(`The format ${format} for ${name} keys`);
    if (typeof algorithm === "object" && hash && (algorithm.length ?? secret.length * 8) !== secret.length * 8) {
      throw failure("DataError", "Invalid key length");
    }
    return makeKey(name, hash, secret, extractable, usages);
  }
  async generateKey(algorithm, extractable, usages) {
    return newHmacKey(algorithm, extractable, usages, (bits) => native.fill(new Uint8Array(byteLength(bits))));
  }
  async exportKey(format, key) {
    const { hash, secret, extractable, usages } = stateOf(key);
    if (!extractable) throw failure("InvalidAccessError", "key is not extractable");
    const { buffer } = native.bytes(secret);
    if (format === "raw" || format === "raw-secret") return buffer;
    if (format !== "jwk") throw unsupported(`The format ${format} for HMAC keys`);
    return { key_ops: [...usages], ext: true, alg: jwkName(hash), kty: "oct", k: library("buffer").Buffer.from(buffer).toString("base64url") };
  }
  async sign(algorithm, key, data) {
    return mac(algorithm, key, "sign", source(data, "sign", "3rd argument")).buffer;
  }
  async verify(algorithm, key, signature, data) {
    signature = native.bytes(source(signature, "verify", "3rd argument"));
    const expected = mac(algorithm, key, "verify", source(data, "verify", "4th argument"));
    return signature.length === expected.length && native.timingSafeEqual(signature, expected);
  }
  async deriveBits(algorithm, key, length) {
    return derive(algorithm, key, "deriveBits", length).buffer;
  }
  async deriveKey(algorithm, key, derived, extractable, usages) {
    return newHmacKey(derived, extractable, usages, (bits) => derive(algorithm, key, "deriveKey", bits));
  }
  get [Symbol.toStringTag]() { return "SubtleCrypto"; }
}

for (const name of ["encrypt", "decrypt", "wrapKey", "unwrapKey"]) {
  SubtleCrypto.prototype[name] = async () => {
    throw unsupported(`crypto.subtle.${name}`);
  };
}

exports.default = new SubtleCrypto();
