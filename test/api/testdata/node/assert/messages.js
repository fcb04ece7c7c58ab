import assert, { strict, AssertionError } from "node:assert";
const range = (n, f = (i) => i) => Array.from({ length: n }, (_, i) => f(i));
const raise = (v) => () => { throw v; };
const boom = raise(Object.assign(new Error("boom"), { code: 7 }));
class Custom extends Error {}
const zero = 0;
for (const fn of [
  () => assert(zero), () => assert.ok(zero > 1 && ")" ), () => strict(/\)/.test("é"), undefined), () => assert(), () => assert(0, "m"), () => assert(0, new RangeError("r")),
  () => assert.ok(
    zero),
  () => assert.equal(1, 2), () => assert.notEqual(1, "1"), () => assert.equal(1), () => assert.equal(1, 2, "m %d", 5), () => assert.equal(1, 2, (a, b) => `f${a}${b}`),
  () => assert.equal(1, 2, 5), () => assert.equal(1, 2, undefined), () => assert.equal(1, 2, null), () => assert.equal(1, 2, new Error("x"), 1), () => assert.equal(1, 2, function f() {}, 1),
  () => strict.equal(1, 2, "m"), () => strict.equal(1, 2, ""), () => strict.equal(0, -0), () => strict.equal("hello world", "hello there"), () => strict.equal(123456789, 123456780),
  () => strict.equal("a\nb", "a\nc"), () => strict.equal(range(40).join("\n"), range(41).join("\n")), () => strict.equal({}, {}), () => strict.equal({ a: 1 }, { a: 2 }),
  () => strict.equal(range(60), range(60)), () => strict.equal(boom, raise), () => strict.notEqual(1, 1), () => strict.notEqual("abcdef", "abcdef"), () => strict.notEqual(boom, boom),
  () => strict.notDeepEqual(range(60), range(60)), () => assert.notDeepEqual([1], ["1"]), () => assert.notDeepEqual([1], [1]), () => assert.deepEqual(range(200), [1]),
  () => strict.deepEqual({ a: 1 }, { a: 2 }, "m"), () => strict.deepEqual(new Error("a"), new TypeError("b")), () => strict.deepEqual(Buffer.from("ab"), Buffer.from("ac")),
  ...range(10, (n) => () => strict.deepEqual(range(12), range(12, (i) => (i === n ? -1 : i)))),
  () => assert.fail(), () => assert.fail("m"), () => assert.ifError(null), () => assert.ifError(0), () => assert.ifError(new TypeError()),
  () => assert.match("a", /b/), () => assert.match(1, /b/), () => strict.equal(1, 2, undefined), () => assert.match("a", "b"), () => assert.match("a", /b/, "m"), () => assert.doesNotMatch("b", /b/),
  ...[undefined, Error, Custom, /boom/, /x/, { code: 7, message: /oo/ }, { code: 8, message: /oo/, more: 1 }, {}, new Error("boom"), new TypeError("boom"), () => true, function check() { return 1; }, "boom", "m", 5]
    .flatMap((expected) => [() => assert.throws(boom, expected), () => assert.throws(boom, expected, "m"), () => assert.throws(() => {}, expected), () => assert.doesNotThrow(boom, expected),
      () => assert.throws(raise(1), expected)]),
  () => assert.throws(1), () => assert.rejects(async () => {}), () => assert.rejects(async () => boom(), Custom), () => assert.rejects(Promise.reject(1)), () => assert.rejects(boom),
  () => assert.rejects(() => 1), () => assert.rejects(() => {}), () => assert.rejects(() => ({})), () => assert.rejects(1), () => assert.doesNotReject(async () => boom()),
]) {
  try {
    await fn();
    console.log("passed");
  } catch (e) {
    console.log(e.name, e.code, e.operator, e.generatedMessage, JSON.stringify(e.message.replace(/\n-? +at [^\n]*/g, "")));
  }
}
const error = new AssertionError({ actual: { a: [1] }, expected: "x", operator: "deepStrictEqual" });
console.log(`${error}`, { ...error }, error instanceof Error, error.stack.split("\n")[0]);
error.stack = "AssertionError: stack";
console.log(error);
