// How Web Crypto makes, reads and writes keys. An algorithm here is a normalized one.
const { failure, unsupported, typeError, guarded, blockSizes, source } = library("crypto").webAlgorithms;
const { make } = library("crypto").cryptoKeys;

const isSecret = ({ entry }) => entry.kind === "aes" || entry.kind === "hmac" || entry.kind === "password";
const dataError = (message) => failure("DataError", message);
const wrongFormat = (format, name) => unsupported(`The format ${format} for ${name} keys`);

function checkUsages({ name, entry }, usages, ...types) {
  if (usages.some((usage) => !types.some((type) => entry[type].includes(usage)))) throw failure("SyntaxError", `Unsupported key usage for ${name} key`);
}

function finish(algorithm, type, material, extractable, usages, verb) {
  if (type !== "public" && !usages.some((usage) => algorithm.entry[type].includes(usage))) {
    throw failure("SyntaxError", `Usages cannot be empty when ${verb} a ${type} key.`);
  }
  return make(algorithm, type, material, extractable, usages);
}

// The curve's name, or "RSA".
function curveOf({ name, entry, namedCurve }) {
  if (entry.kind !== "ec") return entry.kind === "rsa" ? "RSA" : name;
  if (!["P-256", "P-384", "P-521"].includes(namedCurve)) throw unsupported(`The curve ${namedCurve}`);
  return namedCurve;
}

// The bits that a secret key needs, or null if any number will do.
function keyLength({ entry, hash, length }, errorName) {
  if (entry.kind === "password") return null;
  if (entry.kind === "aes" && ![128, 192, 256].includes(length)) throw failure("OperationError", "AES key length must be 128, 192, or 256 bits");
  if (length === 0) throw errorName ? failure(errorName, "Zero-length key is not supported") : typeError("Zero-length key is not supported");
  if (length % 8) throw unsupported("An HMAC key whose length is not a multiple of 8");
  return length ?? blockSizes[hash];
}

function generate(algorithm, extractable, usages) {
  if (isSecret(algorithm)) {
    checkUsages(algorithm, usages, "secret");
    return finish(algorithm, "secret", native.fill(new Uint8Array(keyLength(algorithm, "OperationError") / 8)), extractable, usages, "creating");
  }
  checkUsages(algorithm, usages, "public", "private");
  const curve = curveOf(algorithm);
  const exponent = algorithm.publicExponent?.reduce((sum, digit) => sum * 256 + digit, 0);
  if (curve === "RSA" && (exponent < 3 || exponent % 2 === 0)) throw failure("OperationError", "The publicExponent must be odd and at least 3");
  const key = guarded("OperationError", () => native.generate(curve, algorithm.modulusLength, exponent));
  const privateKey = finish(algorithm, "private", key, extractable, usages, "creating");
  return { publicKey: make(algorithm, "public", native.publicOf(key), true, usages), privateKey };
}

// Makes a CryptoKey of bytes or of one of Go's keys, if it suits the algorithm.
function adopt(material, algorithm, extractable, usages) {
  const { name, entry: { kind }, length } = algorithm;
  const type = native.isBytes(material) ? "secret" : material.type;
  if (type === "secret" ? !isSecret(algorithm) : material.kind !== kind) throw dataError("Invalid key type");
  checkUsages(algorithm, usages, type);
  if (kind === "ec" && material.curve !== curveOf(algorithm)) throw dataError("Named curve mismatch");
  if (kind === "password" && extractable) throw failure("SyntaxError", `${name} keys are not extractable`);
  if (kind === "aes" && ![16, 24, 32].includes(material.length)) throw dataError("Invalid key length");
  if (kind === "hmac" && material.length === 0) throw dataError("Zero-length key is not supported");
  if (kind === "hmac" && length !== undefined && length !== material.length * 8) throw dataError("Invalid key length");
  return finish(algorithm, type, material, extractable, usages, "importing");
}

// The value of a JWK's "alg", where Web Crypto defines one.
function jwkName({ name, entry, hash }, material) {
  if (entry.kind === "aes") return `A${material.length * 8}${name.slice(4)}`;
  if (name === "Ed25519") return name;
  if (!hash?.startsWith("SHA-")) return undefined;
  if (name === "RSA-OAEP") return hash === "SHA-1" ? name : `${name}-${hash.slice(4)}`;
  return (name === "HMAC" ? "HS" : name === "RSA-PSS" ? "PS" : "RS") + hash.slice(4);
}

