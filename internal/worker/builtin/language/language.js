const hide = (object, key, value, writable = true) =>
  Object.defineProperty(object, key, { value, writable, configurable: true });

function publish(Class) {
  hide(Class.prototype, Symbol.toStringTag, Class.name, false);
  exports[Class.name] = Class;
}

let regExps;
exports.regExps = () => (regExps ??= native.loadRegExp());

exports.fromAsync = async function (items, map, self) {
  if (map !== undefined && typeof map !== "function") throw new TypeError(`${String(map)} is not a function`);
  const list = typeof this === "function" && this.prototype ? new this() : [];
  let length = 0;
  if (items[Symbol.asyncIterator] == null && items[Symbol.iterator] == null) items = Array.from(items);
  for await (const item of items) {
    list[length] = map ? await map.call(self, item, length) : item;
    length++;
  }
  list.length = length;
  return list;
};

// The language never promises that a target is collected. Here none is, which
// also keeps the collector from serving as a clock.
const canBeWeak = (v) => Object(v) === v || (typeof v === "symbol" && Symbol.keyFor(v) === undefined);

publish(
  class WeakRef {
    #target;
    constructor(target) {
      if (!canBeWeak(target)) throw new TypeError(`Invalid WeakRef constructor: invalid target: ${String(target)}`);
      this.#target = target;
    }
    deref() {
      return this.#target;
    }
  },
);

publish(
  class FinalizationRegistry {
    #tokens = new Set();
    constructor(cleanup) {
      if (typeof cleanup !== "function") throw new TypeError("FinalizationRegistry: cleanup must be callable");
    }
    register(target, held, token) {
      if (!canBeWeak(target)) throw new TypeError("FinalizationRegistry.prototype.register: invalid target");
      if (token !== undefined) this.#tokens.add(token);
    }
    unregister(token) {
      return this.#tokens.delete(token);
    }
  },
);

class SuppressedError extends Error {
  constructor(error, suppressed, message) {
    super(message);
    hide(this, "error", error);
    hide(this, "suppressed", suppressed);
  }
}
hide(SuppressedError.prototype, "name", "SuppressedError");
hide(SuppressedError.prototype, "message", "");
exports.SuppressedError = SuppressedError;

// What each stack has yet to call, or null once it is disposed of.
const pending = new WeakMap();

function open(stack, method) {
  const list = pending.get(stack);
  if (list) return list;
  const name = stack[Symbol.toStringTag];
  throw new ReferenceError(`Cannot call ${name}.prototype.${method} on an already-disposed DisposableStack`);
}

function callable(fn) {
  if (typeof fn !== "function") throw new TypeError(`${String(fn)} is not a function`);
  return fn;
}

function take(stack) {
  const list = pending.get(stack) ?? [];
  pending.set(stack, null);
  return list.reverse();
}

function rethrow(errors) {
  if (errors.length === 0) return;
  throw errors.reduce((earlier, error) => new SuppressedError(error, earlier, "An error was suppressed during disposal"));
}

function publishStack(Stack, symbol, dispose) {
  const methods = {
    get disposed() {
      return pending.get(this) === null;
    },
    use(value) {
      const list = open(this, "use");
      if (value != null) list.push(callable(value[symbol] ?? value[Symbol.dispose]).bind(value));
      return value;
    },
    adopt(value, release) {
      open(this, "adopt").push(callable(release).bind(undefined, value));
      return value;
    },
    defer(release) {
      open(this, "defer").push(callable(release));
    },
    move() {
      const moved = new Stack();
      pending.set(moved, open(this, "move")).set(this, null);
      return moved;
    },
  };
  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(methods))) {
    Object.defineProperty(Stack.prototype, name, { ...descriptor, enumerable: false });
  }
  hide(Stack.prototype, symbol, Stack.prototype[dispose]);
  publish(Stack);
}

class DisposableStack {
  constructor() {
    pending.set(this, []);
  }
  dispose() {
    const errors = [];
    for (const release of take(this)) {
      try {
        release();
      } catch (error) {
        errors.push(error);
      }
    }
    rethrow(errors);
  }
}
publishStack(DisposableStack, Symbol.dispose, "dispose");

class AsyncDisposableStack {
  constructor() {
    pending.set(this, []);
  }
  async disposeAsync() {
    const errors = [];
    for (const release of take(this)) {
      try {
        await release();
      } catch (error) {
        errors.push(error);
      }
    }
    rethrow(errors);
  }
}
publishStack(AsyncDisposableStack, Symbol.asyncDispose, "disposeAsync");
