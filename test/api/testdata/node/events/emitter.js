const EventEmitter = require("events");
const attempt = (fn) => { try { console.log(fn()); } catch (e) { console.log(e.name, e.code, e.message, e.context); } };
const e = new EventEmitter();
console.log(e, EventEmitter.EventEmitter === EventEmitter, Object.keys(EventEmitter.prototype));
function a(...args) { console.log("a", this === e, args); }
function b() { console.log("b"); e.off("x", a); }
e.on("removeListener", (type, fn) => console.log("removed", type, fn.name));
e.on("newListener", (type, fn) => console.log("added", type, fn.name));
e.on("x", a).prependOnceListener("x", b).once(Symbol("s"), a).once("y", a);
console.log(e.eventNames(), e.listeners("x"), e.rawListeners("x"), e.listenerCount("x"), e.listenerCount("x", b));
console.log(e.emit("x", 1, 2), e.emit("x"), e.emit("y", 3), e.emit("y"));
e.on("__proto__", a).on("__proto__", b).emit("__proto__");
console.log(e.removeAllListeners("__proto__").eventNames(), e.removeAllListeners());
for (const value of [new RangeError("bad"), "text", { a: 1 }, undefined]) attempt(() => e.emit("error", value));
e.on(EventEmitter.errorMonitor, (err) => console.log("monitor", err));
attempt(() => e.emit("error", 5));
attempt(() => e.on("x", 5));
attempt(() => e.setMaxListeners(-1));
attempt(() => e.setMaxListeners("1"));
attempt(() => new EventEmitter({ captureRejections: 1 }));
attempt(() => { EventEmitter.defaultMaxListeners = NaN; });
EventEmitter.setMaxListeners(3, e);
console.log(EventEmitter.getMaxListeners(e), EventEmitter.listenerCount(e, "x"), EventEmitter.getEventListeners(e, EventEmitter.errorMonitor));

function Old() { EventEmitter.call(this); this.n = 1; }
Old.prototype = Object.create(EventEmitter.prototype, { constructor: { value: Old } });
class Modern extends EventEmitter { jobs = []; }
for (const each of [new Old(), new Modern(), Object.assign({}, EventEmitter.prototype)]) {
  console.log(each.once("go", (n) => console.log("go", n)).emit("go", 1), each.eventNames());
}
console.log(new Old(), new Modern(), JSON.stringify(new Modern()));
