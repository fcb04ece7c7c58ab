// pipeline joins streams, iterables and functions, and tears all of them down if one fails.
const lib = library("stream");
const { base, is, finished } = lib;
const { nextTick } = native;
const premature = (error) => error?.code === "ERR_STREAM_PREMATURE_CLOSE";

function badReturn(expected, name, value) {
  const got = native.invalidType("", "", value).message.split("Received ")[1];
  return native.error("TypeError", "ERR_INVALID_RETURN_VALUE", `Expected ${expected} to be returned from the "${name}" function but got ${got}.`);
}

function iterableOf(value) {
  if (is.iterable(value)) return value;
  if (is.source(value)) return { [Symbol.asyncIterator]: () => lib.iterate(value) };
  throw native.invalidType("val", "an instance of Readable, Iterable, or AsyncIterable", value);
}

async function pumpToNode(iterable, sink, end, done) {
  let failure, wake;
  const poke = (error) => {
    failure ||= error;
    wake?.();
  };
  const wait = () => new Promise((resolve, reject) => {
    wake = () => (failure ? reject(failure) : resolve());
    if (failure) wake();
  });
  sink.on("drain", poke);
  const unwatch = finished(sink, { readable: false }, poke);
  try {
    if (sink.writableNeedDrain) await wait();
    for await (const chunk of iterable) if (!sink.write(chunk)) await wait();
    if (end) {
      sink.end();
      await wait();
    }
    done();
  } catch (error) {
    done(base.both(failure, error));
  } finally {
    unwatch();
    sink.removeListener("drain", poke);
  }
}

async function pumpToWeb(iterable, sink, end, done) {
  const writer = (is.webPair(sink) ? sink.writable : sink).getWriter();
  try {
    for await (const chunk of iterable) {
      await writer.ready;
      writer.write(chunk).catch(() => {}); // ready and close report it
    }
    await writer.ready;
    if (end) await writer.close();
    done();
  } catch (error) {
    await writer.abort(error).then(() => done(error), done);
  }
}

function pipeNode(source, sink, end, sourceDone, sinkDone, report) {
  let ended = false;
  sink.on("close", () => ended || report(base.fault("ERR_STREAM_PREMATURE_CLOSE")));
  source.pipe(sink, { end: false });
  const endSink = () => {
    ended = true;
    sink.end();
  };
  if (!end) sinkDone();
  else if (is.ended(source, true)) nextTick(endSink);
  else source.once("end", endSink);
  finished(source, { readable: true, writable: false }, (error) => {
    const state = source._readableState;
    // A source that closed with all its data pushed still has that to give.
    if (premature(error) && state?.ended && !state.errored && !state.errorEmitted) source.once("end", sourceDone).once("error", sourceDone);
    else sourceDone(error);
  });
  return finished(sink, { readable: false, writable: true }, end ? sinkDone : report);
}

// run calls callback with the first error, or with what a last function resolved to. It returns the last stream.
function run(stages, callback, options) {
  if (stages.length === 1 && Array.isArray(stages[0])) stages = stages[0];
  if (stages.length < 2) throw native.missing("streams");
  const outer = base.checkOptions(options);
  const teardowns = [], releases = []; // releases leave a last stream that is still readable as it was found
  let controller, failure, result, pending = 0;

  function report(error, last) {
    // An early close, and then an abort, may be only the echo of another error.
    if (error && (!failure || premature(failure) || (failure.name === "AbortError" && !premature(error)))) failure = error;
    if (!failure && !last) return;
    while (teardowns.length > 0) teardowns.shift()(failure);
    outer?.removeEventListener("abort", abort);
    controller?.abort();
    if (!last) return;
    if (!failure) for (const release of releases) release();
    nextTick(() => {
      const call = callback;
      callback = null;
      call?.(failure, result);
    });
  }
  const abort = () => report(base.aborted(outer));
  const done = (error) => report(error, --pending === 0);
  const task = () => {
    pending++;
    return done;
  };
  const context = () => ({ signal: (controller ??= new (library("eventtarget").AbortController)()).signal });
  if (outer?.aborted) Promise.resolve().then(abort); // on a tick, stages that only await could finish first
  else outer?.addEventListener("abort", abort, { once: true });

  function supervise(stream, readable, writable, end) {
    const onError = (error) => error && error.name !== "AbortError" && !premature(error) && report(error);
    let over = false, unwatch;
    if (end) {
      stream.on("close", () => { over = true; });
      unwatch = finished(stream, { readable, writable }, (error) => { over = !error; });
      teardowns.push((error) => over || lib.destroy(stream, error || base.fault("ERR_STREAM_DESTROYED", "pipe")));
    }
    stream.on("error", onError);
    if (!readable && is.readable(stream)) {
      releases.push(() => {
        unwatch?.();
        stream.removeListener("error", onError);
      });
    }
  }

  // conclude turns what a last function returned into a stream.
  function conclude(value, end) {
    const stream = new lib.PassThrough({ objectMode: true });
    if (typeof value?.then === "function") {
      task();
      value.then((resolved) => {
        result = resolved;
        if (resolved != null) stream.write(resolved);
        if (end) stream.end();
        done();
      }, (error) => {
        stream.destroy(error);
        done(error);
      });
    } else if (value?.[Symbol.asyncIterator] || is.webPair(value)) pumpToNode(is.webPair(value) ? value.readable : value, stream, end, task());
    else throw badReturn("AsyncIterable or Promise", "destination", value);
    releases.push(finished(stream, { readable: false }, () => {}));
    teardowns.push((error) => error && stream.destroy(error));
    return stream;
  }

  let previous;
  stages.forEach((stage, i) => {
    const last = i === stages.length - 1, end = !last || options?.end !== false;
    if (is.node(stage)) {
      if (i > 0 && (stage.closed || stage.destroyed)) throw base.fault("ERR_STREAM_UNABLE_TO_PIPE");
      supervise(stage, !last, i > 0, end);
    }
    const input = is.webPair(previous) ? previous.readable : previous;
    if (typeof stage === "function") {
      previous = i === 0 ? stage(context()) : stage(iterableOf(input), context());
      if (last) previous = conclude(previous, end);
      else if (i === 0 && !is.iterable(previous)) throw badReturn("Iterable, AsyncIterable or Stream", "source", previous);
      else if (i > 0 && !previous?.[Symbol.asyncIterator]) throw badReturn("AsyncIterable", `transform[${i - 1}]`, previous);
      return;
    }
    if (i === 0) previous = is.iterable(stage) || is.source(stage) || is.webPair(stage) ? stage : lib.Duplex.from(stage);
    else if (is.node(stage)) {
      const closes = end && stage._isStdio !== true;
      if (is.source(input)) {
        const unwatch = pipeNode(input, stage, closes, task(), task(), report);
        if (last && is.readable(stage)) releases.push(unwatch);
      } else pumpToNode(iterableOf(input), stage, closes, task());
      previous = stage;
    } else if (is.web(stage)) {
      pumpToWeb(iterableOf(input), stage, end, task());
      previous = stage;
    } else previous = lib.Duplex.from(stage);
  });
  return previous;
}

Object.assign(exports, { runPipeline: run, badReturn });
