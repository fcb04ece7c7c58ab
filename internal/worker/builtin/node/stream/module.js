// The modules stream and stream/promises.
const lib = library("stream");
const { Stream, Readable, Writable, Duplex, Transform, PassThrough, duplexPair, base } = lib;
const promisified = Symbol.for("nodejs.util.promisify.custom");

function pipeline(...stages) {
  const callback = stages.pop();
  if (typeof callback !== "function") throw native.invalidType("streams[stream.length - 1]", "of type function", callback);
  return lib.runPipeline(stages, callback);
}

function finished(...args) { return lib.finished(...args); }

const promises = {
  finished(stream, options) {
    const cleanup = options?.cleanup ?? false;
    if (typeof cleanup !== "boolean") throw native.invalidType("cleanup", "of type boolean", cleanup);
    return new Promise((resolve, reject) => {
      const unwatch = lib.finished(stream, options, (error) => {
        if (cleanup) unwatch();
        if (error) reject(error);
        else resolve();
      });
    });
  },
  pipeline(...stages) {
    return new Promise((resolve, reject) => {
      const { is } = lib, last = stages.at(-1);
      const options = typeof last === "object" && last !== null && !is.node(last) && !is.iterable(last) && !is.web(last) ? stages.pop() : undefined;
      lib.runPipeline(stages, (error, value) => (error ? reject(error) : resolve(value)), options);
    });
  },
};
pipeline[promisified] = promises.pipeline;
finished[promisified] = promises.finished;

exports["stream/promises"] = promises;
exports.stream = Object.assign(Stream, {
  isDestroyed: (stream) => lib.is.destroyed(stream),
  isDisturbed: (stream) => lib.is.disturbed(stream),
  isErrored: (stream) => lib.is.errored(stream),
  isReadable: (stream) => lib.is.readable(stream),
  isWritable: (stream) => lib.is.writable(stream),
  Readable, Writable, Duplex, Transform, PassThrough, duplexPair, pipeline,
  addAbortSignal: (signal, stream) => lib.addAbortSignal(signal, stream),
  finished,
  destroy: (stream, error) => lib.destroy(stream, error),
  compose: (...stages) => lib.compose(stages),
  setDefaultHighWaterMark(objectMode, value) { base.marks[objectMode ? "objects" : "bytes"] = base.checkInteger(value, "value", 0); },
  getDefaultHighWaterMark: (objectMode) => base.marks[objectMode ? "objects" : "bytes"],
  promises,
  Stream,
  _isArrayBufferView: ArrayBuffer.isView,
  _isUint8Array: (value) => value instanceof Uint8Array,
  _uint8ArrayToBuffer: (view) => library("buffer").Buffer.from(view.buffer, view.byteOffset, view.byteLength),
});
