// Checks the options of node:zlib, and turns them into an engine's settings.

const FINISH = 4;

function number(name, value, min, max, otherwise) {
  if (value === undefined || Number.isNaN(value)) return otherwise;
  if (typeof value !== "number") throw native.invalidType(name, "of type number", value);
  if (!Number.isFinite(value)) throw native.outOfRange(name, "a finite number", value);
  if (value < min || value > max) throw native.outOfRange(name, max === Infinity ? `>= ${min}` : `>= ${min} and <= ${max}`, value);
  return Math.trunc(value);
}

const unsupported = (what) => native.error("Error", "ERR_NOT_SUPPORTED", `${what} is not supported in the sandbox`);

// Gives zlib's number for a kind of flush.
function flushOf(format, name, value, otherwise) {
  if (format !== "brotli") return number(name, value, 0, 5, otherwise);
  const operation = number(name, value, 0, 3);
  if (operation === 3) throw unsupported("BROTLI_OPERATION_EMIT_METADATA");
  return operation === undefined ? otherwise : operation * 2;
}

// memLevel and strategy are only checked: they cannot change what decompresses.
function addZlib(settings, { windowBits, level, memLevel, strategy }) {
  const { format, decode } = settings;
  if (decode && (windowBits ?? 0) === 0) settings.windowBits = 0;
  else settings.windowBits = number("options.windowBits", windowBits, format === "gzip" && !decode ? 9 : 8, 15, 15);
  settings.level = number("options.level", level, -1, 9, -1);
  number("options.memLevel", memLevel, 1, 9);
  number("options.strategy", strategy, 0, 4);
  if (!decode && settings.windowBits !== 15) throw unsupported("Compressing with options.windowBits below 15");
}

// Likewise the parameters that are not read here.
function addBrotli(settings, { params }) {
  const values = [];
  for (const key of Object.keys(params ?? {})) {
    if (!Number.isInteger(+key) || key < 0 || key > 8) {
      throw native.error("RangeError", "ERR_BROTLI_INVALID_PARAM", `${key} is not a valid Brotli parameter`);
    }
    const value = params[key];
    if (typeof value !== "number" && typeof value !== "boolean") throw native.invalidType("options.params[key]", "of type number", value);
    values[+key] = value >>> 0;
  }
  if (settings.dictionary?.byteLength > 0) throw unsupported("options.dictionary for Brotli");
  if (settings.decode) {
    settings.largeWindow = values[1] > 0;
    return;
  }
  if (values[6] > 0) throw unsupported("Compressing with BROTLI_PARAM_LARGE_WINDOW");
  settings.level = Math.min(values[1] ?? 11, 11);
  settings.windowBits = Math.max(10, Math.min(values[2] ?? 22, 24));
}

exports.settingsOf = function (format, decode, options) {
  options ||= {};
  const { dictionary, rejectGarbageAfterEnd: strict = false } = options;
  if (dictionary !== undefined && !native.isBytes(dictionary)) {
    throw native.invalidType("options.dictionary", "an instance of Buffer, TypedArray, DataView, or ArrayBuffer", dictionary);
  }
  if (typeof strict !== "boolean") throw native.invalidType("options.rejectGarbageAfterEnd", "of type boolean", strict);
  const settings = {
    __proto__: null,
    format,
    decode,
    dictionary,
    strict,
    info: options.info,
    chunkSize: number("options.chunkSize", options.chunkSize, 64, Infinity, 65536),
    flush: flushOf(format, "options.flush", options.flush, 0),
    finishFlush: flushOf(format, "options.finishFlush", options.finishFlush, FINISH),
    maxOutputLength: number("options.maxOutputLength", options.maxOutputLength, 1, Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
  };
  (format === "brotli" ? addBrotli : addZlib)(settings, options);
  return settings;
};
Object.assign(exports, { number, flushOf, unsupported });
