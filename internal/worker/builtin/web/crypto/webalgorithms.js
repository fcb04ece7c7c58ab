// Web Crypto's algorithms, and the reading of its arguments.
const failure = (name, message) => new (library("eventtarget").DOMException)(message, name);
const unsupported = (what) => failure("NotSupportedError", `${what} is not supported in the sandbox`);
const typeError = (message, code = "ERR_INVALID_ARG_TYPE") => native.error("TypeError", code, message);

// Runs a native, and throws its failure under one of the web's names.
function guarded(name, work) {
  try {
    return work();
  } catch (cause) {
    throw failure(cause.code === "ERR_NOT_SUPPORTED" ? "NotSupportedError" : name, cause.message);
  }
}

// In bits. An HMAC key is one block long unless the script says otherwise.
const blockSizes = { __proto__: null, "SHA-1": 512, "SHA-256": 512, "SHA-384": 1024, "SHA-512": 1024, "SHA3-256": 1088, "SHA3-384": 832, "SHA3-512": 576 };

function source(value, method, position) {
  if (native.isBytes(value)) return value;
  throw typeError(`Failed to execute '${method}' on 'SubtleCrypto': ${position} is not instance of ArrayBuffer, Buffer, TypedArray, or DataView.`);
}

function unsigned(value, name, bits = 32) {
  const n = Math.trunc(+value);
  if (n >= 0 && n < 2 ** bits) return n;
  throw typeError(`${name} is outside the expected range of 0 to ${2 ** bits - 1}.`, "ERR_OUT_OF_RANGE");
}

// Readers of an algorithm's members.
const buffer = (value, name, operation) => native.bytes(source(value, operation, name));
const long = (value, name) => unsigned(value, name);
const short = (value, name) => unsigned(value, name, 16);
const octet = (value, name) => unsigned(value, name, 8);
const hash = (value) => normalize(value, "digest").name;
const text = (value) => `${value}`;
const key = (value) => library("crypto").cryptoKeys.stateOf(value);

// For each operation, the name of its dictionary and then its members. One that ends in "?" is optional.
const none = ["Algorithm", {}];
const signs = (params) => ({ sign: params, verify: params, secret: ["sign", "verify"], private: ["sign"], public: ["verify"] });
const encrypts = (params) => ({
  encrypt: params, decrypt: params,
  secret: ["encrypt", "decrypt", "wrapKey", "unwrapKey"], private: ["decrypt", "unwrapKey"], public: ["encrypt", "wrapKey"],
});
const derives = (params) => ({ deriveBits: params, secret: ["deriveKey", "deriveBits"], private: ["deriveKey", "deriveBits"], public: [] });
const aes = { kind: "aes", generateKey: ["AesKeyGenParams", { length: short }], importKey: none, keyLength: ["AesDerivedKeyParams", { length: short }] };
const hmacKey = ["HmacImportParams", { hash, "length?": long }];
const rsa = {
  kind: "rsa", importKey: ["RsaHashedImportParams", { hash }],
  generateKey: ["RsaHashedKeyGenParams", { modulusLength: long, publicExponent: buffer, hash }],
};
const ec = { kind: "ec", generateKey: ["EcKeyGenParams", { namedCurve: text }], importKey: ["EcKeyImportParams", { namedCurve: text }] };
const password = { kind: "password", importKey: none, keyLength: none };
const agreement = derives(["EcdhKeyDeriveParams", { public: key }]);

// By the name in upper case. secret, private and public list the usages of such a key.
const algorithms = { __proto__: null };
const define = (name, family, operations) => (algorithms[name.toUpperCase()] = Object.assign({ __proto__: null, name }, family, operations));
for (const name in blockSizes) define(name, { digest: none });
define("HMAC", { kind: "hmac", generateKey: ["HmacKeyGenParams", hmacKey[1]], importKey: hmacKey, keyLength: hmacKey }, signs(none));
define("AES-GCM", aes, encrypts(["AeadParams", { iv: buffer, "additionalData?": buffer, "tagLength?": octet }]));
define("AES-CBC", aes, encrypts(["AesCbcParams", { iv: buffer }]));
define("AES-CTR", aes, encrypts(["AesCtrParams", { counter: buffer, length: octet }]));
define("RSASSA-PKCS1-v1_5", rsa, signs(none));
define("RSA-PSS", rsa, signs(["RsaPssParams", { saltLength: long }]));
define("RSA-OAEP", rsa, encrypts(["RsaOaepParams", { "label?": buffer }]));
define("ECDSA", ec, signs(["EcdsaParams", { hash }]));
define("ECDH", ec, agreement);
define("Ed25519", { kind: "ed25519", generateKey: none, importKey: none }, signs(none));
define("X25519", { kind: "x25519", generateKey: none, importKey: none }, agreement);
define("HKDF", password, derives(["HkdfParams", { hash, salt: buffer, info: buffer }]));
define("PBKDF2", password, derives(["Pbkdf2Params", { hash, iterations: long, salt: buffer }]));

function absent(member, dictionary) {
  const problem = `passed algorithm cannot be converted to '${dictionary}' because '${member}' is required in '${dictionary}'.`;
  return typeError(`Failed to normalize algorithm: ${problem}`, "ERR_MISSING_OPTION");
}

// Gives a checked copy of the members that the operation reads, with the algorithm's name and its entry above.
function normalize(given, operation) {
  if (typeof given !== "object" || given === null) given = { name: `${given}` };
  const { name } = given;
  if (name === undefined) throw absent("name", "Algorithm");
  const entry = algorithms[`${name}`.toUpperCase()];
  if (!entry) throw unsupported(`The algorithm ${name}`);
  if (!entry[operation]) throw failure("NotSupportedError", `The algorithm ${name} has no operation ${operation}`);
  const result = { __proto__: null, name: entry.name, entry };
  if (entry[operation] === none) return result;
  const [dictionary, members] = entry[operation];
  for (const spelling of Object.keys(members)) {
    const optional = spelling.endsWith("?");
    const member = optional ? spelling.slice(0, -1) : spelling;
    const value = given[member];
    if (value !== undefined) result[member] = members[spelling](value, member, operation);
    else if (!optional) throw absent(member, dictionary);
  }
  return result;
}

const allUsages = ["encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits", "wrapKey", "unwrapKey"];

function usageList(given) {
  if (typeof given !== "object" || !given?.[Symbol.iterator]) throw typeError("The key usages cannot be converted to a sequence.");
  const usages = [...given].map(text);
  const unknown = usages.find((usage) => !allUsages.includes(usage));
  if (unknown !== undefined) throw typeError(`'${unknown}' is not a valid enum value of type KeyUsage.`, "ERR_INVALID_ARG_VALUE");
  return usages;
}

exports.webAlgorithms = { failure, unsupported, typeError, guarded, blockSizes, source, unsigned, normalize, usageList };
