// One Duplex from other things: compose and Duplex.from.
const lib = library("stream");
const { Duplex, Readable, Writable, base, is, finished } = lib;
const { nextTick } = native;

// bridge gives a Duplex that writes to sink and reads from source, either of which may be absent.
// It finishes when last does. If flowing, source runs before anyone reads. The teardown is the caller's to supply.
function bridge(sink, source, last, flowing) {
  const duplex = new Duplex({
    readable: !!source, writable: !!sink, readableObjectMode: !!source?.readableObjectMode, writableObjectMode: !!sink?.writableObjectMode,
  });
  let drained, wanted = false;
  if (sink) {
    sink.on("drain", () => {
      const callback = drained;
      drained = undefined;
      callback?.();
    });
    duplex._write = (chunk, encoding, callback) => {
      if (sink.write(chunk, encoding)) callback();
      else drained = callback;
    };
    duplex._final = (callback) => {
      sink.end();
      finished(last, { readable: false }, (error) => error || callback()); // an error reaches the duplex by its teardown
    };
  }
  if (source && flowing) {
    source.on("data", (chunk) => duplex.push(chunk) || source.pause()).on("end", () => duplex.push(null));
    duplex._read = () => void source.resume();
  } else if (source) {
    const pull = () => {
      for (let chunk; wanted && (chunk = source.read()) !== null; ) {
        wanted = false;
        wanted = duplex.push(chunk) || wanted;
      }
    };
    source.on("readable", pull).on("end", () => duplex.push(null));
    duplex._read = () => {
      wanted = true;
      pull();
    };
  }
  return duplex;
}

function join(writable, readable) {
  if (readable && typeof readable.read !== "function") readable = Readable.wrap(readable);
  const sink = is.writable(writable) ? writable : undefined, source = is.readable(readable) ? readable : undefined;
  const duplex = bridge(sink, source, sink);
  const failed = (error) => error && duplex.destroy(error);
  if (sink) finished(sink, failed);
  if (source) finished(source, failed);
  duplex._destroy = (error, callback) => {
    if (!error && ((sink && !is.finished(sink, true)) || (source && !is.ended(source, true)))) error = base.aborted();
    lib.destroy(sink, error);
    lib.destroy(source, error);
    callback(error);
  };
  return duplex;
}

// fromFunction calls fn with an async iterable of what is written to the Duplex.
function fromFunction(fn, name) {
  const controller = new (library("eventtarget").AbortController)(), { signal } = controller;
  let offered, wake, released = false; // offered is the write or the end that fn has yet to take
  const offer = (step, callback) => {
    if (released) return callback();
    offered = { step, callback };
    wake?.();
  };
  const take = () => {
    const { step, callback } = offered;
    offered = undefined;
    nextTick(callback);
    return step;
  };
  const input = {
    __proto__: lib.asyncIterators,
    async next() {
      while (!offered && !released && !signal.aborted) await new Promise((resolve) => { wake = resolve; });
      if (released) return { value: undefined, done: true };
      if (signal.aborted) throw base.aborted(signal);
      released = offered.step.done;
      return take();
    },
    async return(value) {
      released = true;
      if (offered) take();
      return { value, done: true };
    },
  };
  const write = (value, encoding, callback) => offer({ value, done: false }, callback);
  const final = (callback) => offer({ value: undefined, done: true }, callback);
  const stop = () => {
    controller.abort();
    wake?.();
  };

  const result = fn(input, { signal });
  if (is.source(result) && is.sink(result)) return result;
  if (is.iterable(result)) {
    const duplex = lib.from(Duplex, result, { write, final }), close = duplex._destroy;
    duplex._destroy = (error, callback) => {
      stop();
      close(error, callback);
    };
    return duplex;
  }
  if (typeof result?.then !== "function") throw lib.badReturn("Iterable, AsyncIterable or AsyncFunction", name, result);
  const over = Promise.resolve(result).then((value) => {
    if (value != null) throw lib.badReturn("nully", "body", value);
    input.return();
  }).catch((error) => duplex.destroy(error));
  const duplex = new Duplex({
    objectMode: true, readable: false, write,
    final: (callback) => final(() => over.then(() => nextTick(callback))),
    destroy(error, callback) {
      stop();
      callback(error);
    },
  });
  return duplex;
}

function fromPromise(promise) {
  const duplex = new Duplex({ objectMode: true, writable: false, read() {} });
  promise.then((value) => {
    if (value != null) duplex.push(value);
    duplex.push(null);
  }, (error) => duplex.destroy(error));
  return duplex;
}

function toDuplex(body, name) {
  if (is.source(body)) return is.sink(body) ? body : join(undefined, body);
  if (is.node(body)) return join(is.sink(body) ? body : undefined, undefined);
  if (is.webSource(body)) return join(undefined, Readable.fromWeb(body));
  if (is.webSink(body)) return join(Writable.fromWeb(body), undefined);
  if (typeof body === "function") return fromFunction(body, name);
  if (body?.[Symbol.toStringTag] === "Blob" || body?.[Symbol.toStringTag] === "File") return fromPromise(body.arrayBuffer());
  if (is.iterable(body)) return lib.from(Duplex, body, { writable: false });
  if (is.webSource(body?.readable) && is.webSink(body.writable)) return Duplex.fromWeb(body);
  if (typeof body?.writable === "object" || typeof body?.readable === "object") {
    const side = (stream) => (stream && !is.node(stream) ? toDuplex(stream, name) : stream);
    return join(side(body.writable), side(body.readable));
  }
  if (typeof body?.then === "function") return fromPromise(body);
  throw native.invalidType(name, "of type function or an instance of Blob, ReadableStream, WritableStream, Stream, Iterable, AsyncIterable, " +
    "or Promise or { readable, writable } pair", body);
}

function compose(given) {
  if (given.length === 0) throw native.missing("streams");
  if (given.length === 1) return toDuplex(given[0], "body");
  const end = given.length - 1;
  const stages = given.map((stage, i) => {
    if (is.node(stage) && i < end && !is.readable(stage)) throw native.invalidValue(`streams[${i}]`, "must be readable", stage);
    if (is.node(stage) && i > 0 && !is.writable(stage)) throw native.invalidValue(`streams[${i}]`, "must be writable", stage);
    return (i === 0 || i === end) && !is.node(stage) ? toDuplex(stage, "body") : stage;
  });
  const head = stages[0], tail = stages[end];
  let running = true, closed;
  lib.runPipeline(stages, (error) => {
    running = false;
    if (closed) closed(error);
    else if (error || (!sink && !source)) duplex.destroy(error);
  });
  const sink = is.writable(head) ? head : undefined, source = is.readable(tail) ? tail : undefined;
  const duplex = bridge(sink, source, tail, true);
  duplex._destroy = (error, callback) => {
    if (!running) return callback(error);
    closed = (failure) => callback(failure ?? error);
    tail.on("error", () => {}); // the duplex reports it, and a pipeline that has just succeeded no longer listens
    lib.destroy(tail, error);
  };
  return duplex;
}

Object.assign(exports, { compose, toDuplex });
