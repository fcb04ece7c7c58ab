// Node's generateKey and generateKeyPair.
const { invalidType, invalidValue, unsupported } = native;
const { integer, object, later } = library("crypto").shared;
const { wrap, encoder, curveOf } = library("crypto").keys;

function generateKeySync(type, options) {
  if (typeof type !== "string") throw invalidType("type", "of type string", type);
  const { length } = object("options", options);
  if (type !== "aes" && type !== "hmac") throw invalidValue("type", "must be a supported key type", type);
  if (type === "aes" && ![128, 192, 256].includes(length)) throw invalidValue("options.length", "must be one of: 128, 192, 256", length);
  return wrap(native.fill(new Uint8Array(integer("options.length", length, 8) >> 3)));
}

function privateKey(type, options) {
  if (type === "ed25519") return native.generate("Ed25519");
  if (type === "x25519") return native.generate("X25519");
  if (type === "rsa") {
    const { modulusLength, publicExponent = 65537 } = object("options", options);
    return native.generate("RSA", integer("options.modulusLength", modulusLength, 0, 2 ** 32 - 1), integer("options.publicExponent", publicExponent, 0, 2 ** 32 - 1));
  }
  if (type === "ec") {
    const { namedCurve, paramEncoding = "named" } = object("options", options);
    if (typeof namedCurve !== "string") throw invalidType("options.namedCurve", "of type string", namedCurve);
    if (paramEncoding !== "named") throw unsupported(`The paramEncoding ${paramEncoding}`);
    return native.generate(curveOf(namedCurve));
  }
  if (["rsa-pss", "dsa", "dh", "ed448", "x448", "ml-", "slh-"].some((family) => type.startsWith(family))) throw unsupported(`The key type ${type}`);
  throw invalidValue("type", "must be a supported key type", type);
}

function generateKeyPairSync(type, options) {
  if (typeof type !== "string") throw invalidType("type", "of type string", type);
  const [writePublic, writePrivate] = ["public", "private"].map((sort) => {
    const encoding = options?.[`${sort}KeyEncoding`];
    return encoding == null ? wrap : encoder(`options.${sort}KeyEncoding`, sort, encoding);
  });
  const key = privateKey(type, options);
  return { publicKey: writePublic(native.publicOf(key)), privateKey: writePrivate(key) };
}

exports.generation = {
  generateKeySync, generateKeyPairSync,
  generateKey: (type, options, callback) => later(callback, generateKeySync(type, options)),
  generateKeyPair(type, options, callback) {
    if (typeof options === "function") [options, callback] = [undefined, options];
    const pair = generateKeyPairSync(type, options);
    later(callback, pair.publicKey, pair.privateKey);
  },
};
