const { error, invalidType, report } = native;
const custom = Symbol.for("nodejs.util.inspect.custom");

const isObject = (v) => (typeof v === "object" && v !== null) || typeof v === "function";

function show(object, fields, options, inspect) {
  return `${object.constructor.name} ${inspect(fields, { ...options, depth: options.depth === null ? null : options.depth - 1 })}`;
}

class DOMException extends Error {
  #name;
  #message;
  constructor(message = "", options = "Error") {
    const detailed = isObject(options);
    super(undefined, detailed ? options : undefined);
    this.#message = `${message}`;
    this.#name = `${detailed ? (options.name ?? "Error") : options}`;
    native.setStack(this);
  }
  // The prototype answers too, since printing an error may read from it.
  get name() { return #name in this ? this.#name : "Error"; }
  get message() { return #message in this ? this.#message : ""; }
  get code() { return #name in this ? native.legacyCode(this.#name) : 0; }
}
native.defineCodes(DOMException);

// These reach into private state, and give undefined for any other value.
let eventState, listenersOf, signalState;

class Event {
  #state;
  static { eventState = (v) => (isObject(v) && #state in v ? v.#state : undefined); }
  constructor(type, options = undefined) {
    if (arguments.length === 0) throw native.missing("type");
    if (options != null && !isObject(options)) throw invalidType("options", "of type object", options);
    this.#state = {
      __proto__: null,
      type: `${type}`,
      bubbles: !!options?.bubbles,
      cancelable: !!options?.cancelable,
      composed: !!options?.composed,
      timeStamp: native.now(),
    };
  }
  initEvent(type, bubbles = false, cancelable = false) {
    if (arguments.length === 0) throw native.missing("type");
    if (!this.#state.current) Object.assign(this.#state, { type: `${type}`, bubbles: !!bubbles, cancelable: !!cancelable });
  }
  stopImmediatePropagation() { this.#state.stopped = this.#state.halted = true; }
  preventDefault() { if (this.#state.cancelable && !this.#state.passive) this.#state.prevented = true; }
  get target() { return this.#state.target ?? null; }
  get currentTarget() { return this.#state.current ?? null; }
  get srcElement() { return this.target; }
  get type() { return this.#state.type; }
  get cancelable() { return this.#state.cancelable; }
  get defaultPrevented() { return !!this.#state.prevented; }
  get timeStamp() { return this.#state.timeStamp; }
  composedPath() { return this.#state.current ? [this.#state.current] : []; }
  get returnValue() { return !this.#state.prevented; }
  get bubbles() { return this.#state.bubbles; }
  get composed() { return this.#state.composed; }
  get eventPhase() { return this.#state.current ? 2 : 0; }
  get cancelBubble() { return !!this.#state.stopped; }
  set cancelBubble(value) { if (value) this.#state.stopped = true; }
  stopPropagation() { this.#state.stopped = true; }
  get isTrusted() { return !!this.#state.trusted; }
  [custom](depth, options, inspect) {
    if (depth < 0) return this.constructor.name;
    const { type, defaultPrevented, cancelable, timeStamp } = this;
    return show(this, { type, defaultPrevented, cancelable, timeStamp }, options, inspect);
  }
}
["NONE", "CAPTURING_PHASE", "AT_TARGET", "BUBBLING_PHASE"].forEach((name, value) => {
  Object.defineProperty(Event, name, { value, enumerable: true });
});

class CustomEvent extends Event {
  #detail;
  constructor(type, options = undefined) {
    super(...arguments);
    this.#detail = options?.detail ?? null;
  }
  get detail() { return this.#detail; }
}

// One callback can listen twice, with and without capture, so the first needs a key of its own.
const captureKeys = new WeakMap();
function keyOf(callback, capture) {
  if (capture && !captureKeys.has(callback)) captureKeys.set(callback, {});
  return capture ? captureKeys.get(callback) : callback;
}

function isListener(count, callback) {
  if (count < 2) throw native.missing("type", "listener");
  if (callback != null && !isObject(callback)) throw invalidType("listener", "an instance of EventListener", callback);
  return callback != null;
}

function listen(target, type, key, listener) {
  const types = listenersOf(target);
  if (!types.has(type)) types.set(type, new Map());
  if (types.get(type).has(key)) return;
  types.get(type).set(key, listener);
  listener.remove = () => unlisten(target, type, key);
  if (listener.signal) listen(listener.signal, "abort", listener, { callback: listener.remove, always: true });
}

function unlisten(target, type, key) {
  const types = listenersOf(target), listeners = types.get(type), listener = listeners?.get(key);
  if (!listener) return;
  listener.removed = true;
  listeners.delete(key);
  if (listeners.size === 0) types.delete(type);
  if (listener.signal) unlisten(listener.signal, "abort", listener);
}

function dispatch(target, event) {
  const state = eventState(event), listeners = listenersOf(target).get(state.type)?.values();
  state.target = state.current = target;
  // Looking one ahead gives Node's rule: a listener added now runs, unless the last one added it.
  for (let next = listeners?.next().value; next; ) {
    const listener = next, { callback } = listener;
    next = listeners.next().value;
    if (listener.removed || (state.halted && !listener.always)) continue;
    if (listener.once) listener.remove();
    state.passive = listener.passive;
    try {
      const result = typeof callback === "function" ? Reflect.apply(callback, target, [event]) : callback.handleEvent?.(event);
      if (typeof result?.then === "function") result.then(undefined, report);
    } catch (reason) {
      report(reason);
    }
  }
  state.current = state.passive = undefined;
  return !state.prevented;
}

class EventTarget {
  #listeners = new Map(); // by type, then by key
  static {
    listenersOf = (v) => {
      if (isObject(v) && #listeners in v) return v.#listeners;
      throw native.invalidThis("EventTarget");
    };
  }
  addEventListener(type, callback, options = undefined) {
    const wanted = isListener(arguments.length, callback);
    if (typeof options === "boolean") options = { capture: options };
    if (options != null && !isObject(options)) throw invalidType("options", "of type object", options);
    const { once, capture, passive, signal } = options ?? {};
    if (signal !== undefined && !signalState(signal)) throw invalidType("options.signal", "an instance of AbortSignal", signal);
    if (wanted && !signal?.aborted) listen(this, `${type}`, keyOf(callback, capture), { callback, once, passive, signal });
  }
  removeEventListener(type, callback, options = undefined) {
    if (isListener(arguments.length, callback)) unlisten(this, `${type}`, keyOf(callback, options === true || options?.capture));
  }
  dispatchEvent(event) {
    if (arguments.length === 0) throw native.missing("event");
    const state = eventState(event);
    if (!state) throw invalidType("event", "an instance of Event", event);
    if (state.current) throw error("Error", "ERR_EVENT_RECURSION", `The event "${state.type}" is already being dispatched`);
    return dispatch(this, event);
  }
  [custom](depth) { return this.constructor.name + (depth < 0 ? "" : " {}"); }
}

const permit = {};
const aborted = () => new DOMException("This operation was aborted", "AbortError");

// abort marks the signal and all that follow it, and only then tells their listeners.
function abort(signal, reason) {
  if (signalState(signal).aborted) return signal;
  const signals = [signal, ...signalState(signal).followers];
  for (const each of signals) {
    const state = signalState(each);
    state.aborted = true;
    state.reason = reason;
    for (const source of state.sources ?? []) signalState(source).followers.delete(each);
  }
  for (const each of signals) {
    const event = new Event("abort");
    eventState(event).trusted = true;
    dispatch(each, event);
  }
  return signal;
}

class AbortSignal extends EventTarget {
  #state = { __proto__: null, aborted: false, followers: new Set() };
  static { signalState = (v) => (isObject(v) && #state in v ? v.#state : undefined); }
  constructor(key = undefined) {
    if (key !== permit) throw error("TypeError", "ERR_ILLEGAL_CONSTRUCTOR", "Illegal constructor");
    super();
  }
  get aborted() { return this.#state.aborted; }
  get reason() { return this.#state.reason; }
  throwIfAborted() { if (this.#state.aborted) throw this.#state.reason; }
  get onabort() { return this.#state.handler ?? null; }
  set onabort(handler) {
    const state = this.#state;
    state.handler = handler;
    listen(this, "abort", state, { callback: (event) => typeof state.handler === "function" && state.handler.call(this, event) });
  }
  [custom](depth, options, inspect) {
    return depth < 0 ? "[AbortSignal]" : show(this, { aborted: this.aborted }, options, inspect);
  }
  static abort(reason = aborted()) { return abort(new AbortSignal(permit), reason); }
  static timeout(delay) {
    if (typeof delay !== "number") throw invalidType("delay", "of type number", delay);
    if (delay >>> 0 !== delay) throw native.outOfRange("delay", Number.isInteger(delay) ? ">= 0 && <= 4294967295" : "an integer", delay);
    // The reason is made here so that its stack leads to the script.
    const signal = new AbortSignal(permit), reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
    library("timers").setTimeout(abort, delay, signal, reason).unref();
    return signal;
  }
  static any(signals) {
    if (!isObject(signals) || !signals[Symbol.iterator]) {
      throw error("TypeError", "ERR_INVALID_ARG_TYPE", "signals cannot be converted to sequence.");
    }
    const given = [...signals], bad = given.findIndex((v) => !signalState(v));
    if (bad >= 0) throw error("TypeError", "ERR_INVALID_ARG_TYPE", `signals[${bad}] is not of type AbortSignal.`);
    const signal = new AbortSignal(permit), first = given.find((v) => v.aborted);
    if (first) return abort(signal, first.reason);
    signal.#state.sources = [...new Set(given.flatMap((v) => v.#state.sources ?? v))];
    for (const source of signal.#state.sources) source.#state.followers.add(signal);
    return signal;
  }
}

class AbortController {
  #signal = new AbortSignal(permit);
  get signal() { return this.#signal; }
  abort(reason = aborted()) { abort(this.#signal, reason); }
  [custom](depth, options, inspect) {
    return depth < 0 ? this : show(this, { signal: this.#signal }, options, inspect);
  }
}

for (const each of [DOMException, Event, CustomEvent, EventTarget, AbortSignal, AbortController]) {
  native.publish(each);
  exports[each.name] = each;
}
native.defineCodes(DOMException.prototype);
exports.isAbortSignal = (v) => signalState(v) !== undefined;
exports.whenAborted = (signal, callback) => {
  const listener = { callback, once: true, always: true };
  listen(signal, "abort", listener, listener);
  return listener.remove;
};
exports.AbortError = class AbortError extends Error {
  constructor(signal) {
    super("The operation was aborted", { cause: signal.reason });
    this.code = "ABORT_ERR";
    this.name = "AbortError";
  }
};
