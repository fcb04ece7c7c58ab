const attempt = (f) => { try { return f(); } catch (e) { return e.name; } };
const keys = Array.from({ length: 300 }, (_, i) => (i % 3 ? {} : Symbol()));
const map = new WeakMap(keys.map((k, i) => [k, i])), set = new WeakSet(keys), k = {};
console.log(keys.every((k, i) => map.get(k) === i && set.has(k)), map.delete(keys[1]), map.has(keys[1]), set.has(keys[1]));
console.log(attempt(() => map.set(1, 1)), attempt(() => set.add(Symbol.for("a"))), attempt(() => map.set.call(set, k)), attempt(() => set.add.call(map, k)));
console.log(attempt(() => map.getOrInsertComputed(k, () => { throw new RangeError(); })), attempt(() => map.getOrInsertComputed(k, 1)), map.has(k), set.has(k));
console.log(map.getOrInsertComputed(k, (key) => map.has(key)), map.getOrInsert(k, 1), map.getOrInsert({}, 2), map.set(k, undefined).getOrInsert(k, 3));
console.log(map.set.name, map.set.length, set.add.name, set.add.length, Object.keys(WeakMap.prototype), attempt(() => new map.set()));
