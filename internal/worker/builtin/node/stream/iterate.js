// From a Readable to an async iterator, and back.
const lib = library("stream");
const { base } = lib;
const { nextTick } = native;

// The prototype of all async iterators has no name, so it is reached from an async generator's.
function* sample() {}
library("asyncgenerator").adopt(sample);
const asyncIterators = (exports.asyncIterators = Object.getPrototypeOf(Object.getPrototypeOf(sample.prototype)));

exports.iterate = (stream, options) => {
  if (typeof stream.read !== "function") stream = lib.Readable.wrap(stream, { objectMode: true });
  let outcome; // null once the stream has ended, or its error
  let unwatch, wake, over = false, waiting = 0, last;
  const poke = () => {
    const resolve = wake;
    wake = undefined;
    resolve?.();
  };
  function close(thrown) {
    if (over) return;
    over = true;
    if (!unwatch) return;
    if (thrown) outcome = base.both(outcome, thrown);
    if ((outcome || options?.destroyOnReturn !== false) && (outcome === undefined || stream._readableState.autoDestroy)) lib.destroy(stream, null);
    else {
      stream.off("readable", poke);
      unwatch();
    }
  }
  async function next() {
    if (!over && !unwatch) {
      stream.on("readable", poke);
      unwatch = lib.finished(stream, { writable: false }, (error) => {
        outcome = error || null;
        poke();
      });
    }
    try {
      while (!over) {
        const chunk = stream.destroyed ? null : stream.read();
        if (chunk !== null) return { done: false, value: typeof chunk?.then === "function" ? await chunk : chunk };
        if (outcome) throw outcome;
        if (outcome === null) close();
        else await new Promise((resolve) => { wake = resolve; });
      }
      return { done: true, value: undefined };
    } catch (error) {
      close(error);
      throw error;
    } finally {
      waiting--;
    }
  }
  // Requests are served in turn, as a generator's are.
  const inTurn = (step) => (last = waiting++ === 0 ? step() : last.then(step, step));
  return {
    __proto__: asyncIterators,
    stream,
    next: () => inTurn(next),
    return: (value) => inTurn(async () => {
      waiting--;
      close();
      return { done: true, value };
    }),
    throw: (error) => inTurn(async () => {
      waiting--;
      close(error);
      throw error;
    }),
  };
};

exports.from = (Class, iterable, options) => {
  if (typeof iterable === "string" || iterable instanceof library("buffer").Buffer) {
    return new Class({ objectMode: true, ...options, read() { this.push(iterable); this.push(null); } });
  }
  const isAsync = !!iterable?.[Symbol.asyncIterator];
  if (!isAsync && !iterable?.[Symbol.iterator]) throw native.invalidType("iterable", "an instance of Iterable", iterable);
  const iterator = iterable[isAsync ? Symbol.asyncIterator : Symbol.iterator]();
  const stream = new Class({ objectMode: true, highWaterMark: 1, ...options });
  let pulling = false;

  async function pull() {
    pulling = true;
    try {
      for (;;) {
        let { value, done } = isAsync ? await iterator.next() : iterator.next();
        if (done) return void stream.push(null);
        if (!isAsync && typeof value?.then === "function") value = await value;
        if (value === null) throw base.nullChunk();
        if (!stream.push(value)) break;
      }
      pulling = false;
    } catch (error) {
      stream.destroy(error);
    }
  }
  async function close(error) {
    if (error != null && typeof iterator.throw === "function") {
      const { value, done } = await iterator.throw(error);
      await value;
      if (done) return;
    }
    if (typeof iterator.return === "function") await (await iterator.return()).value;
  }
  stream._read = () => { if (!pulling) pull(); };
  stream._destroy = (error, callback) => {
    close(error).then(() => nextTick(callback, error), (thrown) => nextTick(callback, thrown || error));
  };
  return stream;
};
