// A package may import a module of Node's that the sandbox lacks. It gets a stand-in, which
// can be read from and extended, and which throws when any part of it is called.

// These ask about the surroundings, or need no second thread, so they have true answers.
const facts = {
  "node:tty.isatty": () => false,
  "node:worker_threads.isMainThread": true,
  "node:worker_threads.parentPort": null,
  "node:worker_threads.workerData": null,
  "node:worker_threads.threadId": 0,
  get "node:worker_threads.markAsUncloneable"() { return library("clone").markAsUncloneable; },
  get "node:worker_threads.MessageChannel"() { return library("messaging").MessageChannel; },
  get "node:worker_threads.MessagePort"() { return library("messaging").MessagePort; },
};

function standIn(name) {
  const self = function () {
    native.refuse(name);
  };
  const parts = new Map([["then", undefined], ["toJSON", undefined], ["__esModule", true], ["default", self]]);
  // The proxy is the prototype, so that it also serves the copies that bundlers make.
  return Object.setPrototypeOf(self, new Proxy(Function.prototype, {
    get(target, key, receiver) {
      if (typeof key === "symbol" || key in target) return Reflect.get(target, key, receiver);
      const part = `${name}.${key}`;
      if (!parts.has(key)) parts.set(key, part in facts ? facts[part] : standIn(part));
      return parts.get(key);
    },
  }));
}

exports.standIn = standIn;
