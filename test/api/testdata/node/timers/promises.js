import timers from "node:timers";
import { setTimeout as sleep, setImmediate as soon, setInterval as every, scheduler } from "node:timers/promises";
const attempt = async (f) => { try { console.log(await f()); } catch (e) { console.log(e.name, e.code, e.message); } };
const custom = Symbol.for("nodejs.util.promisify.custom");
for (const f of [
  () => [timers.setTimeout === setTimeout, timers.promises.setTimeout === sleep, setTimeout[custom] === sleep, setImmediate[custom] === soon],
  () => Promise.race([sleep(60000, "unreferenced", { ref: false }), sleep(2, "a")]), () => soon("b"), () => scheduler.wait(1), () => scheduler.yield(),
  () => sleep(1, 1, { signal: 1 }), () => sleep("1"), () => sleep(1, 1, { ref: 1 }), () => sleep(1, 1, 1), () => soon(1, { signal: AbortSignal.abort() }),
  () => sleep(60000, 1, { signal: AbortSignal.timeout(2) }).catch((e) => [e.name, e.cause.name]),
  async () => { const seen = []; for await (const v of every(1, "t")) if (seen.push(v) === 3) break; return seen; },
  async () => { for await (const v of every(60000, 0, { signal: AbortSignal.timeout(2) })) console.log(v); },
  async () => { const it = every(1, 7); return Promise.all([it.next(), it.next(), it.return(1), it.next()]); },
  () => every("x").next(),
  () => { setTimeout(console.log, 1, "never")[Symbol.dispose](); setImmediate(console.log, "never")[Symbol.dispose](); return sleep(3, "disposed"); },
]) await attempt(f);
