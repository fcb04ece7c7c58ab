// Each part is compiled when first read, so assertions that pass never pay for the messages.
const parts = library("assert");
const inspect = (v) => library("inspect").inspect(v);

function truthy(args) {
  if (args[0]) return;
  const call = args.length > 0 && args[1] == null && native.caller();
  const fallback = args.length === 0 ? "No value argument passed to `assert.ok()`"
    : call ? `The expression evaluated to a falsy value:\n\n  ${call}\n` : undefined;
  throw parts.failure(args[0], true, "==", args[1] == null ? [] : args.slice(1), fallback);
}

function comparison(name, holds, operator = name) {
  return {
    [name](actual, expected, ...message) {
      if (arguments.length < 2) throw native.missing("actual", "expected");
      if (!holds(actual, expected)) throw parts.failure(actual, expected, operator, message);
    },
  };
}

function matching(operator, wanted, text, pattern, message) {
  if (native.kind(pattern) !== "RegExp") throw native.invalidType("regexp", "an instance of RegExp", pattern);
  if (typeof text === "string" && pattern.test(text) === wanted) return;
  throw parts.failure(text, pattern, operator, message[0] == null ? [] : message, typeof text === "string"
    ? `The input ${wanted ? "did" : "was expected to"} not match the regular expression ${inspect(pattern)}. Input:\n\n${inspect(text)}\n`
    : `The "string" argument must be of type string. Received type ${typeof text} (${inspect(text)})`);
}

const loosely = (a, b) => a == b || (a !== a && b !== b);
const methods = {
  ok(...args) { truthy(args); },
  fail(message) {
    if (message instanceof Error) throw message;
    const error = new parts.AssertionError({ operator: "fail", message: message ?? "Failed" });
    error.generatedMessage = message == null;
    throw error;
  },
  ...comparison("equal", loosely, "=="),
  ...comparison("notEqual", (a, b) => !loosely(a, b), "!="),
  ...comparison("deepEqual", (a, b) => parts.isEqual(a, b, "loose")),
  ...comparison("notDeepEqual", (a, b) => !parts.isEqual(a, b, "loose")),
  ...comparison("deepStrictEqual", (a, b) => parts.isEqual(a, b, "strict")),
  ...comparison("notDeepStrictEqual", (a, b) => !parts.isEqual(a, b, "strict")),
  ...comparison("strictEqual", Object.is),
  ...comparison("notStrictEqual", (a, b) => !Object.is(a, b)),
  ...comparison("partialDeepStrictEqual", (a, b) => parts.isEqual(a, b, "partial")),
  match(text, pattern, ...message) { matching("match", true, text, pattern, message); },
  doesNotMatch(text, pattern, ...message) { matching("doesNotMatch", false, text, pattern, message); },
  throws(fn, ...args) { parts.outcomes.expectError("throws", "exception", parts.outcomes.run(fn), args); },
  async rejects(fn, ...args) { parts.outcomes.expectError("rejects", "rejection", await parts.outcomes.settle(fn), args); },
  doesNotThrow(fn, ...args) { parts.outcomes.expectNone("doesNotThrow", "exception", parts.outcomes.run(fn), args); },
  async doesNotReject(fn, ...args) { parts.outcomes.expectNone("doesNotReject", "rejection", await parts.outcomes.settle(fn), args); },
  ifError(actual) {
    if (actual == null) return;
    const text = typeof actual === "object" && typeof actual.message === "string" ? actual.message || actual.constructor?.name : inspect(actual);
    throw new parts.AssertionError({ actual, expected: null, operator: "ifError", message: `ifError got unwanted exception: ${text}` });
  },
};

function assert(...args) { truthy(args); }
function strict(...args) { truthy(args); }
for (const module of [assert, strict]) {
  Object.defineProperty(module, "AssertionError", { get: () => parts.AssertionError, enumerable: true, configurable: true });
  Object.assign(module, methods, { strict });
}
exports.assert = assert;
exports["assert/strict"] = Object.assign(strict, {
  equal: methods.strictEqual,
  notEqual: methods.notStrictEqual,
  deepEqual: methods.deepStrictEqual,
  notDeepEqual: methods.notDeepStrictEqual,
});
