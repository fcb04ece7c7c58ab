// KeyObject, and the forms in which Node's functions take and give keys.
const { error, invalidType, invalidValue, unsupported } = native;
const { anyBytes, output, bytes, view, object } = library("crypto").shared;
const anyKey = "of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, KeyObject, or CryptoKey";
const curveNames = { __proto__: null, "P-256": "prime256v1", "P-384": "secp384r1", "P-521": "secp521r1" };
const inside = Symbol();

// A key's material is a Uint8Array if it is secret, and otherwise one of Go's keys.
const typeOf = (material) => (native.isBytes(material) ? "secret" : material.type);
const wrongType = (type, expected) => error("TypeError", "ERR_CRYPTO_INVALID_KEY_OBJECT_TYPE", `Invalid key object type ${type}, expected ${expected}.`);

let own;
class KeyObject {
  #material;
  static { own = (key) => (typeof key === "object" && key !== null && #material in key ? key.#material : undefined); }
  constructor(token, material) {
    if (token !== inside) throw invalidValue("type", "is invalid", token);
    this.#material = material;
  }
  static from(key) {
    const state = library("crypto").cryptoKeys.find(key);
    if (!state) throw invalidType("key", "an instance of CryptoKey", key);
    return wrap(materialOf(key));
  }
  get type() { return typeOf(this.#material); }
  equals(other) {
    if (!own(other)) throw invalidType("otherKeyObject", "an instance of KeyObject", other);
    return sameKey(this, other);
  }
  toCryptoKey(algorithm, extractable, usages) {
    const { webAlgorithms, webKeys } = library("crypto");
    return webKeys.adopt(this.#material, webAlgorithms.normalize(algorithm, "importKey"), !!extractable, webAlgorithms.usageList(usages));
  }
  get [Symbol.toStringTag]() { return "KeyObject"; }
}

class SecretKeyObject extends KeyObject {
  get symmetricKeySize() { return own(this).length; }
  export(options = {}) {
    const { format } = object("options", options);
    if (format === "jwk") return { kty: "oct", k: native.text(own(this), "base64url") };
    if (format !== undefined && format !== "buffer") throw invalidValue("options.format", "must be one of: undefined, 'buffer', 'jwk'", format);
    return output(native.bytes(own(this)));
  }
}

class AsymmetricKeyObject extends KeyObject {
  get asymmetricKeyType() { return own(this).kind; }
  get asymmetricKeyDetails() {
    const { kind, bits, exponent, curve } = own(this);
    if (kind === "rsa") return { modulusLength: bits, publicExponent: BigInt(exponent) };
    return kind === "ec" ? { namedCurve: curveNames[curve] } : {};
  }
  export(options) { return encoder("options", own(this).type, options)(own(this)); }
}
class PublicKeyObject extends AsymmetricKeyObject {}
class PrivateKeyObject extends AsymmetricKeyObject {}

const classes = { secret: SecretKeyObject, public: PublicKeyObject, private: PrivateKeyObject };
const wrap = (material) => new classes[typeOf(material)](inside, material);

function materialOf(key) {
  return own(key) ?? (key?.[Symbol.toStringTag] === "CryptoKey" ? library("crypto").cryptoKeys.find(key)?.material : undefined);
}

// sameKey compares the material of KeyObjects or CryptoKeys. Other values have none, and so the same.
function sameKey(one, other) {
  const a = materialOf(one), b = materialOf(other);
  if (!a || !b) return a === b;
  if (typeOf(a) !== typeOf(b)) return false;
  return native.isBytes(a) ? a.length === b.length && native.timingSafeEqual(a, b) : native.sameKey(a, b);
}

// Checks the options for writing a public or a private key, and gives the function that does so.
function encoder(name, sort, options) {
  const { format, type, cipher, passphrase } = object(name, options);
  if (sort === "private" && (cipher != null || passphrase !== undefined)) throw unsupported("An encrypted private key (PKCS #8 or PEM)");
  if (format === "jwk") return (key) => native.toJWK(key, {});
  if (format === `raw-${sort}`) return (key) => pointAs(output(native.encodeKey(key, format)), key.kind === "ec" && sort === "public" && type === "compressed");
  if (format !== "pem" && format !== "der") throw invalidValue(`${name}.format`, "is invalid", format);
  const known = type === "pkcs1" || (sort === "public" ? type === "spki" : type === "pkcs8" || type === "sec1");
  if (!known) throw invalidValue(`${name}.type`, "is invalid", type);
  return (key) => output(native.encodeKey(key, type, format === "pem"));
}

function pointAs(point, compressed) {
  if (!compressed) return point;
  point[0] = 2 + (point[point.length - 1] & 1);
  return point.subarray(0, (point.length + 1) / 2);
}

function parse(given, isPrivate) {
  if (typeof given === "string" || native.isBytes(given)) return native.parseKey(given, "pem", isPrivate);
  if (typeof given !== "object" || given === null) throw invalidType("key", anyKey, given);
  const { key, format = "pem", type, encoding } = given;
  if (format === "jwk") return native.fromJWK(object("key.key", key), isPrivate);
  if (typeof key !== "string" && !native.isBytes(key)) throw invalidType("key.key", anyKey, key);
  if (format === "raw-public" || format === "raw-private") throw unsupported(`Reading a key in the format ${format}`);
  if (format !== "pem" && format !== "der") throw invalidValue("key.format", "is invalid", format);
  const known = type === "pkcs1" || type === "pkcs8" || type === "sec1" || (type === "spki" && !isPrivate);
  if (format === "der" && !known) throw invalidValue("key.type", "is invalid", type);
  return native.parseKey(view("key", key, encoding), format === "pem" ? format : type, isPrivate);
}

// Go's key for any form of an argument. Where a public key is wanted, a private one will do.
function keyOf(given, isPrivate) {
  const material = materialOf(given) ?? materialOf(given?.key) ?? parse(given, isPrivate);
  const type = typeOf(material);
  if (isPrivate ? type !== "private" : type === "secret") throw wrongType(type, isPrivate ? "private" : "private or public");
  return material;
}

function secretOf(name, key) {
  const material = materialOf(key);
  if (!material) throw invalidType(name, anyKey, key);
  if (typeOf(material) !== "secret") throw wrongType(material.type, "secret");
  return material;
}

// A curve's name in a JWK, from that or from OpenSSL's.
function curveOf(name) {
  if (typeof name !== "string") throw invalidType("curve", "of type string", name);
  const curve = Object.keys(curveNames).find((nist) => nist === name || curveNames[nist] === name);
  if (curve) return curve;
  if (["sec", "prime", "brainpool", "P-192", "P-224"].some((family) => name.startsWith(family))) throw unsupported(`The curve ${name}`);
  throw error("TypeError", "ERR_CRYPTO_INVALID_CURVE", "Invalid EC curve name");
}

exports.keys = {
  KeyObject, wrap, encoder, keyOf, secretOf, curveOf, pointAs, sameKey,
  createSecretKey: (key, encoding) => wrap(bytes("key", key, encoding, `an instance of ${anyBytes}`)),
  createPublicKey(key) {
    const material = materialOf(key) ?? materialOf(key?.key);
    if (material && typeOf(material) !== "private") throw wrongType(typeOf(material), "private");
    return wrap(native.publicOf(material ?? parse(key, false)));
  },
  createPrivateKey(key) {
    if (materialOf(key)) throw invalidType("key", "of type string or an instance of ArrayBuffer, Buffer, TypedArray, DataView, or URL", key);
    return wrap(parse(key, true));
  },
};
