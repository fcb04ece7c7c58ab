// An emitter's state is in the properties that Node uses, since they are printed and libraries read them.
// _events maps a name to one listener, or to an array of several.
const shapeMode = Symbol("shapeMode"), capture = Symbol("kCapture"), errorMonitor = Symbol("events.errorMonitor");
const rejection = Symbol.for("nodejs.rejection");
const { apply } = Reflect;
let defaultMax = 10;

function check(value, type, name) {
  if (typeof value !== type) throw native.invalidType(name, `of type ${type}`, value);
  if (type === "number" && !(value >= 0)) throw native.outOfRange(name, ">= 0", value);
  return value;
}

function reset(emitter) {
  emitter._events = Object.create(null);
  emitter._eventsCount = 0;
}

function EventEmitter(options) {
  const inherited = this._events === undefined || this._events === Object.getPrototypeOf(this)._events;
  if (inherited) reset(this);
  this._maxListeners ||= undefined;
  this[shapeMode] = !inherited;
  this[capture] = options?.captureRejections ? check(options.captureRejections, "boolean", "options.captureRejections") : prototype[capture];
}
const { prototype } = EventEmitter;

function listOf(emitter, type) {
  const entry = emitter._events?.[type];
  return entry === undefined ? [] : typeof entry === "function" ? [entry] : entry.slice();
}

// For a long list, the function that each of its listeners wraps, so that the engine can do the search.
const wrapped = new WeakMap(), LONG = 16;

// lastIndexOf finds the last of list that is listener, or wraps it.
function lastIndexOf(list, listener) {
  if (list.length > LONG) {
    if (wrapped.get(list)?.length !== list.length) wrapped.set(list, list.map((each) => each.listener));
    const found = Math.max(list.lastIndexOf(listener), wrapped.get(list).lastIndexOf(listener));
    if (found < 0 || list[found] === listener || list[found].listener === listener) return found;
    wrapped.delete(list); // a library has reordered the list
  }
  let at = list.length - 1;
  while (at >= 0 && list[at] !== listener && list[at].listener !== listener) at--;
  return at;
}

function add(emitter, type, listener, first) {
  check(listener, "function", "listener");
  if (emitter._events === undefined) reset(emitter);
  if (emitter._events.newListener !== undefined) emitter.emit("newListener", type, listener.listener ?? listener);
  const events = emitter._events;
  let list = events[type];
  if (list === undefined) {
    events[type] = listener;
    emitter._eventsCount++;
    return emitter;
  }
  if (typeof list === "function") list = events[type] = [list];
  if (first) list.unshift(listener);
  else list.push(listener);
  wrapped.get(list)?.[first ? "unshift" : "push"](listener.listener);
  const max = emitter._maxListeners ?? defaultMax;
  if (max > 0 && list.length > max && !list.warned) library("events").warnOfLeak(emitter, type, list, max);
  return emitter;
}

function wrapOnce(target, type, listener) {
  check(listener, "function", "listener");
  let fired = false;
  function wrapper(...args) {
    if (fired) return;
    target.removeListener(type, wrapper);
    fired = true;
    return apply(listener, target, args);
  }
  wrapper.listener = listener;
  return wrapper;
}

function addListener(type, listener) { return add(this, type, listener, false); }

function removeListener(type, listener) {
  check(listener, "function", "listener");
  const events = this._events, entry = events?.[type];
  if (entry === undefined) return this;
  if (typeof entry === "function") {
    if (entry !== listener && entry.listener !== listener) return this;
    this._eventsCount--;
    if (this[shapeMode]) events[type] = undefined;
    else delete events[type];
    listener = entry.listener ?? listener;
  } else {
    const at = lastIndexOf(entry, listener);
    if (at < 0) return this;
    entry.splice(at, 1);
    wrapped.get(entry)?.splice(at, 1);
    if (entry.length === 1) events[type] = entry[0];
  }
  if (events.removeListener !== undefined) this.emit("removeListener", type, listener);
  return this;
}

Object.defineProperty(prototype, capture, { value: false, writable: true });
Object.assign(prototype, {
  _events: undefined,
  _eventsCount: 0,
  _maxListeners: undefined,
  setMaxListeners(n) {
    this._maxListeners = check(n, "number", "setMaxListeners");
    return this;
  },
  getMaxListeners() { return this._maxListeners ?? defaultMax; },
  emit(type, ...args) {
    const events = this._events;
    if (type === "error") {
      if (events?.[errorMonitor] !== undefined) this.emit(errorMonitor, ...args);
      if (events?.error === undefined) throw args[0] instanceof Error ? args[0] : library("events").unhandled(args[0]);
    }
    const entry = events?.[type];
    if (entry === undefined) return false;
    const list = typeof entry === "function" ? [entry] : entry.slice();
    for (let i = 0; i < list.length; i++) {
      const result = apply(list[i], this, args);
      if (result != null && this[capture]) library("events").watch(this, result, type, args);
    }
    return true;
  },
  addListener,
  on: addListener,
  prependListener(type, listener) { return add(this, type, listener, true); },
  once(type, listener) {
    this.on(type, wrapOnce(this, type, listener));
    return this;
  },
  prependOnceListener(type, listener) {
    this.prependListener(type, wrapOnce(this, type, listener));
    return this;
  },
  removeListener,
  off: removeListener,
  removeAllListeners(type) {
    const events = this._events;
    if (events === undefined) return this;
    if (arguments.length === 0) {
      if (events.removeListener !== undefined) {
        for (const name of Reflect.ownKeys(events)) if (name !== "removeListener") this.removeAllListeners(name);
        this.removeAllListeners("removeListener");
      }
      reset(this);
      this[shapeMode] = false;
    } else if (events.removeListener !== undefined) {
      for (const listener of listOf(this, type).reverse()) this.removeListener(type, listener);
    } else if (events[type] !== undefined) {
      this._eventsCount--;
      delete events[type];
    }
    return this;
  },
  listeners(type) { return listOf(this, type).map((each) => each.listener ?? each); },
  rawListeners(type) { return listOf(this, type); },
  listenerCount(type, listener) {
    const entry = this._events?.[type];
    if (listener != null) return listOf(this, type).filter((each) => each === listener || each.listener === listener).length;
    return typeof entry === "function" ? 1 : (entry?.length ?? 0);
  },
  eventNames() { return this._eventsCount > 0 ? Reflect.ownKeys(this._events).filter((name) => this._events[name] !== undefined) : []; },
});

for (const name of ["addAbortListener", "once", "on", "getEventListeners", "getMaxListeners", "listenerCount", "setMaxListeners"]) {
  EventEmitter[name] = { [name]: (...args) => apply(library("events")[name], undefined, args) }[name];
}
Object.assign(EventEmitter, { EventEmitter, usingDomains: false, captureRejectionSymbol: rejection, errorMonitor, init: EventEmitter });
Object.defineProperties(EventEmitter, {
  captureRejections: {
    enumerable: true,
    get: () => prototype[capture],
    set(value) { prototype[capture] = check(value, "boolean", "EventEmitter.captureRejections"); },
  },
  defaultMaxListeners: {
    enumerable: true,
    get: () => defaultMax,
    set(value) { defaultMax = check(value, "number", "defaultMaxListeners"); },
  },
});
Object.assign(exports, { events: EventEmitter, capture, check });
