// Learning that a stream is over, and bringing that about.
const { is, base } = library("stream");
const { nextTick } = native;
const notStream = (v) => native.invalidType("stream", "an instance of ReadableStream, WritableStream, or Stream", v);
const errorOf = (state) => (typeof state?.errored === "boolean" ? null : state?.errored);

function onAbort(signal, listener) {
  signal.addEventListener("abort", listener, { once: true });
  return () => signal.removeEventListener("abort", listener);
}

// watch calls done, perhaps more than once, when the stream is over. It returns the function that stops it.
function watch(stream, options, done) {
  const { _readableState: r, _writableState: w } = stream, state = w ?? r;
  const source = is.source(stream), sink = is.sink(stream);
  const reads = options.readable ?? source, writes = options.writable ?? sink;
  // A stream that will close is over only then.
  let closes = !!(state?.autoDestroy && state.emitClose && state.closed === false) && source === reads && sink === writes;
  let ended = is.ended(stream, false), finished = is.finished(stream, false);

  function sideOver(otherWanted, otherOver, otherOpen) {
    if (stream.destroyed) closes = false;
    if (closes && (!otherOpen || otherWanted)) return;
    if (!otherWanted || otherOver) done();
  }
  const listeners = {
    end() {
      ended = true;
      sideOver(writes, finished, stream.writable);
    },
    finish() {
      finished = true;
      sideOver(reads, ended, stream.readable);
    },
    close: () => done(...outcome(true)),
  };
  // outcome gives the arguments for done.
  function outcome(closed) {
    const error = errorOf(w) || errorOf(r);
    if (error) return [error];
    const cutShort = (reads && !ended && is.source(stream) && !is.ended(stream, true)) || (writes && !finished && !is.finished(stream, false));
    return closed && cutShort ? [base.fault("ERR_STREAM_PREMATURE_CLOSE")] : [];
  }
  function isOver() {
    if (w?.errorEmitted || r?.errorEmitted) return !closes;
    if (!reads && (!closes || is.readable(stream)) && (finished || is.writable(stream) === false) && !w?.pendingcb) return true;
    return !writes && (!closes || is.writable(stream)) && (ended || is.readable(stream) === false);
  }
  if (is.closed(stream) || isOver()) {
    const handled = () => {}; // the error may have yet to be emitted
    nextTick(done, ...outcome(is.closed(stream)));
    if (options.error !== false) stream.on("error", handled);
    return () => stream.removeListener("error", handled);
  }

  if (options.error !== false) listeners.error = done;
  const legacyOver = () => stream.writable || listeners.finish();
  if (writes && !w) stream.on("end", legacyOver).on("close", legacyOver);
  for (const type in listeners) stream.on(type, listeners[type]);
  return () => {
    for (const type in listeners) stream.removeListener(type, listeners[type]);
    if (writes && !w) stream.removeListener("end", legacyOver).removeListener("close", legacyOver);
  };
}

exports.finished = function finished(stream, options, callback) {
  if (arguments.length === 2) [options, callback] = [null, options];
  const signal = base.checkOptions(options);
  if (typeof callback !== "function") throw native.invalidType("callback", "of type function", callback);
  const web = is.webSource(stream) || is.webSink(stream);
  if (!web && !is.node(stream)) throw notStream(stream);
  let forget;
  const done = (...args) => {
    const call = callback;
    callback = null;
    forget?.();
    call?.apply(stream, args);
  };
  const unwatch = web ? library("stream").web.watch(stream, done) : watch(stream, options ?? {}, done);
  const abort = () => {
    unwatch?.();
    done(base.aborted(signal));
  };
  if (signal?.aborted) nextTick(abort);
  else if (signal) forget = onAbort(signal, abort);
  return () => {
    callback = null;
    forget?.();
    unwatch?.();
  };
};

exports.addAbortSignal = function addAbortSignal(signal, stream) {
  base.checkSignal(signal, "signal");
  if (!is.node(stream) && !is.web(stream)) throw notStream(stream);
  const abort = () => (is.node(stream) ? stream.destroy(base.aborted(signal)) : library("stream").web.fail(stream, base.aborted(signal)));
  if (signal.aborted) abort();
  else exports.finished(stream, onAbort(signal, abort));
  return stream;
};

// destroy ends any kind of Node stream. One that is cut short gets an error.
exports.destroy = function destroy(stream, error) {
  if (!stream || is.destroyed(stream)) return;
  if (!error && (is.readable(stream) || is.writable(stream))) error = base.aborted();
  if (typeof stream.destroy === "function") stream.destroy(error);
  else if (typeof stream.close === "function") stream.close();
  else {
    nextTick(() => {
      if (error) stream.emit("error", error);
      nextTick(() => stream.emit("close"));
    });
  }
  if (!stream.destroyed) stream[Symbol.for("nodejs.stream.destroyed")] = true;
};
