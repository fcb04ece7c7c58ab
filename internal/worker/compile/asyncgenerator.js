// These replace two of esbuild's helpers for async generators. Its own resume a
// returning generator with another return, which cuts a finally block short at
// its first await.
//
// esbuild turns the body into a plain generator, in which `await x` is
// `yield new __await(x)` and `yield* x` is `yield* __yieldStar(x)`.
// Only var statements may appear at the top level of this file.

var __Delegation = class {
  constructor(iterable) {
    const open = iterable[Symbol.asyncIterator];
    this.isAsync = open != null;
    this.iterator = this.isAsync ? open.call(iterable) : iterable[Symbol.iterator]();
  }

  // Passes a request on, and gives how the delegating generator is to go on:
  // with "yield" it stays where it is.
  async forward(method, argument) {
    const { iterator } = this;
    if (method === "return" && iterator.return == null) return ["return", argument];
    if (method === "throw" && iterator.throw == null) {
      await iterator.return?.();
      throw new TypeError("The iterator does not provide a 'throw' method");
    }
    const result = this.isAsync ? await iterator[method](argument) : iterator[method](argument);
    if (Object(result) !== result) throw new TypeError(`Iterator result ${String(result)} is not an object`);
    const { done } = result;
    const value = this.isAsync ? result.value : await result.value;
    if (!done) return ["yield", value];
    return [method === "return" ? "return" : "next", value];
  }
};

var __yieldStar = function* (iterable) {
  return yield new __Delegation(iterable);
};

var __AsyncGenerator = class AsyncGenerator {
  #body;
  #delegation;
  #running = false;
  #first; // the queue of requests, as a linked list
  #last;

  constructor(body) {
    this.#body = body;
  }

  next(value) {
    return this.#enqueue("next", value);
  }

  return(value) {
    return this.#enqueue("return", value);
  }

  throw(error) {
    return this.#enqueue("throw", error);
  }

  [Symbol.asyncIterator]() {
    return this;
  }

  get [Symbol.toStringTag]() {
    return "AsyncGenerator";
  }

  static {
    delete this.prototype.constructor; // prints as Object [AsyncGenerator]
    if (Symbol.asyncDispose) {
      this.prototype[Symbol.asyncDispose] = async function () {
        await this.return();
      };
    }
  }

  #enqueue(method, value) {
    return new Promise((resolve, reject) => {
      const request = { method, value, resolve, reject, later: undefined };
      if (this.#first) this.#last.later = request;
      else this.#first = request;
      this.#last = request;
      if (!this.#running) this.#serve();
    });
  }

  async #serve() {
    this.#running = true;
    for (; this.#first; this.#first = this.#first.later) {
      const request = this.#first;
      let { method, value } = request;
      let awaiting = method === "return";
      for (;;) {
        try {
          if (awaiting) value = await value;
        } catch (error) {
          method = "throw";
          value = error;
        }
        if (this.#delegation) {
          try {
            [method, value] = await this.#delegation.forward(method, value);
          } catch (error) {
            method = "throw";
            value = error;
          }
          if (method !== "yield") this.#delegation = undefined;
        }
        if (method === "yield" || method === "done") {
          request.resolve({ value, done: method === "done" });
          break;
        }

        let step;
        try {
          step = this.#body[method](value);
        } catch (error) {
          request.reject(error);
          break;
        }
        value = step.value;
        awaiting = true;
        if (step.done) {
          awaiting = value !== undefined;
          method = "done";
        } else if (value instanceof __await) {
          method = "next";
          value = value[0];
        } else if (value instanceof __Delegation) {
          this.#delegation = value;
          awaiting = false;
          method = "next";
          value = undefined;
        } else {
          method = "yield";
        }
      }
    }
    this.#running = false;
  }
};

var __asyncGenerator = (self, args, body) => new __AsyncGenerator(body.apply(self, args));
