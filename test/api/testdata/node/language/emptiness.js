let reads = 0;
for (const v of ["", "a", "é".repeat(99) + "a", 0, -0, 0n, NaN, null, undefined, false, [], [""], new String(""), Symbol.iterator]) {
  const o = { get v() { reads++; return v; } };
  console.log([o.v === "", o.v !== "", o.v == "", o.v != "", "" === v, "" != v, o.v === null, o.v != null, v !== undefined, v == void 0].map(Number).join(""));
}
console.log(reads);