function fromJWK(jwk, algorithm, extractable, usages) {
  const { name, entry } = algorithm;
  const secret = isSecret(algorithm);
  if (secret && (jwk.kty !== "oct" || typeof jwk.k !== "string")) throw dataError("Invalid keyData");
  if (usages.length > 0 && jwk.use !== undefined && jwk.use !== (entry.sign ? "sig" : "enc")) throw dataError('Invalid JWK "use" Parameter');
  if (jwk.ext === false && extractable) throw dataError('JWK "ext" Parameter and extractable mismatch');
  if (jwk.key_ops !== undefined) {
    if (!Array.isArray(jwk.key_ops)) throw typeError("key_ops cannot be converted to a sequence.");
    if (new Set(jwk.key_ops).size !== jwk.key_ops.length) throw dataError("Duplicate key operation");
    if (usages.some((usage) => !jwk.key_ops.includes(usage))) throw dataError("Key operations and usage mismatch");
  }
  const material = secret ? native.bytes(jwk.k, "base64url") : guarded("DataError", () => native.fromJWK(jwk, jwk.d !== undefined));
  if (jwk.alg !== undefined && !entry.deriveBits) {
    const expected = name === "ECDSA" ? `ES${algorithm.namedCurve.slice(2).replace("521", "512")}` : jwkName(algorithm, material);
    if (jwk.alg !== expected && !(name === "Ed25519" && jwk.alg === "EdDSA")) throw dataError('JWK "alg" does not match the requested algorithm');
  }
  return material;
}

function typeInFormat(format, algorithm) {
  if (isSecret(algorithm)) return format === "raw" || format === "raw-secret" ? "secret" : undefined;
  if (format === "pkcs8") return "private";
  return format === "spki" || (algorithm.entry.kind !== "rsa" && (format === "raw" || format === "raw-public")) ? "public" : undefined;
}

function importKey(format, data, algorithm, extractable, usages) {
  const curve = curveOf(algorithm);
  if (format === "jwk" && algorithm.entry.kind !== "password") {
    if (typeof data !== "object" || data === null || native.isBytes(data)) throw typeError("The key data must be a JSON Web Key.");
    checkUsages(algorithm, usages, isSecret(algorithm) ? "secret" : data.d === undefined ? "public" : "private");
    return adopt(fromJWK(data, algorithm, extractable, usages), algorithm, extractable, usages);
  }
  const type = typeInFormat(format, algorithm);
  if (!type) throw wrongFormat(format, algorithm.name);
  source(data, "importKey", "2nd argument");
  checkUsages(algorithm, usages, type);
  const material = type === "secret" ? native.bytes(data)
    : guarded("DataError", () => (format.startsWith("raw") ? native.rawKey(curve, data, false) : native.parseKey(data, format, type === "private")));
  if (!material) throw dataError("Invalid keyData");
  return adopt(material, algorithm, extractable, usages);
}

function exportKey(format, state) {
  const { name, entry, type, material, extractable, usages } = state;
  if (entry.kind === "password") throw failure("NotSupportedError", `${name} key export is not supported`);
  if (!extractable) throw failure("InvalidAccessError", "key is not extractable");
  if (format === "jwk") {
    const alg = jwkName(state, material);
    const jwk = { key_ops: [...usages], ext: true, ...(alg && { alg }) };
    return type === "secret" ? { ...jwk, kty: "oct", k: native.text(material, "base64url") } : native.toJWK(material, jwk);
  }
  const wanted = typeInFormat(format, state);
  if (!wanted) throw wrongFormat(format, name);
  if (wanted !== type) throw failure("InvalidAccessError", `Unable to export ${name} ${type} key using ${format} format`);
  return (type === "secret" ? native.bytes(material) : native.encodeKey(material, format.startsWith("raw") ? "raw-public" : format)).buffer;
}

exports.webKeys = { keyLength, generate, adopt, importKey, exportKey };
