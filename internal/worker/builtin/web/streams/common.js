// What every kind of stream uses: promises, arguments and the queue.

const { isObject } = library("streams").shells;
const { apply } = Reflect;
const Promise = native.intrinsic("Promise"), then = native.intrinsic("Promise.prototype.then");

const nothing = () => {};
const settled = new Promise((resolve) => resolve());
const resolved = (value) => new Promise((resolve) => resolve(value));
const rejected = (reason) => new Promise((_, reject) => reject(reason));
// upon is `then`, whatever a script has done to Promise.prototype.
const upon = Function.prototype.call.bind(then);
const later = (callback) => upon(settled, callback);

// The instances of a bare class inherit nothing, so their fields are safe from setters on Object.prototype.
const bare = (Class) => Object.setPrototypeOf(Class.prototype, null);

// A Deferred is a promise and the means to settle it.
class Deferred {
  static { bare(this); }
  constructor() {
    this.pending = true;
    this.promise = new Promise((resolve, reject) => {
      this.fulfil = resolve;
      this.reject = reject;
    });
  }
  resolve(value) {
    this.pending = false;
    this.fulfil(value);
    return this;
  }
  // fail rejects, without that counting as unhandled. If it is too late, it gives a new Deferred.
  fail(reason) {
    if (!this.pending) return new Deferred().fail(reason);
    this.pending = false;
    upon(this.promise, undefined, nothing);
    this.reject(reason);
    return this;
  }
}

// promising runs the body of a method that returns a promise, and so never throws.
function promising(body) {
  try {
    return body();
  } catch (reason) {
    return rejected(reason);
  }
}

const invalidState = (problem) => native.error("TypeError", "ERR_INVALID_STATE", `Invalid state: ${problem}`);
const illegalConstructor = () => native.error("TypeError", "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");

function badRange(name, value) {
  return native.error("RangeError", "ERR_INVALID_ARG_VALUE", native.invalidValue(name, "is invalid", value).message);
}

function dictionary(name, value) {
  if (value != null && !isObject(value)) throw native.invalidType(name, "of type object", value);
  return value ?? { __proto__: null };
}

function callback(name, value) {
  if (value !== undefined && typeof value !== "function") throw native.invalidType(name, "of type function", value);
  return value;
}

// count converts to Web IDL's [EnforceRange] unsigned long long.
function count(name, value) {
  const n = Math.trunc(+value);
  if (!(n >= 0 && n <= Number.MAX_SAFE_INTEGER)) throw native.invalidValue(name, "is invalid", value);
  return n;
}

const succeed = () => settled;

// algorithm turns an optional method of a source, sink or transformer into a function that gives a promise.
function algorithm(owner, name, value) {
  if (callback(name, value) === undefined) return succeed;
  return (...args) => {
    try {
      const result = apply(value, owner, args);
      return result === undefined ? settled : resolved(result);
    } catch (reason) {
      return rejected(reason);
    }
  };
}

// starter is the same for `start`, which may throw.
function starter(owner, name, value) {
  return callback(name, value) === undefined ? nothing : (controller) => apply(value, owner, [controller]);
}

function readStrategy(given) {
  const { size, highWaterMark } = dictionary("strategy", given);
  return { size, highWaterMark };
}

// checkStrategy gives the high-water mark of a valid strategy.
function checkStrategy({ size, highWaterMark }, usual) {
  callback("strategy.size", size);
  const mark = highWaterMark === undefined ? usual : +highWaterMark;
  if (!(mark >= 0)) throw badRange("strategy.highWaterMark", mark);
  return mark;
}

// A Queue holds chunks and the total of their sizes.
class Queue {
  static { bare(this); }
  constructor() { this.clear(); }
  clear() {
    this.chunks = [];
    this.sizes = [];
    this.total = 0;
  }
  add(chunk, size) {
    if (!(size >= 0 && size < Infinity)) throw badRange("size", size);
    this.chunks.push(chunk);
    this.sizes.push(size);
    this.total += size;
  }
  take() {
    this.total -= this.sizes.shift();
    if (this.total < 0) this.total = 0; // by rounding
    return this.chunks.shift();
  }
}

exports.common = {
  Promise, nothing, settled, resolved, rejected, upon, later, Deferred, promising, bare, Queue,
  invalidState, illegalConstructor, badRange, dictionary, count, algorithm, starter, readStrategy, checkStrategy,
};
