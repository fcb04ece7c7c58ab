import EventEmitter, { once, on, captureRejectionSymbol } from "node:events";
const show = (e) => console.log(e.name, e.code, e.message, e.cause);
const e = new EventEmitter();
setTimeout(() => e.emit("ready", 1, 2));
console.log(await once(e, "ready"), e.eventNames());
setTimeout(() => e.emit("error", new Error("boom")));
await once(e, "ready").catch(show);
const controller = new AbortController();
setTimeout(() => controller.abort("why"));
await once(e, "ready", { signal: controller.signal }).catch(show);
await once(e, "ready", { signal: controller.signal }).catch(show);
await once(e, "ready", { signal: 1 }).catch(show);
await once({}, "ready").catch(show);
const target = new EventTarget();
setTimeout(() => target.dispatchEvent(new Event("ping")));
console.log((await once(target, "ping"))[0].type);

setTimeout(() => { e.emit("n", 1); e.emit("n", 2, 3); e.emit("end"); e.emit("n", 4); });
for await (const args of on(e, "n", { close: ["end"] })) console.log(args);
setTimeout(() => { e.emit("n", 1); e.emit("n", 2); e.emit("error", new Error("late")); });
try { for await (const [n] of on(e, "n")) console.log(n); } catch (error) { show(error); }
setTimeout(() => e.emit("n", 1));
for await (const _ of on(e, "n")) break;
console.log(e.eventNames());

const capturing = new EventEmitter({ captureRejections: true });
capturing.on("job", async () => { throw new Error("async"); }).emit("job", 7);
show((await once(capturing, "error"))[0]);
capturing[captureRejectionSymbol] = (error, ...rest) => console.log(error.message, rest);
capturing.emit("job", 8);
