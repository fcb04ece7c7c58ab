// A port that only listens does not keep the run alive, since nothing outside the script could write to it.

const { Event, EventTarget } = library("eventtarget");
const { structuredClone } = library("clone");
const { setImmediate } = library("timers");

class MessageEvent extends Event {
  #init;
  constructor(type, init = undefined) {
    super(...arguments);
    const { data = null, origin = "", lastEventId = "", source = null, ports = [] } = init ?? {};
    this.#init = { data, origin: `${origin}`, lastEventId: `${lastEventId}`, source, ports: Object.freeze([...ports]) };
  }
  get data() { return this.#init.data; }
  get origin() { return this.#init.origin; }
  get lastEventId() { return this.#init.lastEventId; }
  get source() { return this.#init.source; }
  get ports() { return this.#init.ports; }
}

const permit = {};
let entangle;

class MessagePort extends EventTarget {
  #other; // until either is closed
  #held = []; // the events that wait for start(), or null after it
  #closed = false;
  #referenced = false;
  #handler = null;
  #callHandler = (event) => this.#handler?.(event);
  #adapters = new WeakMap(); // from a listener given to on(), to the one that is given events
  static { entangle = (a, b) => { a.#other = b; b.#other = a; }; }
  constructor(key = undefined) {
    if (key !== permit) throw native.error("TypeError", "ERR_CONSTRUCT_CALL_INVALID", "Illegal constructor");
    super();
  }
  // Each event has a turn of its own. The other port's "close" waits behind its messages.
  #receive(event) {
    if (this.#held && (this.#held.length > 0 || event.type !== "close")) return void this.#held.push(event);
    setImmediate(() => {
      if (this.#closed) return;
      this.#closed = event.type === "close";
      this.dispatchEvent(event);
    });
  }
  postMessage(value, transfer = undefined) {
    if (arguments.length === 0) throw native.error("TypeError", "ERR_MISSING_ARGS", "Not enough arguments to MessagePort.postMessage");
    const data = structuredClone(value, transfer?.[Symbol.iterator] ? { transfer } : transfer);
    if (this.#other) this.#other.#receive(new MessageEvent("message", { data }));
  }
  start() {
    const held = this.#held;
    this.#held = null;
    for (const event of held ?? []) this.#receive(event);
  }
  close(callback = undefined) {
    if (typeof callback === "function") this.once("close", callback);
    if (this.#closed) return;
    const other = this.#other;
    this.#closed = true;
    this.#other = undefined;
    setImmediate(() => this.dispatchEvent(new Event("close")));
    if (!other) return;
    other.#other = undefined;
    other.#receive(new Event("close"));
  }
  ref() { this.#referenced = true; }
  unref() { this.#referenced = false; }
  hasRef() { return this.#referenced; }
  get onmessage() { return this.#handler; }
  set onmessage(handler) {
    this.#handler = typeof handler === "function" ? handler : null;
    if (this.#handler) this.addEventListener("message", this.#callHandler);
  }
  addEventListener(type, listener, options = undefined) {
    super.addEventListener(...arguments);
    if (type !== "message") return;
    this.ref();
    this.start();
  }
  // Node's own style, in which a listener gets the message and not an event.
  #listen(type, listener, once) {
    if (typeof listener !== "function") throw native.invalidType("listener", "of type function", listener);
    if (!this.#adapters.has(listener)) this.#adapters.set(listener, (event) => listener.call(this, event.type === "message" ? event.data : event));
    this.addEventListener(type, this.#adapters.get(listener), { once });
    return this;
  }
  on(type, listener) { return this.#listen(type, listener, false); }
  addListener(type, listener) { return this.on(type, listener); }
  once(type, listener) { return this.#listen(type, listener, true); }
  off(type, listener) {
    this.removeEventListener(type, this.#adapters.get(listener));
    return this;
  }
  removeListener(type, listener) { return this.off(type, listener); }
}

class MessageChannel {
  constructor() {
    this.port1 = new MessagePort(permit);
    this.port2 = new MessagePort(permit);
    entangle(this.port1, this.port2);
  }
}

for (const each of [MessageEvent, MessagePort, MessageChannel]) {
  native.publish(each);
  exports[each.name] = each;
}
