// The engine cannot follow a context through promises, so all that would show one throws.
// That leaves an AsyncResource nothing to restore: it only calls.

function unsupported(name) {
  return native.placeholder(function () {
    throw native.error("Error", "ERR_NOT_SUPPORTED", `node:async_hooks.${name} is not supported in the sandbox`);
  });
}

let lastId = 1;

class AsyncResource {
  #id = ++lastId;
  constructor(type) {
    if (typeof type !== "string") throw native.invalidType("type", "of type string", type);
  }
  runInAsyncScope(fn, self, ...args) { return Reflect.apply(fn, self, args); }
  emitDestroy() { return this; }
  asyncId() { return this.#id; }
  bind(fn, self) {
    if (typeof fn !== "function") throw native.invalidType("fn", "of type function", fn);
    const resource = this;
    function bound(...args) { return resource.runInAsyncScope(fn, self === undefined ? this : self, ...args); }
    return Object.defineProperty(bound, "length", { value: fn.length });
  }
  static bind(fn, type, self) { return new AsyncResource(type || "bound").bind(fn, self); }
}
Object.defineProperty(AsyncResource.prototype, "triggerAsyncId", { value: unsupported("triggerAsyncId"), writable: true, configurable: true });

const hooks = { AsyncResource };
for (const name of ["AsyncLocalStorage", "createHook", "executionAsyncId", "triggerAsyncId", "executionAsyncResource"]) hooks[name] = unsupported(name);
for (const name of ["bind", "snapshot"]) hooks.AsyncLocalStorage[name] = unsupported(`AsyncLocalStorage.${name}`);

exports.async_hooks = hooks;
