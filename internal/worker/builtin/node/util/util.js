const { inspect, format, formatWithOptions, stripVTControlCharacters } = library("inspect");
const { defineProperty, defineProperties, getOwnPropertyDescriptors, getPrototypeOf, setPrototypeOf } = Object;
const custom = Symbol.for("nodejs.util.promisify.custom");

function check(value, type, name) {
  if (typeof value !== type) throw native.invalidType(name, `of type ${type}`, value);
  return value;
}

function promisify(original) {
  const mark = (fn) => defineProperty(fn, custom, { value: fn, configurable: true });
  if (check(original, "function", "original")[custom]) return mark(check(original[custom], "function", "util.promisify.custom"));
  function promisified(...args) {
    return new Promise((resolve, reject) => {
      Reflect.apply(original, this, [...args, (error, value) => (error ? reject(error) : resolve(value))]);
    });
  }
  return defineProperties(mark(setPrototypeOf(promisified, getPrototypeOf(original))), getOwnPropertyDescriptors(original));
}
promisify.custom = custom;

function callbackify(original) {
  const properties = getOwnPropertyDescriptors(check(original, "function", "original"));
  if (typeof properties.length?.value === "number") properties.length.value++;
  if (typeof properties.name?.value === "string") properties.name.value += "Callbackified";
  return defineProperties(function (...args) {
    const callback = check(args.pop(), "function", "last argument").bind(this);
    Reflect.apply(original, this, args).then(
      (value) => native.nextTick(callback, null, value),
      (reason) => native.nextTick(callback, reason ||
        Object.assign(native.error("Error", "ERR_FALSY_VALUE_REJECTION", "Promise was rejected with falsy value"), { reason })),
    );
  }, properties);
}

function inherits(child, parent) {
  if (child == null) check(child, "function", "ctor");
  if (parent == null) check(parent, "function", "superCtor");
  if (parent.prototype === undefined) check(undefined, "object", "superCtor.prototype");
  defineProperty(child, "super_", { value: parent, writable: true, configurable: true });
  setPrototypeOf(child.prototype, parent.prototype);
}

const warned = new Set();

function deprecate(fn, message, code) {
  if (code !== undefined) check(code, "string", "code");
  const key = code ?? {};
  function deprecated(...args) {
    if (!warned.has(key)) native.warn(`${code ? `[${code}] ` : ""}DeprecationWarning: ${message}`);
    warned.add(key);
    return native.newTarget(new.target) ? Reflect.construct(fn, args, new.target) : Reflect.apply(fn, this, args);
  }
  if (fn.prototype) deprecated.prototype = fn.prototype;
  return defineProperty(setPrototypeOf(deprecated, fn), "length", { value: fn.length });
}

function debuglog(section, callback) {
  const name = `${section}`.toUpperCase(), patterns = library("process").process.env.NODE_DEBUG;
  const enabled = !!patterns &&
    new RegExp(`^(${patterns.replace(/[^\w*,]/g, "\\$&").replaceAll("*", ".*").replaceAll(",", "|")})$`, "i").test(name);
  const log = (...args) => {
    const first = callback;
    callback = undefined;
    if (typeof first === "function") first(log);
    if (enabled) native.warn(`${name}: ${format(...args)}`);
  };
  log.enabled = enabled;
  return log;
}

async function aborted(signal, resource) {
  if (typeof signal !== "object" || signal === null || !("aborted" in signal)) throw native.invalidType("signal", "an instance of AbortSignal", signal);
  if (Object(resource) !== resource) throw native.invalidType("resource", "of type object", resource);
  if (!signal.aborted) return new Promise((resolve) => signal.addEventListener("abort", resolve, { once: true }));
}

exports.util = {
  aborted, callbackify, debug: debuglog, debuglog, deprecate, format, formatWithOptions, inherits, inspect, promisify, stripVTControlCharacters,
  _extend: (target, source) => (typeof source === "object" ? Object.assign(target, source) : target),
  diff: (actual, expected) => library("assert").diff(actual, expected),
  isArray: Array.isArray,
  isDeepStrictEqual: (a, b, skipPrototype) => library("assert").isEqual(a, b, skipPrototype ? "structural" : "strict"),
  parseArgs: (config) => library("util").parseArgs(config),
  parseEnv: (content) => library("util").parseEnv(content),
  styleText: (style, text, options) => library("util").styleText(style, text, options),
  toUSVString: (text) => native.wellFormed(`${text}`),
  get types() { return library("util")["util/types"]; },
  get MIMEParams() { return library("util").MIMEParams; },
  get MIMEType() { return library("util").MIMEType; },
  get TextDecoder() { return library("encoding").TextDecoder; },
  get TextEncoder() { return library("encoding").TextEncoder; },
};
