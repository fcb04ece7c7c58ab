// The methods of a Readable that are like an array's.
const lib = library("stream");
const { base } = lib;
const { adopt, Loop } = library("asyncgenerator");
const skip = Symbol("skip");

// A built-in cannot have async generators, so these are plain ones in the form that
// repair/asyncgenerator.go gives a script's: `yield wait(v)` is await, and `yield give(v)` is yield.
const wait = (v) => [0, v], give = (v) => [1, v];
function begin(generator) {
  adopt(generator);
  return generator();
}
const streamOf = (generator) => lib.Readable.from(begin(generator));

// over is a for await in such a generator. body is one too, and returns true to stop.
function* over(source, body) {
  const loop = new Loop(source);
  try {
    while (loop.step(yield wait(loop.next()))) if (yield* body(loop.value)) return;
  } catch (error) {
    throw loop.fail(error);
  } finally {
    yield* loop.close();
  }
}

function checkFunction(fn, name = "fn") {
  if (typeof fn !== "function") throw native.invalidType(name, "of type function", fn);
}

function stopIf(signal) {
  if (signal?.aborted) throw base.aborted(signal);
}

// mapper gives the generator of fn's results, in order, with as many calls under way as options allow.
function mapper(source, fn, options) {
  checkFunction(fn);
  const outer = base.checkOptions(options);
  const concurrency = base.checkInteger(Math.floor(options?.concurrency ?? 1), "options.concurrency", 1);
  const ahead = concurrency + base.checkInteger(Math.floor(options?.highWaterMark ?? concurrency - 1), "options.highWaterMark", 0);
  return function* () {
    const signal = library("eventtarget").AbortSignal.any(outer ? [outer] : []), context = { signal }, results = [];
    let running = 0, stopped = false, exhausted = false, wakeReader, wakePump;
    const hasRoom = () => stopped || (running < concurrency && results.length < ahead);
    const settled = () => {
      running--;
      if (hasRoom()) wakePump?.();
    };
    const failed = () => {
      stopped = true;
      settled();
    };
    const add = (result) => {
      running++;
      result.then(settled, failed);
      results.push(result);
      wakeReader?.();
    };
    (async () => {
      try {
        for await (const chunk of source) {
          if (stopped) return;
          stopIf(signal);
          try {
            add(Promise.resolve(fn(chunk, context)));
          } catch (error) {
            add(Promise.reject(error));
          }
          if (!hasRoom()) await new Promise((resolve) => { wakePump = resolve; });
        }
      } catch (error) {
        add(Promise.reject(error));
      } finally {
        exhausted = true;
        wakeReader?.();
      }
    })();
    try {
      while (results.length > 0 || !exhausted) {
        if (results.length === 0) {
          yield wait(new Promise((resolve) => { wakeReader = resolve; }));
          continue;
        }
        const value = yield wait(results[0]);
        stopIf(signal);
        if (value !== skip) yield give(value);
        results.shift();
        if (hasRoom()) wakePump?.();
      }
    } finally {
      stopped = true;
      wakePump?.();
    }
  };
}

function filterer(source, fn, options) {
  checkFunction(fn);
  return mapper(source, async (chunk, context) => ((await fn(chunk, context)) ? chunk : skip), options);
}

// first gives the first chunk that fn accepts, or skip.
async function first(source, fn, options) {
  for await (const chunk of begin(filterer(source, fn, options))) return chunk;
  return skip;
}

function checkCount(value) {
  const count = Number(value) || 0;
  if (count < 0) throw native.outOfRange("number", ">= 0", count);
  return count;
}

exports.operators = {
  compose(stream, options) {
    const signal = base.checkOptions(options), composed = lib.compose([this, stream]);
    return signal ? lib.addAbortSignal(signal, composed) : composed;
  },
  map(fn, options) { return streamOf(mapper(this, fn, options)); },
  filter(fn, options) { return streamOf(filterer(this, fn, options)); },
  flatMap(fn, options) {
    const lists = begin(mapper(this, fn, options));
    return streamOf(function* () {
      yield* over(lists, (list) => over(list, function* (item) { yield give(item); }));
    });
  },
  drop(number, options) {
    const source = this, signal = base.checkOptions(options);
    let count = checkCount(number);
    return streamOf(function* () {
      stopIf(signal);
      yield* over(source, function* (chunk) {
        stopIf(signal);
        if (count-- <= 0) yield give(chunk);
      });
    });
  },
  take(number, options) {
    const source = this, signal = base.checkOptions(options);
    let count = checkCount(number);
    return streamOf(function* () {
      stopIf(signal);
      yield* over(source, function* (chunk) {
        stopIf(signal);
        if (count-- > 0) yield give(chunk);
        return count <= 0;
      });
    });
  },
  async some(fn, options) { return (await first(this, fn, options)) !== skip; },
  async every(fn, options) {
    checkFunction(fn);
    return (await first(this, async (...args) => !(await fn(...args)), options)) === skip;
  },
  async find(fn, options) {
    const chunk = await first(this, fn, options);
    return chunk === skip ? undefined : chunk;
  },
  async forEach(fn, options) {
    checkFunction(fn);
    await first(this, async (...args) => void (await fn(...args)), options);
  },
  async reduce(reducer, total, options) {
    checkFunction(reducer, "reducer");
    const outer = base.checkOptions(options), controller = new (library("eventtarget").AbortController)(), abort = () => controller.abort();
    let started = arguments.length > 1;
    if (outer?.aborted) this.once("error", () => {}).destroy(base.aborted(outer));
    stopIf(outer);
    outer?.addEventListener("abort", abort);
    try {
      for await (const chunk of this) {
        stopIf(outer);
        total = started ? await reducer(total, chunk, { signal: controller.signal }) : chunk;
        started = true;
      }
    } finally {
      outer?.removeEventListener("abort", abort);
      abort();
    }
    if (!started) throw native.error("TypeError", "ERR_MISSING_ARGS", "Reduce of an empty stream requires an initial value");
    return total;
  },
  async toArray(options) {
    const signal = base.checkOptions(options), chunks = [];
    for await (const chunk of this) {
      stopIf(signal);
      chunks.push(chunk);
    }
    return chunks;
  },
};
