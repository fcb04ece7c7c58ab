// Node's key agreement: diffieHellman and ECDH.
const { error } = native;
const { output, bytes, view, object, attempt } = library("crypto").shared;
const { keyOf, curveOf, pointAs } = library("crypto").keys;

const missing = (sort) => error("Error", "ERR_CRYPTO_OPERATION_FAILED", `Failed to get ECDH ${sort} key`);

function point(key, encoding, format = "uncompressed") {
  if (!["uncompressed", "compressed", "hybrid"].includes(format)) throw error("TypeError", "ERR_CRYPTO_ECDH_INVALID_FORMAT", `Invalid ECDH format: ${format}`);
  if (format === "hybrid") throw native.unsupported("The point format hybrid");
  return output(native.text(pointAs(native.encodeKey(key, "raw-public"), format === "compressed"), encoding));
}

class ECDH {
  #curve;
  #key;
  constructor(curve) { this.#curve = curveOf(curve); }
  static convertKey(key, curve, inputEncoding, outputEncoding, format) {
    const parsed = native.rawKey(curveOf(curve), view("key", key, inputEncoding), false);
    if (!parsed) throw error("Error", "ERR_CRYPTO_OPERATION_FAILED", "Failed to convert Buffer to EC_POINT");
    return point(parsed, outputEncoding, format);
  }
  generateKeys(encoding, format) {
    this.#key = native.generate(this.#curve);
    return this.getPublicKey(encoding, format);
  }
  getPublicKey(encoding, format) {
    if (!this.#key) throw missing("public");
    return point(this.#key, encoding, format);
  }
  // Node gives and takes the scalar as a number, of any length.
  getPrivateKey(encoding) {
    if (!this.#key) throw missing("private");
    return output(native.text(trimmed(native.encodeKey(this.#key, "raw-private")), encoding));
  }
  setPrivateKey(given, encoding) {
    const digits = trimmed(bytes("key", given, encoding));
    const scalar = new Uint8Array(Math.max(Math.ceil(this.#curve.slice(2) / 8), digits.length));
    scalar.set(digits, scalar.length - digits.length);
    const key = native.rawKey(this.#curve, scalar, true);
    if (!key) throw error("RangeError", "ERR_CRYPTO_INVALID_KEYTYPE", "Private key is not valid for specified curve.");
    this.#key = key;
    return this;
  }
  computeSecret(other, inputEncoding, outputEncoding) {
    const theirs = native.rawKey(this.#curve, view("key", other, inputEncoding), false);
    if (!this.#key) throw error("RangeError", "ERR_CRYPTO_INVALID_KEYPAIR", "Invalid key pair");
    if (!theirs) throw error("Error", "ERR_CRYPTO_ECDH_INVALID_PUBLIC_KEY", "Public key is not valid for specified curve");
    return output(native.text(native.agree(this.#key, theirs), outputEncoding));
  }
}

const trimmed = (digits) => digits.subarray(Math.max(digits.findIndex((digit) => digit !== 0), 0));

exports.exchange = {
  ECDH,
  createECDH: (curve) => new ECDH(curve),
  diffieHellman(options, callback) {
    const { privateKey, publicKey } = object("options", options);
    const [ours, theirs] = [keyOf(privateKey, true), keyOf(publicKey, false)];
    return attempt(callback, () => output(native.agree(ours, theirs)));
  },
};
