const { apply } = Reflect;
const channels = new Map();

function checkFunction(name, value) {
  if (typeof value !== "function") throw native.invalidType(name, "of type function", value);
}

// A subscriber's failure is an uncaught exception, and never the publisher's.
const report = (reason) => native.nextTick(() => { throw reason; });

class Channel {
  #subscribers = new Set(); // of {listener}, since one listener can subscribe twice
  constructor(name) {
    this.name = name;
    channels.set(name, this);
  }
  get hasSubscribers() { return this.#subscribers.size > 0; }
  subscribe(listener) {
    checkFunction("subscription", listener);
    this.#subscribers.add({ listener });
  }
  unsubscribe(listener) { return this.#subscribers.delete([...this.#subscribers].find((each) => each.listener === listener)); }
  // A store is an AsyncLocalStorage, which cannot be made here.
  bindStore() { throw native.error("Error", "ERR_NOT_SUPPORTED", "Channel.bindStore is not supported in the sandbox"); }
  unbindStore() { return false; }
  publish(message) {
    for (const { listener } of [...this.#subscribers]) {
      try {
        listener(message, this.name);
      } catch (reason) {
        report(reason);
      }
    }
  }
  runStores(message, fn, self, ...args) {
    this.publish(message);
    return apply(fn, self, args);
  }
}

function channel(name) {
  if (typeof name !== "string" && typeof name !== "symbol") throw native.invalidType("channel", "one of type string or symbol", name);
  return channels.get(name) ?? new Channel(name);
}

const stages = ["start", "end", "asyncStart", "asyncEnd", "error"];

class TracingChannel {
  constructor(given) {
    if (typeof given !== "string" && (typeof given !== "object" || given === null)) {
      throw native.invalidType("nameOrChannels", "of type string or an instance of TracingChannel or Object", given);
    }
    for (const stage of stages) {
      const value = typeof given === "string" ? channel(`tracing:${given}:${stage}`) : given[stage];
      if (!(value instanceof Channel)) throw native.invalidType(`nameOrChannels.${stage}`, "an instance of Channel", value);
      Object.defineProperty(this, stage, { value });
    }
  }
  get hasSubscribers() { return stages.some((stage) => this[stage].hasSubscribers); }
  subscribe(listeners) { for (const stage of stages) if (listeners[stage]) this[stage].subscribe(listeners[stage]); }
  unsubscribe(listeners) { return stages.filter((stage) => listeners[stage] && !this[stage].unsubscribe(listeners[stage])).length === 0; }
  #failed(context, reason) {
    context.error = reason;
    this.error.publish(context);
  }
  // trace runs body between "start" and "end".
  #trace(context, body) {
    return this.start.runStores(context, () => {
      try {
        return body();
      } catch (reason) {
        this.#failed(context, reason);
        throw reason;
      } finally {
        this.end.publish(context);
      }
    });
  }
  // resume runs body between "asyncStart" and "asyncEnd".
  #resume(context, failed, outcome, body) {
    if (failed) this.#failed(context, outcome);
    else context.result = outcome;
    return this.asyncStart.runStores(context, () => {
      try {
        return body();
      } finally {
        this.asyncEnd.publish(context);
      }
    });
  }
  traceSync(fn, context = { __proto__: null }, self, ...args) {
    if (!this.hasSubscribers) return apply(fn, self, args);
    return this.#trace(context, () => (context.result = apply(fn, self, args)));
  }
  tracePromise(fn, context = { __proto__: null }, self, ...args) {
    if (!this.hasSubscribers) return apply(fn, self, args);
    return this.#trace(context, () => {
      const result = apply(fn, self, args);
      if (typeof result?.then !== "function") return (context.result = result);
      return result.then(
        (value) => this.#resume(context, false, value, () => value),
        (reason) => this.#resume(context, true, reason, () => { throw reason; }),
      );
    });
  }
  traceCallback(fn, position = -1, context = { __proto__: null }, self, ...args) {
    if (!this.hasSubscribers) return apply(fn, self, args);
    const tracing = this, callback = args.at(position);
    checkFunction("callback", callback);
    args.splice(position, 1, function (...results) {
      return tracing.#resume(context, !!results[0], results[0] || results[1], () => apply(callback, this, results));
    });
    return this.#trace(context, () => apply(fn, self, args));
  }
}

exports.diagnostics_channel = {
  channel,
  hasSubscribers: (name) => channels.get(name)?.hasSubscribers ?? false,
  subscribe: (name, listener) => channel(name).subscribe(listener),
  tracingChannel: (given) => new TracingChannel(given),
  unsubscribe: (name, listener) => channel(name).unsubscribe(listener),
  Channel,
};
