// crypto.subtle. Each operation is done at once, and its promise settles in a microtask.
const parts = library("crypto");
const { failure, typeError, guarded, source, unsigned, normalize, usageList } = parts.webAlgorithms;

const operationError = (message) => failure("OperationError", message);

function use(key, { name }, usage) {
  const state = parts.cryptoKeys.stateOf(key);
  if (state.name !== name) throw failure("InvalidAccessError", "Key algorithm mismatch");
  if (!state.usages.includes(usage)) throw failure("InvalidAccessError", `Unable to use this key to ${usage}`);
  return state;
}

function formatOf(given) {
  const format = `${given}`;
  if (["jwk", "raw", "spki", "pkcs8", "raw-secret", "raw-public", "raw-seed"].includes(format)) return format;
  throw typeError(`'${format}' is not a valid enum value of type KeyFormat.`, "ERR_INVALID_ARG_VALUE");
}

const mac = ({ hash, material }, data) => native.digest(native.update(native.start(hash, material), data));

// operation is the native sign or verify. 6 and 1 stand for PSS and PKCS #1 v1.5.
function signing(operation, { name, hash, saltLength }, key, data, signature) {
  return guarded("OperationError", () => operation(key.material, hash ?? key.hash, data, name === "RSA-PSS" ? 6 : 1, saltLength, true, signature));
}

function crypt(decrypt, algorithm, { material, hash }, data) {
  const { name, iv, counter, length, label, additionalData, tagLength = 128 } = algorithm;
  if (name === "AES-GCM" && ![32, 64, 96, 104, 112, 120, 128].includes(tagLength)) throw operationError(`${tagLength} is not a valid AES-GCM tag length`);
  if (name === "AES-CTR" && (length < 1 || length > 128)) throw operationError("AES-CTR algorithm.length must be between 1 and 128");
  return guarded("OperationError", () => {
    if (name === "RSA-OAEP") return (decrypt ? native.rsaDecrypt : native.rsaEncrypt)(material, data, hash, label);
    return native.wholeCipher(native.startCipher(name.slice(4).toLowerCase(), decrypt, material, iv ?? counter, length ?? tagLength / 8), data, additionalData);
  });
}

function agree(theirs, ours, bits) {
  if (theirs.type !== "public") throw failure("InvalidAccessError", "algorithm.public must be a public key");
  if (theirs.name !== ours.name) throw failure("InvalidAccessError", "key algorithm mismatch");
  if (theirs.material.curve !== ours.material.curve) throw failure("InvalidAccessError", "Named curve mismatch");
  const secret = guarded("OperationError", () => native.agree(ours.material, theirs.material));
  if (bits === null) return secret;
  if (bits > secret.length * 8) throw operationError("derived bit length is too small");
  if (bits % 8) secret[bits >> 3] &= 0xff00 >> bits % 8;
  return secret.slice(0, Math.ceil(bits / 8));
}

function derive(algorithm, key, bits) {
  if (algorithm.public) return agree(algorithm.public, key, bits);
  const { name, hash, salt, info, iterations } = algorithm;
  if (bits === null || bits % 8) throw operationError("length must be a multiple of 8");
  if (name === "HKDF") return guarded("OperationError", () => native.hkdf(key.material, salt, info, bits / 8, hash));
  if (iterations === 0 || iterations >= 2 ** 31) throw operationError("iterations must be from 1 to 2147483647");
  return bits === 0 ? new Uint8Array() : native.pbkdf2(key.material, salt, iterations, bits / 8, hash);
}

const inside = Symbol();

