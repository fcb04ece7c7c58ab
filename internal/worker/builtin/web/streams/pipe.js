// pipeTo and pipeThrough. They work on records, so a script's changes to the classes do not reach them.

const streams = library("streams");
const { nothing, settled, upon, later, Deferred, invalidState } = streams.common;
const { Reader } = streams.readable;
const { Writer } = streams.writable;

exports.pipe = (source, destination, { preventAbort, preventCancel, preventClose, signal }) => {
  const reader = new Reader(source, false), writer = new Writer(destination), done = new Deferred();
  let stopping = false, lastWrite = settled, unlisten = nothing;
  const held = []; // the chunk that has been read, until it is written
  source.disturbed = true;

  function step() {
    if (stopping || destination.state !== "writable") return;
    if (destination.backpressure) upon(writer.ready.promise, step, nothing);
    else reader.read(request);
  }
  function write() {
    if (held.length > 0 && writer.stream) lastWrite = upon(writer.write(held.pop()), undefined, nothing);
  }
  function writeAndStep() {
    write();
    step();
  }
  const request = {
    chunk(chunk) {
      held.push(chunk);
      later(writeAndStep); // so that enqueue() never calls the sink
    },
    close: nothing,
    error: nothing,
  };

  function afterWrites(action) {
    const awaited = lastWrite;
    upon(awaited, () => {
      write();
      if (awaited === lastWrite) action();
      else afterWrites(action);
    });
  }
  function finish(failed, reason) {
    writer.release();
    reader.release();
    unlisten();
    if (failed) done.reject(reason);
    else done.resolve();
  }
  // stop ends the pipe, after the writes that it has begun and then action, if there is one.
  function stop(action, failed, reason) {
    if (stopping) return;
    stopping = true;
    const end = () => finish(failed, reason);
    const act = action ? () => upon(action(), end, (failure) => finish(true, failure)) : end;
    if (destination.state === "writable" && !destination.closing) afterWrites(act);
    else act();
  }

  const sourceFailed = (reason) => stop(!preventAbort && (() => destination.abort(reason)), true, reason);
  const destinationFailed = (reason) => stop(!preventCancel && (() => source.cancel(reason)), true, reason);
  const sourceClosed = () => stop(!preventClose && closeDestination, false);
  function closeDestination() {
    if (destination.closing || destination.state === "closed") return settled;
    return destination.state === "errored" ? writer.closed.promise : destination.close();
  }
  function aborted() {
    const { reason } = signal;
    stop(() => {
      const both = new Deferred();
      const aborting = !preventAbort && destination.state === "writable" ? destination.abort(reason) : settled;
      const cancelling = !preventCancel && source.state === "readable" ? source.cancel(reason) : settled;
      upon(cancelling, undefined, both.reject);
      upon(aborting, () => upon(cancelling, both.fulfil, nothing), both.reject);
      return both.promise;
    }, true, reason);
  }

  if (signal?.aborted) aborted();
  else if (signal) unlisten = library("eventtarget").whenAborted(signal, aborted);

  if (source.state === "errored") sourceFailed(source.reason);
  else if (destination.state === "errored") destinationFailed(destination.reason);
  else if (source.state === "closed") sourceClosed();
  else if (destination.closing || destination.state === "closed") destinationFailed(invalidState("Destination WritableStream is closed"));
  upon(reader.closed.promise, sourceClosed, sourceFailed);
  upon(writer.closed.promise, undefined, destinationFailed);
  step();
  return done.promise;
};
