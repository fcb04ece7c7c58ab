const attempt = (f) => { try { console.log(f()); } catch (e) { console.log(e.name, e.code, e.message); } };
const shared = { n: 1 }, ring = [shared, shared], map = new Map([[shared, ring]]);
ring.push(ring, map.set("self", map), new Set([shared]));
const twin = structuredClone(ring);
console.log(twin, twin[0] === twin[1], twin[0] !== shared, twin[2] === twin, twin[3].get(twin[0]) === twin, twin[4].has(twin[0]));
class Point { x = 1; #y; get z() { return 3; } }
const bytes = new Uint8Array([1, 2, 3, 4, 5, 6]);
const far = []; far[4e9] = 1;
for (const value of [
  undefined, null, -0, 1n, "é", new Date(5), new Date(NaN), /a.b/gis, Object(1), Object("ab"), Object(false), Object(2n), [], [1, , 3, ,], far,
  Object.assign([1], { a: 2 }), Object.defineProperty([1, 2], 0, { enumerable: false }), Object.freeze([1, {}]), "ab".match(/b/), new Point(), Object.create(null),
  { get a() { delete this.b; return 1; }, b: 2, [Symbol()]: 3 }, JSON.parse('{"__proto__":{"a":1}}'), Buffer.alloc(2, 7), new Float64Array([1.5]), new ArrayBuffer(0), Math,
  () => 1, Symbol("s"), Object(Symbol()), new WeakMap(), Promise.resolve(), new Proxy({}, {}), [].values(), new URL("http://example.com"), { deep: [{ f() {} }] },
]) attempt(() => structuredClone(value));
class Custom extends RangeError {}
for (const error of [new TypeError("t", { cause: shared }), Object.assign(new Custom("c"), { code: 1 }), Object.assign(new Error(), { name: "X" }), new DOMException("d", "AbortError")]) {
  const e = structuredClone(error);
  console.log(e.constructor.name, e.name, e.message, e.cause, e.code, e.stack === error.stack);
}
[
  () => JSON.stringify(structuredClone({ "\ud800": [1], "\ufffd": 2 })),
  () => { const [a, b] = structuredClone([new Uint16Array(bytes.buffer, 2, 1), new DataView(bytes.buffer, 1, 3)]); return [a, a.buffer === b.buffer, b.byteOffset, b.byteLength, b.getUint8(0)]; },
  () => [structuredClone(bytes, { transfer: [bytes.buffer] }), bytes.length], () => structuredClone(bytes.buffer),
  () => structuredClone(1, { transfer: [{}] }), () => structuredClone(1, 1), () => structuredClone(1, { transfer: 1 }),
  () => { const b = new ArrayBuffer(1); structuredClone(b, { transfer: [b, b] }); },
  () => { let a = []; for (let i = 0; i < 1e5; i++) a = [a]; structuredClone(a); },
  () => { let a = {}; for (let i = 0; i < 1000; i++) a = { a }; return typeof structuredClone(a); },
].forEach(attempt);
