const spread = Symbol.isConcatSpreadable, like = { length: 2, 0: "x", 1: "y" }, sparse = [];
sparse[5000] = 1;
class Row extends Array {}
const list = [1, , 3], copy = list.concat();
copy.push(4);
console.log(list, copy, list.concat(list, [[4]], "é", null, undefined, like, new Array(2)), [].concat([]));
console.log(list.concat([, 5]).includes(undefined), [0].concat(sparse), [0].concat(Object.freeze([1]), new Proxy([2], {}), Array.prototype));
console.log(Row.of(1).concat([2]), [1].concat(Row.of(2), new Date(0), new Uint8Array(1)));
console.log([1].concat({ ...like, [spread]: true }, Object.create({ ...like, [spread]: true })));
console.log([1].concat(Object.assign([2], { [spread]: false })).length, Object.assign([1, 2], { [spread]: false }).concat(3).length);
let reads = 0;
console.log([1].concat(Object.defineProperty([2], spread, { get: () => void reads++ })), reads);
console.log([1].concat(Object.setPrototypeOf([2, 3], { [spread]: false })).length);
const frozen = Object.freeze([3, 1, 2]);
for (const method of ["sort", "reverse", "shift"]) {
  try { frozen[method](); } catch (error) { console.log(error.message); }
}
