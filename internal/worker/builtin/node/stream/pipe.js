// Joining one stream to another, with back-pressure.
const { fail } = library("stream").base;
const { nextTick } = native;

// listen adds each of listeners, and returns the function that removes them.
function listen(emitter, listeners) {
  for (const type in listeners) emitter.on(type, listeners[type]);
  return () => {
    for (const type in listeners) emitter.removeListener(type, listeners[type]);
  };
}

function listenFirst(emitter, type, listener) {
  if (typeof emitter.prependListener === "function") emitter.prependListener(type, listener);
  else emitter.on(type, listener);
}

// The standard streams outlive whatever is piped to them.
const staysOpen = (destination, options) => options?.end === false || destination._isStdio === true;

exports.pipe = (source, destination, options) => {
  const state = source._readableState;
  const blocked = (state.awaitDrainWriters ??= new Set()); // the destinations that have yet to drain
  let attached = true, hearsDrain = false;
  state.pipes.push(destination);

  const detach = () => source.unpipe(destination);
  const onEnd = staysOpen(destination, options) ? detach : () => destination.end();
  function onDrain() {
    blocked.delete(destination);
    if (blocked.size === 0 && source.listenerCount("data") > 0) source.resume();
  }
  function block() {
    if (!attached) return;
    if (state.pipes.includes(destination)) {
      blocked.add(destination);
      source.pause();
    }
    if (!hearsDrain) destination.on("drain", onDrain);
    hearsDrain = true;
  }
  function onData(chunk) {
    try {
      if (destination.write(chunk) === false) block();
    } catch (error) {
      destination.destroy(error);
    }
  }
  function onError(error) {
    detach();
    destination.removeListener("error", onError);
    if (destination.listenerCount("error") > 0) return;
    const other = destination._writableState ?? destination._readableState;
    if (other && !other.errorEmitted) fail(destination, error);
    else destination.emit("error", error);
  }
  function onOver() {
    destination.removeListener("close", onOver);
    destination.removeListener("finish", onOver);
    detach();
  }
  function onUnpipe(from, info) {
    if (from !== source || info?.hasUnpiped !== false) return;
    info.hasUnpiped = true; // a source that was piped twice loses one pipe
    const listeners = { close: onOver, finish: onOver, drain: onDrain, error: onError, unpipe: onUnpipe };
    for (const type in listeners) destination.removeListener(type, listeners[type]);
    source.removeListener("end", onEnd);
    source.removeListener("data", onData);
    attached = false;
    if (blocked.has(destination)) onDrain();
  }

  if (state.endEmitted) nextTick(onEnd);
  else source.once("end", onEnd);
  destination.on("unpipe", onUnpipe);
  source.on("data", onData);
  listenFirst(destination, "error", onError);
  destination.on("close", onOver);
  destination.on("finish", onOver);
  destination.emit("pipe", source);
  if (destination.writableNeedDrain === true) block();
  else if (!state.flowing) source.resume();
  return destination;
};

exports.unpipe = (source, destination) => {
  const { pipes } = source._readableState, at = pipes.indexOf(destination);
  if (pipes.length === 0 || (destination && at < 0)) return source;
  const removed = destination ? pipes.splice(at, 1) : pipes.splice(0);
  if (pipes.length === 0) source.pause();
  for (const each of removed) each.emit("unpipe", source, { hasUnpiped: false });
  return source;
};

// pipeLegacy is the pipe of a Stream that only emits "data" and "end".
exports.pipeLegacy = (source, destination, options) => {
  let over = staysOpen(destination, options);
  const finishWith = (method) => () => {
    if (!over) destination[method]?.();
    over = true;
    detach();
  };
  function detach() {
    for (const remove of removers) remove();
    source.removeListener("error", onError);
    destination.removeListener("error", onError);
  }
  function onError(error) {
    detach();
    if (this.listenerCount("error") === 0) this.emit("error", error);
  }
  const removers = [
    listen(source, {
      data(chunk) { if (destination.writable && destination.write(chunk) === false) source.pause?.(); },
      end: finishWith("end"),
      close: finishWith("destroy"),
    }),
    listen(destination, { drain() { if (source.readable) source.resume?.(); }, close: detach }),
  ];
  listenFirst(source, "error", onError);
  listenFirst(destination, "error", onError);
  destination.emit("pipe", source);
  return destination;
};

// wrap feeds a Readable from a legacy stream.
exports.wrap = (stream, old) => {
  let paused = false;
  listen(old, {
    data(chunk) {
      if (stream.push(chunk) || !old.pause) return;
      paused = true;
      old.pause();
    },
    end: () => stream.push(null),
    error: (error) => fail(stream, error),
    close: () => stream.destroy(),
    destroy: () => stream.destroy(),
  });
  stream._read = () => {
    if (!paused || !old.resume) return;
    paused = false;
    old.resume();
  };
  for (const name of Object.keys(old)) {
    if (stream[name] === undefined && typeof old[name] === "function") stream[name] = old[name].bind(old);
  }
  return stream;
};
