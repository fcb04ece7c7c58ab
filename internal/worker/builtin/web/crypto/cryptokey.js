// CryptoKey. Operations read a key's state, never the copies that it shows to a script.
const inside = Symbol();

let find;
class CryptoKey {
  #state;
  #algorithm;
  #usages;
  static { find = (key) => (typeof key === "object" && key !== null && #state in key ? key.#state : undefined); }
  constructor(token, state) {
    if (token !== inside) throw native.error("TypeError", "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
    this.#state = state;
  }
  get type() { return this.#state.type; }
  get extractable() { return this.#state.extractable; }
  get algorithm() { return (this.#algorithm ??= describe(this.#state)); }
  get usages() { return (this.#usages ??= [...this.#state.usages]); }
  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    if (depth < 0 || !find(this)) return this;
    const { type, extractable, algorithm, usages } = this;
    return `CryptoKey ${inspect({ type, extractable, algorithm, usages }, { ...options, depth: options.depth == null ? null : options.depth - 1 })}`;
  }
}
native.publish(CryptoKey);

function describe({ name, entry, hash, material }) {
  switch (entry.kind) {
    case "aes": return { name, length: material.length * 8 };
    case "hmac": return { name, length: material.length * 8, hash: { name: hash } };
    case "ec": return { name, namedCurve: material.curve };
    case "rsa": {
      const digits = [];
      for (let rest = material.exponent; rest > 0; rest >>>= 8) digits.unshift(rest & 255);
      return { name, modulusLength: material.bits, publicExponent: new Uint8Array(digits), hash: { name: hash } };
    }
  }
  return { name };
}

exports.CryptoKey = CryptoKey;
exports.cryptoKeys = {
  find,
  stateOf(key) {
    const state = find(key);
    if (!state) throw native.invalidType("key", "an instance of CryptoKey", key);
    return state;
  },
  // material is a Uint8Array or one of Go's keys. The key gets those of the usages that its type can have.
  make({ name, entry, hash }, type, material, extractable, wanted) {
    return new CryptoKey(inside, { name, entry, hash, type, material, extractable, usages: entry[type].filter((usage) => wanted.includes(usage)) });
  },
};
