const assert = require("assert");
let seed, slips;
const step = (n) => (Math.imul(n, 1103515245) + 12345) >>> 0;
const pick = (list) => list[((seed = step(seed)) >>> 12) % list.length];
// The second of a pair replays the first, with a few slips.
const slip = () => slips !== 0 && ((slips = step(slips)) >>> 12) % 9 === 0;
// No slip turns another value into null: Node's deepEqual wrongly lets an expected null in an array match anything.
const leaves = [0, -0, 1, "1", "", "text", undefined, null, NaN, true, 2n];
class Point {}
function value(depth) {
  const items = () => {
    const list = Array.from({ length: pick([0, 1, 2, 3]) }, () => value(depth - 1));
    return slip() ? list.slice(1) : slip() ? list.reverse() : list;
  };
  const fields = () => Object.fromEntries(items().map((v, i) => ["abc"[i], v]));
  const leaf = () => leaves[(leaves.indexOf(pick(leaves)) + 11 + slip()) % 11];
  return depth === 0 ? leaf() : pick([leaf, items, items, fields, fields, () => new Set(items()), () => new Map(items().map((v, i) => [i ? { i } : "k", v])),
    () => Object.assign(slip() ? {} : new Point(), fields()), () => new Date(+slip()), () => (slip() ? /a/g : /a/), () => Uint8Array.from(items(), (v, i) => i), () => Object(+slip())])();
}
const holds = (name, a, b) => { try { assert[name](a, b); return 1; } catch { return 0; } };
const verdicts = (a, b) => ["deepEqual", "deepStrictEqual", "partialDeepStrictEqual"].map((name) => holds(name, a, b)).join("");
for (let i = 1; i <= 300; i++) {
  const [a, b] = [0, i].map((n) => { seed = step(i * 7919); slips = n; return value(3); });
  let message = "";
  try { assert.deepStrictEqual(a, b); } catch (e) { message = e.message; }
  console.log(i, verdicts(a, b), JSON.stringify(message));
}
const ring = (n) => { const o = { n }; o.self = o; o.set = new Set([o]); return o; };
const symbol = Symbol(), rows = () => Array.from({ length: 300 }, (_, id) => ({ id, tags: [id % 3] }));
for (const [a, b] of [[ring(1), ring(1)], [ring(1), ring(2)], [[, 1], [undefined, 1]], [[, 1], [, 1]], [Object.assign([], { x: 1 }), []], [{ [symbol]: 1 }, { [symbol]: 2 }],
  [Object.create(null), {}], [new Error("a"), new Error("a")], [new Error("a"), new Error()], [new Error("a", { cause: 1 }), new Error("a", { cause: "1" })],
  [new Float64Array([0]), new Float64Array([-0])], [new Uint8Array(1), new Int8Array(1)], [new ArrayBuffer(2), new ArrayBuffer(1)], [new WeakMap(), new WeakMap()],
  [new Date(NaN), new Date(NaN)], [new URL("http://a/"), new URL("http://b/")], [new Proxy([1], {}), [1]], [() => {}, () => {}], [new Set([1, "a"]), new Set(["a", "1"])],
  [new Set(rows()), new Set(rows().reverse())], [new Set(rows()), new Set(rows().reverse().map(({ id }) => ({ id })))],
  [new Map(rows().map((r) => [r, 1])), new Map(rows().reverse().map((r) => [r, 1]))]]) console.log(verdicts(a, b));
