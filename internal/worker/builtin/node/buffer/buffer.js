// The parts of Buffer that deal in objects. Go adds those that deal in bytes.

// Buffer itself can be called without `new`, so it is not the class.
class View extends Uint8Array {}

function Buffer(value, encodingOrOffset, length) {
  if (typeof value !== "number") return from(value, encodingOrOffset, length);
  if (typeof encodingOrOffset === "string") throw native.invalidType("string", "of type string", value);
  return Buffer.alloc(value);
}
const invalidSource = (value) =>
  native.invalidType("first argument", "of type string or an instance of Buffer, ArrayBuffer, or Array or an Array-like Object", value);

const prototype = (Buffer.prototype = View.prototype);
prototype.constructor = Buffer;
Object.setPrototypeOf(Buffer, Uint8Array);
Object.defineProperty(Buffer, Symbol.species, { value: View, configurable: true });

function outside(name) {
  return native.error("RangeError", "ERR_BUFFER_OUT_OF_BOUNDS", `"${name}" is outside of buffer bounds`);
}

function from(value, encodingOrOffset, length) {
  if (typeof value === "string") return native.fromString(value, encodingOrOffset);
  if (typeof value !== "object" || value === null) throw invalidSource(value);
  if (native.isArrayBuffer(value)) {
    const offset = +encodingOrOffset || 0;
    const room = value.byteLength - offset;
    if (room < 0) throw outside("offset");
    if (length > room) throw outside("length");
    return new View(value, offset, length === undefined ? room : length > 0 ? length : 0);
  }
  const inner = value.valueOf && value.valueOf();
  if (inner !== value && inner !== null && (typeof inner === "string" || typeof inner === "object")) {
    return from(inner, encodingOrOffset, length);
  }
  if (value.length !== undefined || native.isArrayBuffer(value.buffer)) {
    if (typeof value.length !== "number" || !(value.length > 0)) return new View(0);
    const copy = new View(value.length);
    copy.set(value);
    return copy;
  }
  if (value.type === "Buffer" && Array.isArray(value.data)) return from(value.data);
  const text = typeof value[Symbol.toPrimitive] === "function" && value[Symbol.toPrimitive]("string");
  if (typeof text === "string") return native.fromString(text, encodingOrOffset);
  throw invalidSource(value);
}

Buffer.poolSize = 65536;
Buffer.from = from;
Buffer.of = (...items) => from(items);
Buffer.isBuffer = function isBuffer(value) {
  return value instanceof Buffer;
};

prototype.slice = prototype.subarray = Uint8Array.prototype.subarray;
prototype.toJSON = function toJSON() {
  return { type: "Buffer", data: Array.prototype.slice.call(this) };
};

// Listing a buffer's named properties means listing its indexes too.
const maxListedLength = 4096;
exports.inspectMaxBytes = 50;
prototype.inspect = prototype[Symbol.for("nodejs.util.inspect.custom")] = function inspect(depth, options) {
  const more = this.length - exports.inspectMaxBytes;
  let text = this.hexSlice(0, exports.inspectMaxBytes).replace(/..(?!$)/g, "$& ");
  if (more > 0) text += ` ... ${more} more byte${more > 1 ? "s" : ""}`;
  const keys = options && this.length <= maxListedLength ? Object.keys(this).slice(this.length) : [];
  if (keys.length > 0) {
    const named = Object.fromEntries(keys.map((key) => [key, this[key]]));
    const shown = library("inspect").inspect(named, { ...options, breakLength: Infinity, compact: true });
    text += (text && ", ") + shown.slice(2, -2);
  }
  return `<${this.constructor.name} ${text}>`;
};

exports.Buffer = Buffer;
exports.View = View;
