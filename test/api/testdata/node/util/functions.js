import util, { promisify, callbackify, styleText, TextEncoder as Encoder } from "node:util";
import types from "util/types";
import EventEmitter from "events";
const attempt = (fn) => { try { console.log(JSON.stringify(fn())); } catch (e) { console.log(e.name, e.code, e.message); } };
function add(a, b, done) { done(a < 0 ? new Error("negative") : null, a + b + (this?.extra ?? 0)); }
const sum = promisify(add);
console.log(sum.name, sum.length, promisify(sum) === sum, await sum.call({ extra: 1 }, 1, 2), await sum(-1, 0).catch((e) => e.message));
console.log(await promisify(Object.assign(() => {}, { [promisify.custom]: async () => "custom" }))());
const half = callbackify(async function half(n) { if (n < 1) throw n; return n / 2; });
for (const n of [4, 0, -1]) await new Promise((done) => half(n, (e, v) => done(console.log(half.name, half.length, e?.code, e?.message, e?.reason, v))));
function Old() { EventEmitter.call(this); }
util.inherits(Old, EventEmitter);
console.log(new Old(), Old.super_ === EventEmitter, util.deprecate((a) => a + 1, "old", "D1")(1), util.debuglog("x").enabled);
console.log(util.format("%s:%d %o", "a", 1, [1]), util.toUSVString("a\ud800"), util.isArray([]), Encoder === TextEncoder, types === util.types);
console.log(util.isDeepStrictEqual(new (class A {})(), {}), util.isDeepStrictEqual(new (class A {})(), {}, true));
const force = { validateStream: false };
for (const fn of [() => half(1), () => promisify(1), () => util.inherits(Old, {}), () => util.inherits(), () => styleText("x", "a"), () => styleText("red", 1),
  () => styleText("red", "a"), () => styleText(["red", "bold"], "a\x1b[39mb\x1b[22mc", force), () => styleText("#f80", "a", force),
  () => styleText(["bgBlueBright", "grey", "none"], "a", force)]) attempt(fn);
const names = Object.keys(types).sort();
console.log(names.join());
for (const v of [1, null, {}, [], new Date(), /a/, new Map(), new Set(), new Map().keys(), new Set().values(), new WeakMap(), new WeakSet(), Promise.resolve(),
  new Proxy({}, {}), new TypeError(), Object.create(Error.prototype), Object(1), Object(""), Object(true), Object(1n), Object(Symbol()), async () => {}, function* () {},
  (function* () {})(), (function () { return arguments; })(), new ArrayBuffer(1), new DataView(new ArrayBuffer(1)), Buffer.alloc(1), new Float64Array(1), await import("path")]) {
  console.log(names.filter((name) => types[name](v)).join());
}
