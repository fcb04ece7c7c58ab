// Hashes, ciphers and signers are streams, but most scripts never use them so. Their base class
// inherits from node:stream's, and an object runs its constructor, only when that is first needed.

// Whether a missing property may be one of a stream's. Promises, JSON and printing ask for the others.
const ofStream = (key) =>
  typeof key === "symbol" ? key === Symbol.asyncIterator || key === Symbol.asyncDispose : key !== "then" && key !== "toJSON" && !(key in Object.prototype);

// parent is the name of a class of node:stream.
exports.streamable = (parent) => {
  let start;
  class Streamable {
    #options;
    #started = false;
    constructor(options) { this.#options = options; }
    static {
      start = (self) => {
        if (!(#started in self) || self.#started) return false;
        self.#started = true;
        inherit().call(self, self.#options);
        return true;
      };
    }
  }

  function inherit() {
    const Parent = native.streamModule()[parent];
    Object.setPrototypeOf(Streamable.prototype, Parent.prototype);
    return Parent;
  }

  // Whatever a stream does begins by reading one of these.
  for (const name of ["_readableState", "_writableState", "_events", "allowHalfOpen"]) {
    Object.defineProperty(Streamable.prototype, name, {
      get() { return start(this) ? this[name] : undefined; },
      set(value) {
        start(this);
        Object.defineProperty(this, name, { value, writable: true, enumerable: true, configurable: true });
      },
      configurable: true,
    });
  }
  Object.setPrototypeOf(Streamable.prototype, new Proxy({}, {
    get: (plain, key, self) => Reflect.get(ofStream(key) ? inherit().prototype : plain, key, self),
    has: (plain, key) => key in (ofStream(key) ? inherit().prototype : plain),
    getPrototypeOf: () => inherit().prototype,
  }));
  return Streamable;
};
