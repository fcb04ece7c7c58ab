const hide = (object, key, value, writable = true) =>
  Object.defineProperty(object, key, { value, writable, configurable: true });

function publish(Class) {
  hide(Class.prototype, Symbol.toStringTag, Class.name, false);
  exports[Class.name] = Class;
}

function method(value, key) {
  const fn = value[key];
  return fn == null ? undefined : callable(fn);
}

exports.fromAsync = async function (items, map, self) {
  if (map !== undefined) callable(map);
  const List = native.isConstructor(this) ? this : [].constructor;
  const openAsync = method(items, Symbol.asyncIterator);
  const key = openAsync ? Symbol.asyncIterator : Symbol.iterator, open = openAsync ?? method(items, key);
  let list, length = 0;
  const add = (value) => Object.defineProperty(list, length++, { value, writable: true, enumerable: true, configurable: true });
  if (open) {
    list = new List();
    for await (const item of { __proto__: null, [key]: () => open.call(items) }) add(map ? await map.call(self, item, length) : item);
  } else {
    items = Object(items);
    const count = Math.min(Math.max(Math.trunc(+items.length) || 0, 0), Number.MAX_SAFE_INTEGER);
    list = new List(count);
    while (length < count) {
      const item = await items[length];
      add(map ? await map.call(self, item, length) : item);
    }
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

function checkToken(token) {
  if (!canBeWeak(token)) throw new TypeError(`Invalid unregisterToken ('${String(token)}')`);
  return token;
}

publish(
  class FinalizationRegistry {
    #tokens = new Set();
    constructor(cleanup) {
      if (typeof cleanup !== "function") throw new TypeError("FinalizationRegistry: cleanup must be callable");
    }
    register(target, held, token = undefined) {
      const tokens = this.#tokens;
      if (!canBeWeak(target)) throw new TypeError("FinalizationRegistry.prototype.register: invalid target");
      if (target === held) throw new TypeError("FinalizationRegistry.prototype.register: target and holdings must not be same");
      if (token !== undefined) tokens.add(checkToken(token));
    }
    unregister(token) {
      return this.#tokens.delete(checkToken(token));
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

function callable(fn) {
  if (typeof fn !== "function") throw new TypeError(`${String(fn)} is not a function`);
  return fn;
}

function rethrow(errors) {
  if (errors.length === 0) return;
  throw errors.reduce((earlier, error) => new SuppressedError(error, earlier, "An error was suppressed during disposal"));
}

// Gives Stack its shared methods, and returns two functions: one that starts a stack, and
// one that ends it and gives what it has yet to call.
function publishStack(Stack, dispose, symbols) {
  const pending = new WeakMap(); // null once a stack is disposed of
  function state(stack, name) {
    if (pending.has(stack)) return pending.get(stack);
    throw new TypeError(`Method ${Stack.name}.prototype.${name} called on incompatible receiver`);
  }
  function open(stack, name) {
    const list = state(stack, name);
    if (list) return list;
    throw new ReferenceError(`Cannot call ${Stack.name}.prototype.${name} on an already-disposed DisposableStack`);
  }
  const methods = {
    get disposed() {
      return state(this, "disposed") === null;
    },
    use(value) {
      const list = open(this, "use");
      if (value == null) {
        list.push(() => {}); // an asynchronous stack still waits for it
        return value;
      }
      if (Object(value) !== value) throw new TypeError("An object is expected with `using` declarations");
      const own = method(value, symbols[0]), release = callable(own ?? (symbols[1] && method(value, symbols[1])));
      list.push(own ? () => release.call(value) : () => void release.call(value));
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
  hide(Stack.prototype, symbols[0], Stack.prototype[dispose]);
  publish(Stack);
  return {
    start: (stack) => pending.set(stack, []),
    end(stack) {
      const list = state(stack, dispose) ?? [];
      pending.set(stack, null);
      return list.reverse();
    },
  };
}

class DisposableStack {
  constructor() {
    stacks.start(this);
  }
  dispose() {
    const errors = [];
    for (const release of stacks.end(this)) {
      try {
        release();
      } catch (error) {
        errors.push(error);
      }
    }
    rethrow(errors);
  }
}
const stacks = publishStack(DisposableStack, "dispose", [Symbol.dispose]);

class AsyncDisposableStack {
  constructor() {
    asyncStacks.start(this);
  }
  async disposeAsync() {
    const errors = [];
    for (const release of asyncStacks.end(this)) {
      try {
        await release();
      } catch (error) {
        errors.push(error);
      }
    }
    rethrow(errors);
  }
}
const asyncStacks = publishStack(AsyncDisposableStack, "disposeAsync", [Symbol.asyncDispose, Symbol.dispose]);
