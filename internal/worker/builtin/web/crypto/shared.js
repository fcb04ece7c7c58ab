// What the parts of the module "crypto" share: the reading of arguments and the giving of results.
const { invalidType, outOfRange } = native;
const maxInt32 = 2 ** 31 - 1;
const anyBytes = "ArrayBuffer, Buffer, TypedArray, or DataView";

// Buffer is loaded only for a script that asks for bytes rather than text.
const output = (result) => (typeof result === "string" ? result : library("buffer").Buffer.from(result.buffer));

function number(name, value, min, max) {
  if (typeof value !== "number") throw invalidType(name, "of type number", value);
  if (!(value >= min && value <= max)) throw outOfRange(name, `>= ${min} && <= ${max}`, value);
  return Math.trunc(value);
}

function integer(name, value, min, max = maxInt32) {
  if (typeof value === "number" && !Number.isInteger(value)) throw outOfRange(name, "an integer", value);
  return number(name, value, min, max);
}

function bytes(name, value, encoding, expected = `of type string or an instance of ${anyBytes}`) {
  if (typeof value !== "string" && !native.isBytes(value)) throw invalidType(name, expected, value);
  return native.bytes(value, encoding);
}

// The work is done at once; only the callback waits.
function later(callback, ...results) {
  if (typeof callback !== "function") throw invalidType("callback", "of type function", callback);
  library("timers").setImmediate(() => callback(null, ...results));
}

// Does work, and gives its result or its failure to the callback, if there is one.
function attempt(callback, work) {
  if (callback === undefined) return work();
  if (typeof callback !== "function") throw invalidType("callback", "of type function", callback);
  try {
    later(callback, work());
  } catch (failure) {
    later(() => callback(failure));
  }
}

// Like bytes, but a buffer is not copied.
const view = (name, value, encoding) => (native.isBytes(value) ? value : bytes(name, value, encoding));

function object(name, value) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) throw invalidType(name, "of type object", value);
  return value;
}

// The bytes of a secret key, however it is given.
function secret(name, key, encoding) {
  if (typeof key === "string" || native.isBytes(key)) return view(name, key, encoding);
  return library("crypto").keys.secretOf(name, key);
}

exports.shared = { maxInt32, anyBytes, output, number, integer, bytes, view, object, secret, later, attempt };
