// Blob and File. A blob's bytes never change, so slices, clones and larger blobs share them.

const { isObject, kind } = library("streams").shells;
const { join } = native;

const Blobs = kind("Blob"), Files = kind("File");
const chunkSize = 64 << 10;

// A Content is bytes, or until they are needed a list of other Contents. So adding to a blob does not copy it.
class Content {
  #bytes;
  #parts;
  size;
  constructor(bytes, parts = []) {
    this.#bytes = bytes;
    this.#parts = parts.filter((part) => part.size > 0);
    this.size = bytes?.length ?? parts.reduce((sum, part) => sum + part.size, 0);
    if (this.size > Number.MAX_SAFE_INTEGER) throw native.error("RangeError", "ERR_BUFFER_TOO_LARGE", "The Blob is too large");
  }
  get bytes() {
    if (this.#bytes) return this.#bytes;
    const pieces = [];
    for (const stack = [this]; stack.length > 0; ) {
      const next = stack.pop();
      if (next.#bytes) pieces.push(next.#bytes);
      else for (let i = next.#parts.length - 1; i >= 0; i--) stack.push(next.#parts[i]);
    }
    this.#bytes = pieces.length === 1 ? pieces[0] : join(pieces);
    this.#parts = [];
    return this.#bytes;
  }
}

// contentOf copies each run of strings and buffers, and shares the Contents between them.
function contentOf(pieces) {
  const parts = [];
  for (let start = 0, end = 0; end <= pieces.length; end++) {
    if (end < pieces.length && !(pieces[end] instanceof Content)) continue;
    if (end > start) parts.push(new Content(join(pieces.slice(start, end))));
    if (end < pieces.length) parts.push(pieces[end]);
    start = end + 1;
  }
  return parts.length === 1 ? parts[0] : new Content(undefined, parts);
}

function readParts(parts) {
  const open = isObject(parts) && parts[Symbol.iterator], pieces = [];
  if (typeof open !== "function") throw native.error("TypeError", "ERR_INVALID_ARG_TYPE", "Value cannot be converted to sequence.");
  for (const part of { [Symbol.iterator]: () => Reflect.apply(open, parts, []) }) {
    pieces.push(Blobs.find(part)?.content ?? (native.isBytes(part) ? part : `${part}`));
  }
  return pieces;
}

function readBlob(parts, options) {
  let pieces = readParts(parts);
  if (options != null && !isObject(options)) throw native.invalidType("options", "a dictionary", options);
  const { endings: given = "transparent" } = options ?? {}, endings = `${given}`;
  if (endings !== "transparent" && endings !== "native") throw native.invalidValue("options.endings", "is invalid", given);
  if (endings === "native") pieces = pieces.map((piece) => (typeof piece === "string" ? native.unixNewlines(piece) : piece));
  const { type = "" } = options ?? {};
  return { type: native.mediaType(`${type}`), content: contentOf(pieces) };
}

// position converts to Web IDL's [Clamp] long long, which rounds a half to the even side.
function position(value) {
  const n = +value || 0, near = Math.round(n);
  return near - n === 0.5 && near % 2 !== 0 ? near - 1 : near;
}

const blobBytes = (blob) => Blobs.of(blob).content.bytes;
const newBlob = (Class, record) => new Blobs(Object.create(Class.prototype), record);

class Blob {
  constructor(parts = [], options = undefined) { new Blobs(this, readBlob(parts, options)); }
  get type() { return Blobs.of(this).type; }
  get size() { return Blobs.of(this).content.size; }
  slice(start = 0, end = Infinity, type = "") {
    const content = new Content(blobBytes(this).subarray(position(start), position(end)));
    return newBlob(Blob, { content, type: native.mediaType(`${type}`) });
  }
  async arrayBuffer() { return join([blobBytes(this)]).buffer; }
  async text() { return new (library("encoding").TextDecoder)().decode(blobBytes(this)); }
  async bytes() { return join([blobBytes(this)]); }
  stream() {
    const bytes = blobBytes(this);
    let at = 0;
    return new (library("streams").ReadableStream)({
      type: "bytes",
      pull(controller) {
        if (at < bytes.length) return controller.enqueue(join([bytes.subarray(at, (at += chunkSize))]));
        controller.close();
        controller.byobRequest?.respond(0);
      },
    });
  }
  textStream() { return Blob.prototype.stream.call(this).pipeThrough(new (library("streams").TextDecoderStream)()); }
  [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
    const { content, type } = Blobs.of(this), file = Files.find(this), name = file ? "File" : "Blob";
    if (depth < 0) return options.stylize(`[${name}]`, "special");
    const fields = inspect({ size: content.size, type, ...file }, { ...options, depth: options.depth === null ? null : options.depth - 1 });
    return `${name} ${fields}`;
  }
}

class File extends Blob {
  constructor(parts, name, options = undefined) {
    if (arguments.length < 2) throw native.missing("fileBits", "fileName");
    super(parts === undefined ? null : parts, options);
    const { lastModified = Date.now() } = options ?? {};
    new Files(this, { name: native.wellFormed(`${name}`), lastModified: +lastModified || 0 });
  }
  get name() { return Files.of(this).name; }
  get lastModified() { return Files.of(this).lastModified; }
}

native.publish(Blob);
native.publish(File);
exports.Blob = Blob;
exports.File = File;
exports.isBlob = (v) => Blobs.find(v) !== undefined;
exports.blobBytes = blobBytes;
// cloneBlob gives a copy of a Blob or a File, and undefined for any other value. With a name, the copy is a File.
exports.cloneBlob = (v, name = undefined) => {
  const record = Blobs.find(v), file = Files.find(v);
  if (name !== undefined) return new Files(newBlob(File, record), { name, lastModified: file?.lastModified ?? Date.now() });
  return record && (file ? new Files(newBlob(File, record), file) : newBlob(Blob, record));
};
