// A ReadableStream as an async iterator, and the other way round.

const streams = library("streams");
const { isObject, kind } = streams.shells;
const { Promise, nothing, settled, resolved, upon, promising, bare } = streams.common;
const { Stream, Reader, ValueController } = streams.readable;
const { apply } = Reflect;

const Iterating = kind("ReadableStreamAsyncIterator");

class Iteration {
  static { bare(this); }
  constructor(stream, preventCancel) {
    this.reader = new Reader(stream, false);
    this.preventCancel = preventCancel;
    this.last = undefined; // the promise of the latest call, until that settles
    this.calls = 0;
    this.settle = () => { if (--this.calls === 0) this.last = undefined; };
  }
  // inTurn runs step once the earlier calls have settled.
  inTurn(step) {
    this.calls++;
    this.last = this.last ? upon(this.last, step, step) : step();
    upon(this.last, this.settle, this.settle);
    return this.last;
  }
  next() {
    const { reader } = this;
    if (!reader.stream) return resolved({ done: true, value: undefined });
    const read = new Promise((resolve, reject) => reader.read({
      chunk(value) { resolve({ done: false, value }); },
      close() {
        reader.release();
        resolve({ done: true, value: undefined });
      },
      error(reason) {
        reader.release();
        reject(reason);
      },
    }));
    return upon(read); // the standard's extra microtask, in which the source may be pulled again
  }
  return(value) {
    const { reader } = this, cancelled = reader.stream && !this.preventCancel ? reader.cancel(value) : settled;
    reader.release();
    return upon(cancelled, () => ({ done: true, value }));
  }
}

// The engine has no async generators of its own, so the prototype of async iterators is the repair's.
function* sample() {}
library("asyncgenerator").adopt(sample);

const prototype = {
  __proto__: Object.getPrototypeOf(Object.getPrototypeOf(sample.prototype)),
  next() {
    return promising(() => {
      const iteration = Iterating.of(this);
      return iteration.inTurn(() => iteration.next());
    });
  },
  return(value) {
    return promising(() => {
      const iteration = Iterating.of(this);
      return iteration.inTurn(() => iteration.return(value));
    });
  },
};
Object.defineProperty(prototype, Symbol.toStringTag, { value: "ReadableStream AsyncIterator", configurable: true });

exports.iterate = (stream, preventCancel) => new Iterating(Object.create(prototype), new Iteration(stream, preventCancel));

function checked(what, result) {
  if (!isObject(result)) throw native.error("TypeError", "ERR_INVALID_STATE", `Invalid state: The ${what} must return an object`);
  return result;
}

exports.fromIterable = (iterable) => {
  const openAsync = iterable?.[Symbol.asyncIterator], open = openAsync ?? iterable?.[Symbol.iterator];
  if (typeof open !== "function") {
    throw native.error("TypeError", "ERR_ARG_NOT_ITERABLE", `${isObject(iterable) ? "The argument" : String(iterable)} must be iterable`);
  }
  const iterator = checked("iterator method", apply(open, iterable, [])), { next } = iterator;
  // The values of an iterator that is not async are awaited.
  const awaited = openAsync ? resolved : (result) => {
    const { done, value } = checked("iterator", result);
    return upon(Promise.resolve(value), (value) => ({ __proto__: null, done, value }));
  };
  const controller = new ValueController(new Stream(), {
    start: nothing,
    pull: () => promising(() => upon(awaited(apply(next, iterator, [])), (result) => {
      if (checked("iterator.next() method", result).done) controller.close();
      else controller.enqueue(result.value);
    })),
    cancel: (reason) => promising(() => {
      const close = iterator.return;
      return close == null ? settled : upon(awaited(apply(close, iterator, [reason])), (result) => void checked("iterator.return() method", result));
    }),
  }, 0);
  return controller.stream.shell;
};
