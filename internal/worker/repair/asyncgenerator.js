// The methods of async generators, and their for await. asyncgenerator.go says what they drive.

const AWAIT = 0;
const YIELD = 1;
const { apply, defineProperty, getPrototypeOf, ownKeys, setPrototypeOf } = Reflect;
const { isPrototypeOf } = Object.prototype;
const { isGenerator } = native;
const NativePromise = (async () => {})().constructor;
const plain = getPrototypeOf(function* () {});
const resume = { next: plain.prototype.next, return: plain.prototype.return, throw: plain.prototype.throw };

function checked(result) {
  if (Object(result) !== result) throw new TypeError(`Iterator result ${String(result)} is not an object`);
  return result;
}

const noThrow = () => new TypeError("The iterator does not provide a 'throw' method");

// Gives the async iterator of a value, and its next method.
function open(iterable) {
  const method = iterable?.[Symbol.asyncIterator];
  const start = method ?? iterable?.[Symbol.iterator];
  if (typeof start !== "function") throw new TypeError("The value is not async iterable");
  const iterator = checked(apply(start, iterable, []));
  const { next } = iterator;
  if (start === method) return { iterator, next };
  const wrapper = fromSync(iterator, next);
  return { iterator: wrapper, next: wrapper.next };
}

function fromSync(iterator, next) {
  const forward = (name) =>
    async function (...values) {
      const method = name === "next" ? next : iterator[name];
      if (method == null && name === "return") return { value: values[0], done: true };
      if (method == null && name === "throw") {
        const close = iterator.return;
        if (close != null) checked(apply(close, iterator, []));
        throw noThrow();
      }
      const { done, value } = checked(apply(method, iterator, values));
      try {
        return { value: await value, done: !!done };
      } catch (error) {
        try {
          if (!done && name !== "return") iterator.return?.();
        } catch {}
        throw error;
      }
    };
  return { next: forward("next"), return: forward("return"), throw: forward("throw") };
}

exports.Loop = class {
  #source;
  #inBody = false;
  #failed = false;
  value;
  constructor(iterable) {
    this.#source = open(iterable);
  }
  next() {
    this.#inBody = false;
    return apply(this.#source.next, this.#source.iterator, []);
  }
  step(result) {
    if (checked(result).done) return false;
    this.value = result.value;
    return (this.#inBody = true);
  }
  fail(error) {
    this.#failed = true;
    return error;
  }
  *close() {
    if (!this.#inBody) return;
    try {
      const { iterator } = this.#source;
      const close = iterator.return;
      if (close != null) checked(yield [AWAIT, apply(close, iterator, [])]);
    } catch (error) {
      if (!this.#failed) throw error;
    }
  }
};

// Its private fields go on the generator that it is given.
class Driven extends function (generator) {
  return generator;
} {
  #first;
  #last;
  #delegate; // the operand of the yield* at which it stands

  static request(generator, method, value) {
    return new NativePromise((resolve, reject) => {
      if (!isGenerator(generator) || apply(isPrototypeOf, plain.prototype, [generator])) {
        throw new TypeError(`${method} method called on incompatible receiver`);
      }
      if (!(#first in generator)) new Driven(generator);
      const request = { method, value, resolve, reject, after: undefined };
      const idle = !generator.#first;
      if (idle) generator.#first = request;
      else generator.#last.after = request;
      generator.#last = request;
      if (idle) generator.#serve();
    });
  }

  // It is one function, because each call of another would add a turn to the order of events.
  async #serve() {
    for (; this.#first; this.#first = this.#first.after) {
      const request = this.#first;
      let { method, value } = request;
      let order = method === "return" ? AWAIT : undefined;
      for (;;) {
        try {
          if (order === AWAIT) value = await value;
          else if (order === YIELD) {
            request.resolve({ value: await value, done: false });
            break;
          } else if (order !== undefined) {
            this.#delegate = open(value);
            value = undefined;
          }
        } catch (error) {
          method = "throw";
          value = error;
        }
        if (this.#delegate) {
          try {
            const { iterator, next } = this.#delegate;
            const forward = method === "next" ? next : iterator[method];
            if (forward == null && method === "return") value = await value;
            else if (forward == null && method === "throw") {
              const close = iterator.return;
              if (close != null) checked(await apply(close, iterator, []));
              throw noThrow();
            } else {
              const result = checked(await apply(forward, iterator, [value]));
              if (!result.done) {
                request.resolve({ value: result.value, done: false });
                break;
              }
              value = result.value;
              if (method === "throw") method = "next";
            }
          } catch (error) {
            method = "throw";
            value = error;
          }
          this.#delegate = undefined;
        }
        let step;
        try {
          step = apply(resume[method], this, [value]);
        } catch (error) {
          request.reject(error);
          break;
        }
        if (step.done) {
          request.resolve(step);
          break;
        }
        method = "next";
        order = step.value[0];
        value = step.value[1];
      }
    }
    this.#last = undefined;
  }
}

// Gives target the members as properties that are not enumerable.
function furnish(target, members, writable) {
  ownKeys(members).forEach((key) => defineProperty(target, key, { value: members[key], writable, configurable: true }));
  return target;
}

const iteratorPrototype = furnish({}, {
  [Symbol.asyncIterator]() {
    return this;
  },
  async [Symbol.asyncDispose]() {
    const close = this.return;
    if (close != null) await apply(close, this, []);
  },
}, true);

const generatorPrototype = furnish({ __proto__: iteratorPrototype }, {
  next(value) {
    return Driven.request(this, "next", value);
  },
  return(value) {
    return Driven.request(this, "return", value);
  },
  throw(value) {
    return Driven.request(this, "throw", value);
  },
}, true);

function AsyncGeneratorFunction(source) {
  return native.construct(native.newTarget(new.target), ...arguments);
}
const functionPrototype = furnish({ __proto__: getPrototypeOf(plain) }, {
  prototype: generatorPrototype,
  constructor: AsyncGeneratorFunction,
  [Symbol.toStringTag]: "AsyncGeneratorFunction",
}, false);
furnish(generatorPrototype, { constructor: functionPrototype, [Symbol.toStringTag]: "AsyncGenerator" }, false);
defineProperty(AsyncGeneratorFunction, "prototype", { value: functionPrototype, writable: false });
setPrototypeOf(AsyncGeneratorFunction, Function);

exports.adopt = (fn) => {
  if (getPrototypeOf(fn) !== plain) return; // it has been here before
  setPrototypeOf(fn, functionPrototype);
  setPrototypeOf(fn.prototype, generatorPrototype);
};
