// Arrays, keyed collections, their iterators, and binary data.
const range = (n, f = (i) => i) => Array.from({ length: n }, (_, i) => f(i));
for (const n of [0, 6, 7, 16, 27, 100, 101, 102]) console.log(range(n));
console.log(range(30, (i) => "w".repeat(i % 7)), range(12, (i) => "日本".repeat(i % 3)), range(9, (i) => ({ i })));
console.log(range(10, (i) => range(8, (j) => i * j)));
console.log([, 1, , , 2, ,], Array(5), Array(2 ** 32 - 1), Object.assign([1], { a: 1, é: 2, "-1": 3, [Symbol("s")]: 4 }));
const sparse = [];
for (let i = 0; i < 120; i++) sparse[i * 100000] = i;
console.log(sparse, Object.assign(range(120), { extra: true }), Object.assign([], { a: 1 }));
console.log(Object.defineProperty([1, 2], 0, { get() {} }), Object.freeze([1]), new (class List extends Array {})(2));
console.log(new Map(), new Set(), new Map([[{ a: 1 }, new Set([1, "a"])], ["k", new Map([[1, 2]])]]));
console.log(new Set(range(102)), Object.assign(new Map([[1, 2]]), { a: 1 }), new (class Bag extends Set {})([1]));
console.log(new WeakMap(), new WeakSet());

const map = new Map(range(4, (i) => ["k" + i, { i }]));
const set = new Set("abc");
console.log(map.keys(), map.values(), map.entries(), map[Symbol.iterator](), set.values(), set.keys(), set.entries());
const keys = map.keys();
keys.next();
keys.next();
map.delete("k1");
console.log(keys, keys.next(), keys, [...keys], keys, new Set(range(103)).values());
console.log([1].values(), "a"[Symbol.iterator](), "a".matchAll(/a/g), (function* () {})());

console.log(new Uint8Array(0), new Float64Array([-0, 1.5, NaN]), new BigInt64Array(2), new Int16Array(range(130)));
console.log(Object.assign(new Uint8Array(2), { a: 1 }), new (class Bytes extends Uint8Array {})(1));
console.log(new Uint8Array([1, 171]).buffer, new ArrayBuffer(0), new ArrayBuffer(101), new DataView(new ArrayBuffer(4), 1, 2));
(function () {
  console.log(arguments);
})(1, "a");
