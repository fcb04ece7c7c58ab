const { Buffer } = library("buffer");
const heldKey = Symbol("held");

// How many bytes at the end of data must wait for the next chunk.
function unfinished(data, encoding) {
  const { length } = data;
  if (encoding === "base64" || encoding === "base64url") return length % 3;
  if (encoding === "utf16le") {
    const odd = length % 2;
    return (data[length - odd - 1] & 0xfc) === 0xd8 ? odd + 2 : odd;
  }
  for (let n = 1; encoding === "utf8" && n <= 3 && n <= length; n++) {
    const leadingOnes = Math.clz32(~(data[length - n] << 24));
    if (leadingOnes !== 1) return leadingOnes > n && leadingOnes <= 4 ? n : 0;
  }
  return 0;
}

// Not a class: packages inherit with StringDecoder.call(this).
function StringDecoder(encoding) {
  this.encoding = native.codec(encoding);
  Object.defineProperty(this, heldKey, { value: Buffer.alloc(0), writable: true });
}

StringDecoder.prototype.write = function write(chunk) {
  if (typeof chunk === "string") return chunk;
  if (!ArrayBuffer.isView(chunk)) {
    throw native.invalidType("buf", "an instance of Buffer, TypedArray, or DataView", chunk);
  }
  const data = Buffer.concat([this[heldKey], new Uint8Array(chunk.buffer, chunk.byteOffset, chunk.byteLength)]);
  const end = data.length - unfinished(data, this.encoding);
  this[heldKey] = Buffer.copyBytesFrom(data, end);
  return data.toString(this.encoding, 0, end);
};

StringDecoder.prototype.end = function end(chunk) {
  const text = (chunk === undefined ? "" : this.write(chunk)) + this[heldKey].toString(this.encoding);
  this[heldKey] = Buffer.alloc(0);
  return text;
};

exports.string_decoder = { StringDecoder };
