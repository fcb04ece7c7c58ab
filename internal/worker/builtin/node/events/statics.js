const { events: EventEmitter, capture, check } = library("events");
const { invalidType } = native;
const inspect = (...args) => library("inspect").inspect(...args);
const isTarget = (v) => v instanceof library("eventtarget").EventTarget;
const abortError = (signal) => new (library("eventtarget").AbortError)(signal);
const notEmitter = (name, v) => invalidType(name, "an instance of EventEmitter or EventTarget", v);

exports.unhandled = (context) => {
  const error = native.error("Error", "ERR_UNHANDLED_ERROR", `Unhandled error. (${inspect(context)})`);
  error.context = context;
  return error;
};

exports.warnOfLeak = (emitter, type, list, max) => {
  list.warned = true;
  native.warn(`MaxListenersExceededWarning: Possible EventEmitter memory leak detected. ${list.length} ${String(type)} listeners ` +
    `added to ${inspect(emitter, { depth: -1 })}. MaxListeners is ${max}. Use emitter.setMaxListeners() to increase limit`);
};

// watch turns the rejection of what a listener returned into an event.
exports.watch = (emitter, result, type, args) => {
  const report = (reason) => {
    const handler = emitter[EventEmitter.captureRejectionSymbol], before = emitter[capture];
    if (typeof handler === "function") return handler.call(emitter, reason, type, ...args);
    // A rejecting error listener must not be fed its own rejection for ever.
    emitter[capture] = false;
    try {
      emitter.emit("error", reason);
    } finally {
      emitter[capture] = before;
    }
  };
  try {
    const { then } = result;
    if (typeof then === "function") then.call(result, undefined, (reason) => native.nextTick(report, reason));
  } catch (reason) {
    emitter.emit("error", reason);
  }
};

function checkSignal(signal, name) {
  if (typeof signal !== "object" || signal === null || !("aborted" in signal)) throw invalidType(name, "an instance of AbortSignal", signal);
}

function signalIn(options) {
  if (typeof options !== "object" || options === null) throw invalidType("options", "of type object", options);
  const { signal } = options;
  if (signal !== undefined) checkSignal(signal, "options.signal");
  if (signal?.aborted) throw abortError(signal);
  return signal;
}

// listen adds a listener to an emitter or an EventTarget, and returns the function that removes it.
function listen(emitter, type, listener, once) {
  if (typeof emitter?.on === "function") {
    emitter[once ? "once" : "on"](type, listener);
    return () => emitter.removeListener(type, listener);
  }
  if (typeof emitter?.addEventListener !== "function") throw invalidType("emitter", "an instance of EventEmitter", emitter);
  emitter.addEventListener(type, listener, { once });
  return () => emitter.removeEventListener(type, listener);
}

// subscribe listens for an event, and for the failures that end the wait for it. It returns the removers.
function subscribe(emitter, type, signal, once, take, fail) {
  const removers = [listen(emitter, type, take, once)];
  if (type !== "error" && typeof emitter.on === "function") removers.push(listen(emitter, "error", fail, once));
  if (signal) removers.push(listen(signal, "abort", () => fail(abortError(signal)), true));
  return removers;
}

exports.once = async (emitter, type, options = {}) => {
  const signal = signalIn(options);
  return new Promise((resolve, reject) => {
    const settle = (how, value) => {
      for (const remove of removers) remove();
      how(value);
    };
    const removers = subscribe(emitter, type, signal, true, (...args) => settle(resolve, args), (reason) => settle(reject, reason));
  });
};

// Queue avoids Array.prototype.shift, which moves every element.
class Queue {
  #items = new Map();
  #first = 0;
  get size() { return this.#items.size; }
  push(item) { this.#items.set(this.#first + this.size, item); }
  shift() {
    const item = this.#items.get(this.#first);
    this.#items.delete(this.#first++);
    return item;
  }
}

exports.on = (emitter, type, options = {}) => {
  const signal = signalIn(options), events = new Queue(), readers = new Queue();
  const high = options.highWaterMark ?? options.highWatermark ?? Infinity, low = options.lowWaterMark ?? options.lowWatermark ?? 1;
  let failure, closed, paused;
  const close = () => {
    for (const remove of removers.splice(0)) remove();
    closed = true;
    const end = { done: true, value: undefined };
    while (readers.size > 0) readers.shift().resolve(end);
    return Promise.resolve(end);
  };
  const fail = (reason) => {
    if (readers.size > 0) readers.shift().reject(reason);
    else failure = { reason };
    close();
  };
  const removers = subscribe(emitter, type, signal, false, (...value) => {
    if (readers.size > 0) return readers.shift().resolve({ done: false, value });
    events.push(value);
    if (!paused && events.size > high) {
      paused = true;
      emitter.pause();
    }
  }, fail);
  for (const name of options.close ?? []) removers.push(listen(emitter, name, close, false));
  return {
    next() {
      if (events.size > 0) {
        const value = events.shift();
        if (paused && events.size < low) {
          paused = false;
          emitter.resume();
        }
        return Promise.resolve({ done: false, value });
      }
      if (!failure) return closed ? close() : new Promise((resolve, reject) => readers.push({ resolve, reject }));
      const { reason } = failure;
      failure = undefined;
      return Promise.reject(reason);
    },
    return: close,
    throw(error) {
      if (!(error instanceof Error)) throw invalidType("EventEmitter.AsyncIterator", "an instance of Error", error);
      fail(error);
    },
    [Symbol.asyncIterator]() { return this; },
  };
};

exports.addAbortListener = (signal, listener) => {
  checkSignal(signal, "signal");
  check(listener, "function", "listener");
  if (!signal.aborted) return { __proto__: null, [Symbol.dispose]: listen(signal, "abort", listener, true) };
  library("timers").queueMicrotask(listener);
  return { __proto__: null, [Symbol.dispose]() {} };
};

exports.getEventListeners = (emitter, type) => {
  if (typeof emitter?.listeners === "function") return emitter.listeners(type);
  if (!isTarget(emitter)) throw notEmitter("emitter", emitter);
  throw native.error("Error", "ERR_NOT_SUPPORTED", "Listing or counting the listeners of an EventTarget is not supported");
};

exports.listenerCount = (emitter, type) =>
  typeof emitter?.listenerCount === "function" ? emitter.listenerCount(type) : exports.getEventListeners(emitter, type).length;

// An EventTarget never warns of a leak here, so its maximum is only remembered.
const targetMaxima = new WeakMap();

exports.getMaxListeners = (emitter) => {
  if (typeof emitter?.getMaxListeners === "function") return emitter.getMaxListeners();
  if (!isTarget(emitter)) throw notEmitter("emitter", emitter);
  return targetMaxima.get(emitter) ?? (library("eventtarget").isAbortSignal(emitter) ? 0 : EventEmitter.defaultMaxListeners);
};

exports.setMaxListeners = (n = EventEmitter.defaultMaxListeners, ...targets) => {
  check(n, "number", "setMaxListeners");
  if (targets.length === 0) EventEmitter.defaultMaxListeners = n;
  for (const target of targets) {
    if (typeof target?.setMaxListeners === "function") target.setMaxListeners(n);
    else if (isTarget(target)) targetMaxima.set(target, n);
    else throw notEmitter("eventTargets", target);
  }
};
