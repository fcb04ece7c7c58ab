// Ties the objects that scripts hold to the records behind them, and prints them as Node does.

const isObject = (v) => (typeof v === "object" && v !== null) || typeof v === "function";

class Given {
  constructor(object) { return object; }
}

// kind makes a private field for one interface. `new Kind(object, record)` adds it to object.
function kind(name) {
  return class extends Given {
    #record;
    constructor(object, record) {
      super(object);
      this.#record = record;
    }
    static find(v) { return isObject(v) && #record in v ? v.#record : undefined; }
    static of(v) {
      if (typeof v === "object" && v !== null && #record in v) return v.#record;
      throw native.invalidThis(name);
    }
  };
}

// publish finishes an interface. fields gives what is printed for an instance.
function publish(to, Class, fields) {
  native.publish(Class);
  Object.defineProperty(Class.prototype, Symbol.for("nodejs.util.inspect.custom"), {
    configurable: true,
    writable: true,
    value(depth, options, inspect) {
      if (depth < 0) return options.stylize(`[${Class.name}]`, "special");
      return `${Class.name} ${inspect(fields(this), { ...options, depth: options.depth === null ? null : options.depth - 1 })}`;
    },
  });
  to[Class.name] = Class;
}

const Readable = kind("ReadableStream"), Writable = kind("WritableStream");

exports.shells = { isObject, kind, publish, Readable, Writable };
exports.isReadableStream = (v) => Readable.find(v) !== undefined;
exports.isWritableStream = (v) => Writable.find(v) !== undefined;
exports.isDisturbed = (stream) => Readable.of(stream).disturbed;
exports.isErrored = (stream) => (Writable.find(stream) ?? Readable.of(stream)).state === "errored";
