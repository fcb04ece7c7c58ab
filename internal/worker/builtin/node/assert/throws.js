const parts = library("assert"), { invalidType } = native;
const inspect = (...args) => library("inspect").inspect(...args);
const isRegExp = (v) => native.kind(v) === "RegExp";
const isError = (v) => v instanceof Error || native.kind(v) === "Error";
const isPromise = (v) => typeof v?.then === "function" && typeof v.catch === "function";
const isErrorClass = (fn) => Object.prototype.isPrototypeOf.call(Error, fn);
const nothing = {}; // the outcome of a function that did not throw

function fail(actual, expected, operator, message, generated) {
  const error = new parts.AssertionError({ actual, expected, operator, message: message || generated });
  error.generatedMessage = !message;
  throw error;
}

function run(fn) {
  if (typeof fn !== "function") throw invalidType("fn", "of type function", fn);
  try {
    fn();
  } catch (error) {
    return error;
  }
  return nothing;
}

async function settle(source) {
  const promise = typeof source === "function" ? source() : source;
  if (!isPromise(promise)) {
    const error = invalidType("promiseFn", "of type function or an instance of Promise", promise);
    if (promise === source) throw error;
    const got = error.message.replace(/^.*? Received (an )?/, (all, an) => an ?? "");
    throw native.error("TypeError", "ERR_INVALID_RETURN_VALUE", `Expected instance of Promise to be returned from the "promiseFn" function but got ${got}.`);
  }
  try {
    await promise;
  } catch (error) {
    return error;
  }
  return nothing;
}

class Comparison {}

// checkFields requires the error to have each field of expected, or to match it if that is a regular expression.
function checkFields(actual, expected, operator, message) {
  const differ = (a, b) => new parts.AssertionError({ actual: a, expected: b, operator: "deepStrictEqual", message }).message;
  if (typeof actual !== "object" || actual === null) {
    const text = differ(actual, expected);
    fail(actual, expected, operator, message && text, text);
  }
  const keys = Object.keys(expected);
  if (expected instanceof Error) keys.push("name", "message");
  if (keys.length === 0) throw native.invalidValue("error", "may not be an empty object", expected);
  const matches = (key) => typeof actual[key] === "string" && isRegExp(expected[key]) && expected[key].test(actual[key]);
  if (keys.every((key) => matches(key) || (key in actual && parts.isEqual(actual[key], expected[key], "strict")))) return;
  const a = new Comparison(), b = new Comparison();
  for (const key of keys) {
    if (key in actual) a[key] = actual[key];
    b[key] = matches(key) ? actual[key] : expected[key];
  }
  fail(actual, expected, operator, message, message || differ(a, b));
}

// mismatch says why the error does not satisfy a regular expression, a class or a validation function.
function mismatch(actual, expected) {
  if (isRegExp(expected)) {
    const text = String(actual);
    return !expected.test(text) && `The input did not match the regular expression ${inspect(expected)}. Input:\n\n${inspect(text)}\n`;
  }
  if (expected.prototype !== undefined && actual instanceof expected) return false;
  if (isErrorClass(expected)) {
    const start = `The error is expected to be an instance of "${expected.name}". Received `;
    if (!isError(actual)) return `${start}"${inspect(actual, { depth: -1 })}"`;
    const name = actual.constructor?.name || actual.name;
    return start + (name === expected.name ? "an error with identical name but a different prototype." : `"${name}"`) +
      (actual.message ? `\n\nError message:\n\n${actual.message}` : "");
  }
  const result = expected.call({}, actual);
  return result !== true && `The ${expected.name ? `"${expected.name}" ` : ""}validation function is expected to return "true". ` +
    `Received ${inspect(result)}${isError(actual) ? `\n\nCaught error:\n\n${actual}` : ""}`;
}

function expectError(operator, noun, actual, args) {
  let [expected, message] = args;
  if (typeof expected === "string" ? args.length > 1 : expected != null && Object(expected) !== expected) {
    throw invalidType("error", "of type function or an instance of Error, RegExp, or Object", expected);
  }
  if (typeof expected === "string") {
    if (actual === expected || actual?.message === expected) {
      throw native.error("TypeError", "ERR_AMBIGUOUS_ARGUMENT",
        `The "error/message" argument is ambiguous. The error ${actual === expected ? "" : "message "}"${expected}" is identical to the message.`);
    }
    [expected, message] = [undefined, expected];
  }
  if (actual === nothing) {
    fail(undefined, expected, operator, `Missing expected ${noun}${expected?.name ? ` (${expected.name})` : ""}${message ? `: ${message}` : "."}`);
  }
  if (!expected) return;
  if (typeof expected !== "function" && !isRegExp(expected)) return checkFields(actual, expected, operator, message);
  const reason = mismatch(actual, expected);
  if (reason) fail(actual, expected, operator, message, reason);
}

function expectNone(operator, noun, actual, [expected, message]) {
  if (actual === nothing) return;
  if (typeof expected === "string") [expected, message] = [undefined, expected];
  if (expected && typeof expected !== "function" && !isRegExp(expected)) {
    throw invalidType("expected", "of type function or an instance of RegExp", expected);
  }
  if (expected && mismatch(actual, expected)) throw actual;
  fail(actual, expected, operator, `Got unwanted ${noun}${message ? `: ${message}` : "."}\nActual message: "${actual?.message}"`);
}

exports.outcomes = { run, settle, expectError, expectNone };