class SubtleCrypto {
  constructor(token) {
    if (token !== inside) throw typeError("Illegal constructor", "ERR_ILLEGAL_CONSTRUCTOR");
  }
  async digest(algorithm, data) {
    return native.digest(native.update(native.start(normalize(algorithm, "digest").name), source(data, "digest", "2nd argument"))).buffer;
  }
  async generateKey(algorithm, extractable, usages) {
    usages = usageList(usages);
    return parts.webKeys.generate(normalize(algorithm, "generateKey"), !!extractable, usages);
  }
  async importKey(format, data, algorithm, extractable, usages) {
    [format, usages] = [formatOf(format), usageList(usages)];
    return parts.webKeys.importKey(format, data, normalize(algorithm, "importKey"), !!extractable, usages);
  }
  async exportKey(format, key) {
    return parts.webKeys.exportKey(formatOf(format), parts.cryptoKeys.stateOf(key));
  }
  async sign(algorithm, key, data) {
    source(data, "sign", "3rd argument");
    algorithm = normalize(algorithm, "sign");
    key = use(key, algorithm, "sign");
    return (key.type === "secret" ? mac(key, data) : signing(native.sign, algorithm, key, data)).buffer;
  }
  async verify(algorithm, key, signature, data) {
    source(signature, "verify", "3rd argument");
    source(data, "verify", "4th argument");
    algorithm = normalize(algorithm, "verify");
    key = use(key, algorithm, "verify");
    if (key.type !== "secret") return signing(native.verify, algorithm, key, data, signature);
    const expected = mac(key, data);
    return signature.byteLength === expected.length && native.timingSafeEqual(signature, expected);
  }
  async encrypt(algorithm, key, data) {
    algorithm = normalize(algorithm, "encrypt");
    return crypt(false, algorithm, use(key, algorithm, "encrypt"), source(data, "encrypt", "3rd argument")).buffer;
  }
  async decrypt(algorithm, key, data) {
    algorithm = normalize(algorithm, "decrypt");
    return crypt(true, algorithm, use(key, algorithm, "decrypt"), source(data, "decrypt", "3rd argument")).buffer;
  }
  async deriveBits(algorithm, key, length = null) {
    algorithm = normalize(algorithm, "deriveBits");
    return derive(algorithm, use(key, algorithm, "deriveBits"), length === null ? null : unsigned(length, "length")).buffer;
  }
  async deriveKey(algorithm, key, derived, extractable, usages) {
    [usages, algorithm] = [usageList(usages), normalize(algorithm, "deriveBits")];
    const [imported, sized] = [normalize(derived, "importKey"), normalize(derived, "keyLength")];
    const secret = derive(algorithm, use(key, algorithm, "deriveKey"), parts.webKeys.keyLength(sized));
    return parts.webKeys.adopt(secret, imported, !!extractable, usages);
  }
  async wrapKey(format, key, wrappingKey, algorithm) {
    [format, algorithm] = [formatOf(format), normalize(algorithm, "encrypt")];
    const wrapper = use(wrappingKey, algorithm, "wrapKey");
    const exported = parts.webKeys.exportKey(format, parts.cryptoKeys.stateOf(key));
    return crypt(false, algorithm, wrapper, format === "jwk" ? JSON.stringify({ __proto__: null, ...exported }) : exported).buffer;
  }
  async unwrapKey(format, wrapped, unwrappingKey, algorithm, keyAlgorithm, extractable, usages) {
    [format, usages] = [formatOf(format), usageList(usages)];
    [algorithm, keyAlgorithm] = [normalize(algorithm, "decrypt"), normalize(keyAlgorithm, "importKey")];
    let data = crypt(true, algorithm, use(unwrappingKey, algorithm, "unwrapKey"), source(wrapped, "unwrapKey", "2nd argument"));
    if (format === "jwk") {
      try {
        data = JSON.parse(native.text(data, "utf8"));
      } catch {
        throw failure("DataError", "Invalid wrapped JWK key"); // the parser's message would quote the plaintext
      }
    }
    return parts.webKeys.importKey(format, data, keyAlgorithm, !!extractable, usages);
  }
}
native.publish(SubtleCrypto);

exports.SubtleCrypto = SubtleCrypto;
exports.subtle = new SubtleCrypto(inside);
