// Node's HKDF and scrypt.
const { error, outOfRange } = native;
const { output, integer, view, secret, later } = library("crypto").shared;

function hkdfSync(digest, key, salt, info, length) {
  [key, salt, info] = [secret("ikm", key), view("salt", salt), view("info", info)];
  if (info.byteLength > 1024) throw outOfRange("info", "at most 1024 bytes", info.byteLength);
  if (integer("length", length, 0) === 0) throw new Error("HKDF derivation failed");
  return native.hkdf(key, salt, info, length, digest).buffer;
}

// An option has two names, and 0 stands for its default.
function option(options, short, long, otherwise) {
  if (options[short] !== undefined && options[long] !== undefined) {
    throw error("TypeError", "ERR_INCOMPATIBLE_OPTION_PAIR", `Option "${short}" cannot be used in combination with option "${long}"`);
  }
  const name = options[short] === undefined ? long : short;
  return integer(name, options[name] ?? 0, 0, 2 ** 32 - 1) || otherwise;
}

function scryptSync(password, salt, keylen, options) {
  options ??= {};
  return output(native.scrypt(
    view("password", password), view("salt", salt), integer("keylen", keylen, 0),
    option(options, "N", "cost", 16384), option(options, "r", "blockSize", 8), option(options, "p", "parallelization", 1),
    integer("maxmem", options.maxmem ?? 0, 0, Number.MAX_SAFE_INTEGER) || 32 << 20,
  ));
}

exports.derivation = {
  hkdfSync, scryptSync,
  hkdf: (digest, key, salt, info, length, callback) => later(callback, hkdfSync(digest, key, salt, info, length)),
  scrypt(password, salt, keylen, options, callback) {
    if (callback === undefined) [options, callback] = [undefined, options];
    later(callback, scryptSync(password, salt, keylen, options));
  },
};
