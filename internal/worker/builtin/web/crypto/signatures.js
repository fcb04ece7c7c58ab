// Node's sign and verify, whole and in pieces.
const { error, invalidValue, unsupported } = native;
const { output, view, attempt } = library("crypto").shared;
const { keyOf } = library("crypto").keys;

// The arguments that the natives sign and verify share.
function signing(given, isPrivate, hash, data) {
  if (isPrivate && !given) throw error("Error", "ERR_CRYPTO_SIGN_KEY_REQUIRED", "No key provided to sign");
  const key = keyOf(given, isPrivate);
  const { padding = 1, saltLength = -2, dsaEncoding = "der", context } = given;
  if (padding !== padding >> 0) throw invalidValue("options.padding", "is invalid", padding);
  if (saltLength !== saltLength >> 0) throw invalidValue("options.saltLength", "is invalid", saltLength);
  if (dsaEncoding !== "der" && dsaEncoding !== "ieee-p1363") throw invalidValue("options.dsaEncoding", "is invalid", dsaEncoding);
  if (context?.byteLength > 0) throw unsupported("A signature's context");
  return [key, hash, data, padding, saltLength, dsaEncoding !== "der"];
}

let finish;
class Signing extends library("crypto").streamable("Writable") {
  #hash;
  #state;
  static {
    finish = (self, key, isPrivate) => {
      const args = signing(key, isPrivate, self.#hash, self.#running());
      self.#state = undefined;
      return args;
    };
  }
  constructor(algorithm, options) {
    super(options);
    this.#state = native.start((this.#hash = algorithm));
  }
  #running() {
    if (!this.#state) throw error("Error", "ERR_CRYPTO_INVALID_STATE", "Not initialised");
    return this.#state;
  }
  update(data, encoding) {
    native.update(this.#running(), data, encoding);
    return this;
  }
  _write(chunk, encoding, done) {
    this.update(chunk, encoding);
    done();
  }
}

class Sign extends Signing {
  sign(key, encoding) { return output(native.text(native.sign(...finish(this, key, true)), encoding)); }
}

class Verify extends Signing {
  verify(key, signature, encoding) {
    signature = view("signature", signature, encoding);
    return native.verify(...finish(this, key, false), signature);
  }
}

exports.signatures = {
  Sign, Verify,
  createSign: (algorithm, options) => new Sign(algorithm, options),
  createVerify: (algorithm, options) => new Verify(algorithm, options),
  sign(algorithm, data, key, callback) {
    const args = signing(key, true, algorithm, view("data", data));
    return attempt(callback, () => output(native.sign(...args)));
  },
  verify(algorithm, data, key, signature, callback) {
    const args = [...signing(key, false, algorithm, view("data", data)), view("signature", signature)];
    return attempt(callback, () => native.verify(...args));
  },
};
