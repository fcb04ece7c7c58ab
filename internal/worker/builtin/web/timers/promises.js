// The module "timers/promises".
const timers = library("timers");
const abortError = (signal) => new (library("eventtarget").AbortError)(signal);

function check(delay, options) {
  if (delay !== undefined && typeof delay !== "number") throw native.invalidType("delay", "of type number", delay);
  if (typeof options !== "object" || options === null) throw native.invalidType("options", "of type object", options);
  const { signal, ref = true } = options;
  if (signal !== undefined && (typeof signal !== "object" || signal === null || !("aborted" in signal))) {
    throw native.invalidType("options.signal", "an instance of AbortSignal", signal);
  }
  if (typeof ref !== "boolean") throw native.invalidType("options.ref", "of type boolean", ref);
  if (signal?.aborted) throw abortError(signal);
  return { signal, ref };
}

function wait(start, delay, value, options) {
  return new Promise((resolve, reject) => {
    const { signal, ref } = check(delay, options);
    const abort = () => {
      timers.clearTimeout(timer);
      reject(abortError(signal));
    };
    const timer = start(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    }, delay);
    if (!ref) timer.unref();
    signal?.addEventListener("abort", abort, { once: true });
  });
}

function setTimeout(delay, value, options = {}) {
  return wait(timers.setTimeout, delay, value, options);
}

function setImmediate(value, options = {}) {
  return wait(timers.setImmediate, undefined, value, options);
}

// An async generator, spelled out because the engine has none. The interval
// starts at the first next(), and ticks that nobody waited for are kept.
function setInterval(delay, value, options = {}) {
  let timer, signal, wake, done;
  let ticks = 0;
  let last = Promise.resolve();
  const inTurn = (step) => {
    const result = last.then(step);
    last = result.catch(finish);
    return result;
  };
  const stop = () => {
    timers.clearInterval(timer);
    signal?.removeEventListener("abort", stop);
    wake?.();
  };
  const finish = (value) => {
    done = true;
    stop();
    return { value, done };
  };
  const start = () => {
    const checked = check(delay, options);
    timer = timers.setInterval(() => {
      ticks++;
      wake?.();
    }, delay);
    if (!checked.ref) timer.unref();
    signal = checked.signal;
    signal?.addEventListener("abort", stop);
  };
  const step = async () => {
    if (done) return finish();
    if (!timer) start();
    if (ticks === 0 && !signal?.aborted) await new Promise((resolve) => (wake = resolve));
    if (ticks === 0) throw abortError(signal);
    ticks--;
    return { value, done: false };
  };
  return {
    next: () => inTurn(step),
    return: (value) => inTurn(() => finish(value)),
    throw: (reason) => inTurn(() => Promise.reject(reason)),
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}

const scheduler = {
  wait: (delay, options) => setTimeout(delay, undefined, options),
  yield: () => setImmediate(),
};

exports["timers/promises"] = { setTimeout, setImmediate, setInterval, scheduler };
