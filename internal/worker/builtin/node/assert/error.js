const { inspect, format } = library("inspect");
const isObject = (v) => typeof v === "object" && v !== null;
const isError = (v) => v instanceof Error || native.kind(v) === "Error";
const show = (v) => inspect(v, {
  compact: false, customInspect: false, depth: 1000, maxArrayLength: Infinity, showHidden: false, showProxy: false, sorted: true, getters: true,
});
const clip = (text, limit, keep) => (text.length > limit ? `${text.slice(0, keep)}...` : text);
const headings = {
  __proto__: null,
  strictEqual: "Expected values to be strictly equal:",
  deepStrictEqual: "Expected values to be strictly deep-equal:",
  partialDeepStrictEqual: "Expected values to be partially and strictly deep-equal:",
};

function difference(actual, expected, operator, custom) {
  const a = show(actual), e = show(expected), objects = isObject(actual) && isObject(expected);
  const references = operator === "strictEqual" && (objects || (typeof actual === "function" && typeof expected === "function"));
  const heading = custom || (references ? 'Expected "actual" to be reference-equal to "expected":' : headings[operator]);
  if (!objects && !a.includes("\n") && !e.includes("\n")) {
    const quotes = (typeof actual === "string" ? 2 : 0) + (typeof expected === "string" ? 2 : 0);
    if (a.length + e.length - quotes <= 12 && (actual !== 0 || expected !== 0)) return `${heading}\n\n${a} !== ${e}\n`;
    const at = a.length + e.length <= 80 ? a.split("").findIndex((c, i) => c !== e[i]) : -1;
    return `${heading}\n+ actual - expected\n\n+ ${a}\n- ${e}\n${at >= 3 ? `${" ".repeat(at + 2)}^\n` : ""}`;
  }
  if (a !== e) return `${heading}\n+ actual - expected${native.diff(a, e, isObject(actual))}`;
  const lines = a.split("\n"), body = lines.length > 50 ? `\n... Skipped lines\n${lines.slice(0, 50).join("\n")}\n...}` : `\n${a}`;
  return `${custom || "Values have same structure but are not reference-equal:"}\n${body}\n`;
}

function describe(actual, expected, operator) {
  // Two errors always differ in their stacks, which is of no interest.
  if (actual instanceof Error && expected instanceof Error) [actual, expected] = [actual, expected].map(withoutStack);
  if (operator in headings) return difference(actual, expected, operator);
  const a = show(actual);
  if (operator === "notStrictEqual" || operator === "notDeepStrictEqual") {
    const heading = operator === "notDeepStrictEqual" ? 'Expected "actual" not to be strictly deep-equal to:'
      : Object(actual) === actual ? 'Expected "actual" not to be reference-equal to "expected":' : 'Expected "actual" to be strictly unequal to:';
    const lines = a.split("\n");
    if (lines.length > 50) lines.splice(46, Infinity, "...");
    return lines.length > 1 ? `${heading}\n\n${lines.join("\n")}\n` : heading + (a.length > 5 ? "\n\n" : " ") + a;
  }
  const e = show(expected);
  if (operator === "notDeepEqual" && a === e) return clip(`Expected "actual" not to be loosely deep-equal to:\n\n${a}`, 1024, 1021);
  const left = clip(a, 512, 509), right = clip(e, 512, 509);
  if (operator !== "deepEqual" && operator !== "notDeepEqual") return `${left} ${operator} ${right}`;
  const not = operator === "deepEqual" ? "" : "not ";
  return `Expected values ${not}to be loosely deep-equal:\n\n${left}\n\nshould ${not}loosely deep-equal\n\n${right}`;
}

function withoutStack(error) {
  const copy = Object.create(Object.getPrototypeOf(error));
  for (const key of Object.keys(error)) Object.defineProperty(copy, key, { value: error[key], enumerable: true, configurable: true });
  Object.defineProperty(copy, "message", { value: error.message });
  if (Object.hasOwn(error, "cause")) Object.defineProperty(copy, "cause", { value: error.cause });
  return copy;
}

function abridge(v) {
  if (typeof v !== "string") return v;
  const lines = v.split("\n", 11);
  return lines.length > 10 ? `${lines.slice(0, 10).join("\n")}\n...` : clip(v, 512, 512);
}

class AssertionError extends Error {
  constructor(options) {
    if (!isObject(options)) throw native.invalidType("options", "of type object", options);
    const { message, actual, expected, operator } = options;
    super(message == null ? describe(actual, expected, operator)
      : operator in headings ? difference(actual, expected, operator, message) : String(message));
    this.generatedMessage = !message;
    // The stack's header shows the code.
    Object.defineProperty(this, "name", { value: "AssertionError [ERR_ASSERTION]", writable: true, configurable: true });
    native.setStack(this);
    Object.assign(this, { name: "AssertionError", code: "ERR_ASSERTION", actual, expected, operator, diff: "simple" });
  }
  toString() { return `${this.name} [${this.code}]: ${this.message}`; }
  // The message already shows the values in full.
  [Symbol.for("nodejs.util.inspect.custom")](depth, options) {
    const { actual, expected } = this;
    Reflect.set(this, "actual", abridge(actual));
    Reflect.set(this, "expected", abridge(expected));
    try {
      return inspect(this, { ...options, customInspect: false, depth: 0 });
    } finally {
      Reflect.set(this, "actual", actual);
      Reflect.set(this, "expected", expected);
    }
  }
}

// failure gives what an assertion throws. args are those from its message on; fallback is the message if there is none.
function failure(actual, expected, operator, args, fallback) {
  let [message] = args;
  if (args.length > 1 && (isError(message) || typeof message === "function")) {
    const form = isError(message) ? `was passed as error object "${message}"` : `with function "${message.name || "anonymous"}"`;
    return native.error("TypeError", "ERR_AMBIGUOUS_ARGUMENT", `The "message" argument is ambiguous. The error message ${form} has trailing arguments that would be ignored.`);
  }
  if (isError(message)) return message;
  if (typeof message === "function") {
    try {
      message = message(actual, expected);
    } catch {
      // The assertion's own failure matters more.
    }
    if (typeof message !== "string") message = undefined;
  } else if (typeof message === "string") {
    if (args.length > 1) message = format(...args);
  } else if (args.length > 0) {
    return native.invalidType("message", "one of type string or function", message);
  }
  const error = new AssertionError({ actual, expected, operator, message: message ?? fallback });
  error.generatedMessage = !message;
  return error;
}

Object.assign(exports, { AssertionError, failure });
