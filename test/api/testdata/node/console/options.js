// The options of inspect, which custom inspectors are handed.
Error.stackTraceLimit = 0;
let inspect;
console.log({ [Symbol.for("nodejs.util.inspect.custom")]: (depth, options, fn) => ((inspect = fn), "") });

const cycle = { list: [1, 2, 3], text: "a".repeat(30) + "\n" + "b".repeat(50) };
cycle.cycle = cycle;
const values = [
  cycle,
  { z: 1234567.12345, a: [-1234n, -0.12345, 1e21, Infinity], m: new Map([["b", 1], ["a", { x: { y: { z: 1 } } }]]) },
  [null, undefined, true, Symbol("s"), new Date(0), new String("s"), class A {}, { "a-b": 1, [Symbol("k")]: 2 }, , 1],
  { get a() { return 1; }, get b() { return { c: 1 }; }, set b(v) {}, get d() { throw new Error("no"); } },
  Object.defineProperties(Object.assign([1], { z: 1, y: 2 }), { hidden: { value: 1 }, [Symbol("h")]: { value: 2 } }),
  [new Proxy({ a: 1 }, { has() {} }), new Uint8Array(3), new ArrayBuffer(3), Promise.resolve(1), new Set("ba").entries()],
];
const variants = [
  { depth: -1 }, { depth: 0 }, { depth: Infinity }, { colors: true }, { compact: true }, { compact: false }, { compact: 1 },
  { breakLength: 20 }, { breakLength: Infinity }, { maxArrayLength: 0 }, { maxArrayLength: 2 }, { maxStringLength: 3 },
  { sorted: true }, { sorted: (a, b) => (a < b ? 1 : -1) }, { getters: true }, { getters: "get" }, { getters: "set" },
  { showHidden: true }, { showProxy: true }, { numericSeparator: true },
];
for (const options of variants) {
  console.log(options);
  for (const value of values) console.log(inspect(value, options));
}
console.log(inspect([[[1]]], true, 0, true), inspect([[[[1]]]], false, null), inspect("text"), inspect());
console.log(inspect({ [inspect.custom]: (depth, options) => `${depth} ${options.extra}` }, { depth: null, extra: 1 }));
for (const breakLength of [80, Infinity]) console.log(inspect([{ [inspect.custom]: () => "a\nb" }, 1], { compact: true, breakLength }));
console.log(inspect.defaultOptions);
inspect.defaultOptions.depth = 0;
console.log({ a: { b: 1 } });
inspect.defaultOptions = { depth: 5, maxArrayLength: 1 };
console.log([[[[[1, 2]]]]]);
