// Node's ciphers: AES in pieces, and RSA.
const { error, invalidType, invalidValue, unsupported } = native;
const { output, bytes, view, secret } = library("crypto").shared;

const ciphers = { __proto__: null };
for (const bits of [128, 192, 256]) {
  for (const mode of ["cbc", "ctr", "gcm"]) ciphers[`aes-${bits}-${mode}`] = { bits, mode };
  ciphers[`aes${bits}`] = { bits, mode: "cbc" };
  ciphers[`id-aes${bits}-gcm`] = { bits, mode: "gcm" };
}

const invalidState = (operation) => error("Error", "ERR_CRYPTO_INVALID_STATE", operation ? `Invalid state for operation ${operation}` : "Invalid state");
const invalidTag = (length) => error("TypeError", "ERR_CRYPTO_INVALID_AUTH_TAG", `Invalid authentication tag length: ${length}`);

let tagOf, setTag;
class Ciphering extends library("crypto").streamable("Transform") {
  #state; // undefined after final
  #decrypt;
  #tagLength; // undefined unless the mode is GCM
  #tag;
  #additional = [];
  #begun = false;
  #padded = true;
  #decoder;
  static {
    tagOf = (self) => self.#tag;
    setTag = (self, tag) => {
      if (!self.#state || !self.#tagLength || self.#tag) throw invalidState("setAuthTag");
      if (tag.length !== self.#tagLength) throw invalidTag(tag.length);
      self.#tag = tag;
    };
  }
  constructor(decrypt, name, key, iv, options) {
    super(options);
    if (typeof name !== "string") throw invalidType("cipher", "of type string", name);
    key = secret("key", key, options?.encoding);
    iv = iv === null ? undefined : view("iv", iv);
    const cipher = ciphers[name.toLowerCase()];
    if (!cipher) throw error("Error", "ERR_CRYPTO_UNKNOWN_CIPHER", `Unknown cipher: ${name} is not supported in the sandbox, which has AES-GCM, AES-CBC and AES-CTR`);
    if (key.byteLength * 8 !== cipher.bits) throw error("RangeError", "ERR_CRYPTO_INVALID_KEYLEN", "Invalid key length");
    if (cipher.mode === "gcm") {
      const length = (this.#tagLength = options?.authTagLength ?? 16);
      if (length !== length >>> 0) throw invalidValue("options.authTagLength", "is invalid", length);
      if (length !== 4 && length !== 8 && (length < 12 || length > 16)) throw invalidTag(length);
    }
    this.#decrypt = decrypt;
    this.#state = native.startCipher(cipher.mode, decrypt, key, iv, this.#tagLength ?? 128);
  }
  // A character, or a group of base64, may span two results.
  #give(data, encoding, method) {
    const buffer = output(data);
    if (!encoding || encoding === "buffer") return buffer;
    const decoder = new (native.decoderModule().StringDecoder)(encoding);
    this.#decoder ??= decoder;
    if (this.#decoder.encoding !== decoder.encoding) throw invalidValue("outputEncoding", `cannot be changed from '${this.#decoder.encoding}'`, encoding);
    return this.#decoder[method](buffer);
  }
  update(data, inputEncoding, outputEncoding) {
    if (!this.#state) throw new Error("Trying to add data in unsupported state");
    if (inputEncoding === "hex" && typeof data === "string" && data.length % 2) throw invalidValue("encoding", `is invalid for data of length ${data.length}`, "hex");
    const result = native.updateCipher(this.#state, data, inputEncoding, this.#padded);
    this.#begun ||= result.length > 0;
    return this.#give(result, outputEncoding, "write");
  }
  final(encoding) {
    const state = this.#state;
    if (!state) throw invalidState();
    this.#state = undefined;
    const additional = this.#additional.length > 1 ? library("buffer").Buffer.concat(this.#additional) : this.#additional[0];
    let last = native.finishCipher(state, this.#padded, additional, this.#tag);
    if (this.#tagLength && !this.#decrypt) [this.#tag, last] = [last, new Uint8Array()];
    return this.#give(last, encoding, "end");
  }
  setAutoPadding(padded) {
    if (!this.#state) throw invalidState("setAutoPadding");
    this.#padded = !!padded;
    return this;
  }
  setAAD(data, options) {
    data = bytes("aadbuf", data, options?.encoding);
    if (!this.#state || !this.#tagLength || this.#begun) throw invalidState("setAAD");
    this.#additional.push(data);
    return this;
  }
  _transform(chunk, encoding, done) { done(null, this.update(chunk, encoding)); }
  _flush(done) {
    try {
      this.push(this.final());
    } catch (failure) {
      return done(failure);
    }
    done();
  }
}

class Cipheriv extends Ciphering {
  constructor(name, key, iv, options) { super(false, name, key, iv, options); }
  getAuthTag() {
    if (!tagOf(this)) throw invalidState("getAuthTag");
    return output(native.bytes(tagOf(this)));
  }
}

class Decipheriv extends Ciphering {
  constructor(name, key, iv, options) { super(true, name, key, iv, options); }
  setAuthTag(tag, encoding) {
    setTag(this, bytes("buffer", tag, encoding));
    return this;
  }
}

function rsa(operation, isPrivate, given, data) {
  const key = library("crypto").keys.keyOf(given, isPrivate);
  const { padding = 4, oaepHash = "sha1", oaepLabel, mgf1Hash, encoding } = given;
  if (padding !== 1 && padding !== 4) throw unsupported(`RSA encryption with ${padding === 3 ? "RSA_NO_PADDING" : `the padding ${padding}`}`);
  if (mgf1Hash !== undefined && mgf1Hash !== oaepHash) throw unsupported("An mgf1Hash that differs from oaepHash");
  const label = oaepLabel === undefined ? undefined : view("key.oaepLabel", oaepLabel, encoding);
  return output(operation(key, view("buffer", data, encoding), padding === 4 ? oaepHash : undefined, label));
}

exports.ciphers = {
  Cipheriv, Decipheriv,
  createCipheriv: (name, key, iv, options) => new Cipheriv(name, key, iv, options),
  createDecipheriv: (name, key, iv, options) => new Decipheriv(name, key, iv, options),
  getCiphers: () => Object.keys(ciphers).sort(),
  publicEncrypt: (key, data) => rsa(native.rsaEncrypt, false, key, data),
  privateDecrypt: (key, data) => rsa(native.rsaDecrypt, true, key, data),
};
