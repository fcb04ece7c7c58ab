// The % directives.
Error.stackTraceLimit = 0;
class Own {
  toString() {
    return "own";
  }
}
const cycle = {};
cycle.cycle = cycle;
const values = [
  "1.5x", "", "0x10", -0, 2.5, 3n, true, null, undefined, Symbol("s"), { a: { b: 1 } }, [1, [2]], [7], new Date(0),
  new Own(), new (class Sub extends Own {})(), new (class Bare {})(), { toString: () => "5" }, new Map([[1, {}]]),
  { [Symbol.toPrimitive]: () => "6" }, Object.create(null), new Proxy({ a: 1 }, {}), new Number(4), /a/, cycle,
];
for (const value of values) {
  for (const verb of "sdifjoOc") {
    try {
      console.log(`${verb} <%${verb}>`, value);
    } catch (error) {
      console.log(verb, error.name);
    }
  }
}
console.log("%s", () => 1);
console.log("%s", new Error("e"));
console.log("%o", function f(a) { "use strict"; });
console.log("%%");
console.log("%% %s %s %", "a");
console.log("%x %é %%s %s", 1, 2, "three", { four: 4 });
console.log(1, "%s", 2);
console.log("", "");
console.log("%o", [[[[[[1]]]]], new Uint8Array(1), new (class A { get x() {} m() {} })(), new Set([1])]);
