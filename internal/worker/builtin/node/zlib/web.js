// CompressionStream and DecompressionStream. They are not TransformStreams, whose transform
// cannot wait for the reader between two chunks of output from one chunk of input.

const { ReadableStream, WritableStream } = library("streams");

const FORMATS = ["gzip", "deflate", "deflate-raw", "brotli"];
const CHUNK = 65536;
const FINISH = 4;

function connect(name, format, decode) {
  format = `${format}`;
  if (!FORMATS.includes(format)) {
    const problem = `1st argument '${format}' is not a valid enum value of type CompressionFormat.`;
    throw native.error("TypeError", "ERR_INVALID_ARG_VALUE", `Failed to construct '${name}': ${problem}`);
  }
  const [level, windowBits] = format === "brotli" ? [11, 22] : [-1, 15];
  const engine = native.open({ __proto__: null, format, decode, level, windowBits, strict: true, chunkSize: CHUNK });
  let source, sink;
  let work = null; // the resolvers of the write or close in progress
  let parked = false;

  function fail(reason) {
    engine.close();
    source.error(reason);
    if (work) work.reject(reason);
    else sink.error(reason);
    work = null;
  }

  function step() {
    if (!work) return;
    let bytes;
    try {
      bytes = engine.read();
    } catch (cause) {
      return fail(cause instanceof TypeError ? cause : Object.assign(new TypeError(cause.message, { cause }), { code: cause.code }));
    }
    if (bytes) {
      source.enqueue(new Uint8Array(bytes));
      if (source.desiredSize > 0) native.later(step);
      else parked = true;
      return;
    }
    if (work.last) {
      engine.close();
      source.close();
    }
    work.resolve();
    work = null;
  }

  const feed = (chunk, last) =>
    new Promise((resolve, reject) => {
      work = { resolve, reject, last };
      if (chunk === null) return fail(native.error("TypeError", "ERR_STREAM_NULL_VALUES", "May not write null values to stream"));
      if (typeof chunk !== "string" && !native.isBytes(chunk)) {
        return fail(native.invalidType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", chunk));
      }
      engine.write(chunk, last ? FINISH : 0, last);
      native.later(step);
    });

  const pull = () => {
    if (parked) native.later(step);
    parked = false;
  };

  return {
    readable: new ReadableStream(
      { start: (controller) => void (source = controller), pull, cancel: fail },
      { highWaterMark: CHUNK, size: (chunk) => chunk.byteLength },
    ),
    writable: new WritableStream({
      start: (controller) => void (sink = controller),
      write: (chunk) => feed(chunk, false),
      close: () => feed("", true),
      abort: fail,
    }),
  };
}

for (const [name, decode] of [["CompressionStream", false], ["DecompressionStream", true]]) {
  const made = class {
    #ends;

    constructor(format) {
      this.#ends = connect(name, format, decode);
    }

    get readable() {
      return this.#ends.readable;
    }

    get writable() {
      return this.#ends.writable;
    }

    [Symbol.for("nodejs.util.inspect.custom")](depth, options, inspect) {
      return depth < 0 ? `[${name}]` : `${name} ${inspect(this.#ends, { ...options, depth })}`;
    }
  };
  native.publish((exports[name] = Object.defineProperty(made, "name", { value: name })));
}
