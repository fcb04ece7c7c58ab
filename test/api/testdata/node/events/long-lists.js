// Removal takes the last match, wrapped or not, however long the list is and whatever happened to it.
const EventEmitter = require("events");
let state = 7;
const below = (n) => (state = (state * 48271) % 2147483647) % n;

const emitter = new EventEmitter().setMaxListeners(0);
let heard = [];
const listeners = Array.from({ length: 12 }, (_, i) => () => heard.push(i));
for (let round = 0; round < 12; round++) {
  for (let i = 0; i < 60; i++) {
    const methods = round % 4 === 3 ? ["off"] : ["on", "once", "once", "prependListener", "prependOnceListener", "off", "off"];
    emitter[methods[below(methods.length)]]("a", listeners[below(12)]);
  }
  heard = [];
  emitter.emit("a");
  console.log(heard.join(" "), "leaves", emitter.listenerCount("a"));
}

console.log(process.getMaxListeners(), process.setMaxListeners(11).getMaxListeners());
