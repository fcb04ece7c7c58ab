console.log(Math.log10(1e15), Math.pow(1.07, 10), Math.exp(1), Math.log2(8));
console.log(Math.expm1(709.78), Math.pow(5e-324, 0.99), Math.hypot(), Math.hypot(NaN, -Infinity), Math.hypot(0, NaN));

// A hash of the bits of each function's results, for seeded and for special arguments.
let seed = 1993;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const special = [0, -0, 1, -1, 0.5, NaN, Infinity, -Infinity, 5e-324, 1e300, Math.PI, Math.PI / 2, 710, -745];
const sizes = [1e-9, 1, 1, 2, 10, 700, 1e6, 1e18];
const bits = new DataView(new ArrayBuffer(8));
for (const name of "exp log log2 log10 cbrt sin cos tan asin acos atan atan2 hypot".split(" ")) {
  let hash = 0;
  for (let i = 0; i < 2000; i++) {
    const [x, y, z] = [0, 1, 2].map(() => (random() * 2 - 1) * sizes[i % sizes.length]);
    const result = Math[name](special[i] ?? x, y, z);
    bits.setFloat64(0, result);
    hash = (Math.imul(hash, 31) + (Number.isNaN(result) ? 1 : bits.getInt32(0) ^ bits.getInt32(4))) | 0;
  }
  console.log(name, hash);
}
// These rest on Go's expm1 and log1p, whose last digit depends on the processor.
for (const name of ["sinh", "cosh", "tanh", "asinh", "acosh"]) {
  console.log(name, [-0, 1e-10, 0.25, -0.75, 1.5, 3, -30, 710, 1e9, NaN].map((x) => Math[name](x).toPrecision(14)).join());
}
