// Between Node's streams and the web's.
const lib = library("stream"), streams = library("streams");
const { base, is, finished } = lib;
const { nextTick } = native;

// A stream that closed early was aborted, in the web's terms.
const forWeb = (error) => (error?.code === "ERR_STREAM_PREMATURE_CLOSE" ? base.aborted({ reason: error }) : error);

// callBack leaves the promise's chain first, so that what callback throws is an uncaught exception.
const callBack = (promise, callback, value) => promise.then(() => nextTick(callback, value), (error) => nextTick(callback, value ?? error));

function checkWeb(value, name, kind) {
  if (!streams[`is${kind}`](value)) throw native.invalidType(name, `an instance of ${kind}`, value);
}

// adapt makes a Node stream of the given class over a web stream, or over one of each kind.
function adapt(Class, readable, writable, options = {}) {
  base.checkOptions(options);
  const reader = readable?.getReader(), writer = writable?.getWriter();
  const { allowHalfOpen = false, decodeStrings, encoding, highWaterMark, objectMode, signal } = options;
  let reading = !!reader, writing = !!writer;
  const stream = new Class({
    allowHalfOpen, decodeStrings, encoding, highWaterMark, objectMode, signal,
    read() { reader.read().then(({ value, done }) => stream.push(done ? null : value)).catch((error) => stream.destroy(error)); },
    write(chunk, _, callback) { writer.ready.then(() => writer.write(chunk)).then(() => callback(), callback); },
    final(callback) {
      if (writing) callBack(writer.close(), callback);
      else callback();
    },
    destroy(error, callback) {
      callBack(Promise.all([writing && (error ? writer.abort(error) : writer.close()), reading && reader.cancel(error)]), callback, error);
    },
  });
  reader?.closed.then(() => { reading = false; }, (error) => {
    reading = false;
    stream.destroy(error ?? base.aborted());
  });
  writer?.closed.then(() => {
    writing = false;
    if (!stream.writableEnded) stream.destroy(base.fault("ERR_STREAM_PREMATURE_CLOSE"));
  }, (error) => {
    writing = false;
    stream.destroy(error ?? base.aborted());
  });
  return stream;
}

function readableTo(stream, options) {
  if (typeof stream?._readableState !== "object") throw native.invalidType("streamReadable", "an stream.Readable", stream);
  const type = options?.type, objects = stream.readableObjectMode, highWaterMark = stream.readableHighWaterMark;
  if (type !== undefined && type !== "bytes") throw native.invalidValue("options.type", "must be one of: 'bytes', undefined", type);
  let controller, cancelled = false;
  const web = new streams.ReadableStream({
    type,
    start(given) { controller = given; },
    pull() { stream.resume(); },
    cancel(reason) {
      cancelled = true;
      lib.destroy(stream, reason);
    },
  }, options?.strategy ?? (objects || type ? { highWaterMark } : { highWaterMark, size: (chunk) => chunk.byteLength ?? chunk.length }));
  stream.pause();
  finished(stream, { writable: false }, (error) => {
    if (cancelled) return;
    if (error) return controller.error(forWeb(error));
    controller.close();
    controller.byobRequest?.respond(0);
  });
  stream.on("data", (chunk) => {
    if (cancelled) return;
    controller.enqueue(!objects && chunk instanceof Uint8Array ? new Uint8Array(chunk) : chunk);
    if (controller.desiredSize <= 0) stream.pause();
  });
  return web;
}

function writableTo(stream) {
  if (typeof stream?.write !== "function" || typeof stream.on !== "function") throw native.invalidType("streamWritable", "an stream.Writable", stream);
  const highWaterMark = stream.writableHighWaterMark, objects = stream.writableObjectMode;
  let controller, waiting, closing = false; // waiting settles the write or the close that is under way
  const web = new streams.WritableStream({
    start(given) { controller = given; },
    write(chunk) {
      if (stream.write(!objects && chunk instanceof ArrayBuffer ? new Uint8Array(chunk) : chunk)) return undefined;
      return new Promise((resolve, reject) => { waiting = { resolve, reject }; });
    },
    close: () => new Promise((resolve, reject) => {
      closing = true;
      waiting = { resolve, reject };
      stream.end();
    }),
    abort(reason) { lib.destroy(stream, reason); },
  }, objects ? { highWaterMark } : { highWaterMark, size: (chunk) => chunk?.byteLength ?? chunk?.length ?? 1 });
  stream.on("drain", () => closing || waiting?.resolve());
  finished(stream, { readable: false }, (error) => {
    if (closing && !error) return waiting.resolve();
    error = forWeb(error) ?? base.aborted();
    waiting?.reject(error);
    controller.error(error);
  });
  return web;
}

// recordOf gives what stands behind a web stream, which can be watched and failed without taking its lock.
function recordOf(stream) {
  const record = streams.shells.Readable.find(stream) ?? streams.shells.Writable.find(stream);
  if (!record) throw native.invalidType("stream", "an instance of ReadableStream, WritableStream, or Stream", stream);
  return record;
}

exports.web = {
  readableTo,
  writableTo,
  duplexTo(duplex, options) {
    if (typeof duplex?._writableState !== "object" || typeof duplex._readableState !== "object") throw native.invalidType("duplex", "an stream.Duplex", duplex);
    return { writable: writableTo(duplex), readable: readableTo(duplex, { type: options?.readableType ?? options?.type }) };
  },
  readableFrom(stream, options) {
    checkWeb(stream, "readableStream", "ReadableStream");
    return adapt(lib.Readable, stream, undefined, options);
  },
  writableFrom(stream, options) {
    checkWeb(stream, "writableStream", "WritableStream");
    return adapt(lib.Writable, undefined, stream, options);
  },
  duplexFrom(pair, options) {
    checkWeb(pair?.readable, "pair.readable", "ReadableStream");
    checkWeb(pair.writable, "pair.writable", "WritableStream");
    return adapt(lib.Duplex, pair.readable, pair.writable, options);
  },
  recordOf,
  watch(stream, done) {
    const record = recordOf(stream);
    if (record.state === "closed" || record.state === "errored") callBack(Promise.resolve(), done, record.reason);
    else callBack((record.ended ??= new streams.common.Deferred()).promise, done);
  },
  fail(stream, error) {
    for (const record of (is.webPair(stream) ? [stream.readable, stream.writable] : [stream]).map(recordOf)) {
      if (record.state === "readable") record.controller.error(error);
      else if (record.state === "writable") record.error(error);
    }
  },
};
