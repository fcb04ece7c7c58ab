// The module, and its functions that take the whole of their input. The streams are in stream.js.

const own = library("zlib");
const { View } = library("buffer");
const zlib = (exports.zlib = {});

// For each class, its format and whether it decodes.
const kinds = (exports.kinds = {
  Deflate: ["deflate", false],
  Inflate: ["deflate", true],
  Gzip: ["gzip", false],
  Gunzip: ["gzip", true],
  DeflateRaw: ["deflate-raw", false],
  InflateRaw: ["deflate-raw", true],
  Unzip: ["unzip", true],
  BrotliCompress: ["brotli", false],
  BrotliDecompress: ["brotli", true],
});

const VIEWS = "of type string or an instance of Buffer, TypedArray, or DataView";
const isInput = (value) => typeof value === "string" || native.isBytes(value);

function lazy(name, get) {
  const set = (value) => Object.defineProperty(zlib, name, { value, writable: true });
  Object.defineProperty(zlib, name, { get, set, enumerable: true, configurable: true });
}

const method = (name, fn) => (zlib[name] = Object.defineProperty(fn, "name", { value: name }));
const lower = (name) => name[0].toLowerCase() + name.slice(1);

for (const [name, [format, decode]] of Object.entries(kinds)) {
  const convert = (input, settings, options) => {
    const [bytes, used] = native.whole(settings, input, settings.finishFlush, settings.maxOutputLength);
    const buffer = new View(bytes);
    return settings.info ? { buffer, engine: Object.assign(new own.classes[name](options), { bytesWritten: used }) } : buffer;
  };

  lazy(name, () => own.classes[name]);
  method(`create${name}`, (options) => new own.classes[name](options));

  method(`${lower(name)}Sync`, (input, options) => {
    const settings = own.settingsOf(format, decode, options);
    if (!isInput(input)) throw native.invalidType("buffer", "of type string or an instance of Buffer, TypedArray, DataView, or ArrayBuffer", input);
    return convert(input, settings, options);
  });

  method(lower(name), (input, options, callback) => {
    if (typeof options === "function") [options, callback] = [undefined, options];
    const settings = own.settingsOf(format, decode, options);
    if (typeof callback !== "function") throw native.invalidType("callback", "of type function", callback);
    if (!isInput((input ??= ""))) throw native.invalidType("chunk", VIEWS, input);
    native.later(() => {
      let result;
      try {
        result = convert(input, settings, options);
      } catch (error) {
        return callback(error);
      }
      callback(null, result);
    });
  });
}

zlib.crc32 = function crc32(data, value = 0) {
  if (typeof data !== "string" && !ArrayBuffer.isView(data)) throw native.invalidType("data", VIEWS, data);
  if (typeof value !== "number") throw native.invalidType("value", "of type number", value);
  if (!Number.isInteger(value)) throw native.outOfRange("value", "an integer", value);
  if (value < 0 || value > 0xffffffff) throw native.outOfRange("value", ">= 0 && <= 4294967295", value);
  return native.crc32(data, value);
};

zlib.constants = own.constants;
zlib.codes = own.codes;
// Older packages read these from the module.
for (const name of Object.keys(own.constants)) {
  if (name.startsWith("Z_")) Object.defineProperty(zlib, name, { value: own.constants[name] });
}

const lacking = ["ZipEntry", "ZipFile", "ZipBuffer", "createZipArchive", "createZipArchiveSync", "zipFiles"];
for (const name of ["ZstdCompress", "ZstdDecompress"]) lacking.push(name, `create${name}`, lower(name), `${lower(name)}Sync`);
for (const name of lacking) {
  method(name, native.placeholder(function () {
    throw own.unsupported(`zlib.${name}`);
  }));
}
