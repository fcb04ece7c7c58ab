// Writable. Its state has Node's field names, since packages read and write them.
const { Stream, base } = library("stream");
const { fail, fault } = base;
const { Buffer } = library("buffer");
const { nextTick } = native;
const ignore = () => {};

function WritableState(options, stream, duplex) {
  base.initState(this, options, duplex && "writable");
  this.decodeStrings = options?.decodeStrings !== false;
  this.buffered = [];
  this.onFinished = []; // the callbacks of end
  this.corked = this.writelen = this.pendingcb = 0;
  this.writecb = this.afterWriteTickInfo = null;
  this.needDrain = this.writing = this.bufferProcessing = false;
  this.ending = this.finalCalled = this.prefinished = this.finished = false;
  this.onwrite = (error) => written(stream, this, error);
}
WritableState.prototype.getBuffer = function getBuffer() { return this.buffered.slice(); };
base.getters(WritableState.prototype, { get bufferedRequestCount() { return this.buffered.length; } });

function Writable(options) {
  if (!(this instanceof Writable)) return new Writable(options);
  this._writableState = new WritableState(options, this, false);
  base.start(this, options, ["write", "writev", "destroy", "final", "construct"], constructed);
}
base.inherit(Writable, Stream);

// A Duplex is a Writable too, though it inherits from Readable.
Object.defineProperty(Writable, Symbol.hasInstance, {
  value(object) {
    return Function.prototype[Symbol.hasInstance].call(this, object) || (this === Writable && object?._writableState instanceof WritableState);
  },
});

function constructed(stream) {
  const state = stream._writableState;
  if (!state.writing) flush(stream, state);
  finishIfDone(stream, state, false);
}

// submit gives whether there is room for more, or the error that refused the chunk.
function submit(stream, chunk, encoding, callback) {
  const state = stream._writableState;
  if (chunk === null) throw base.nullChunk();
  if (!state.objectMode) {
    if (!encoding) encoding = state.defaultEncoding;
    else if (encoding !== "buffer") base.checkEncoding(encoding);
    if (typeof chunk !== "string") {
      if (!ArrayBuffer.isView(chunk)) throw base.badChunk(chunk);
      if (!(chunk instanceof Buffer)) chunk = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
      encoding = "buffer";
    } else if (state.decodeStrings) {
      chunk = Buffer.from(chunk, encoding);
      encoding = "buffer";
    }
  }
  if (state.ending || state.destroyed) {
    const error = state.ending ? fault("ERR_STREAM_WRITE_AFTER_END") : fault("ERR_STREAM_DESTROYED", "write");
    nextTick(callback, error);
    fail(stream, error, true);
    return error;
  }
  const size = state.objectMode ? 1 : chunk.length;
  state.pendingcb++;
  state.length += size;
  if (state.writing || state.corked > 0 || state.errored || !state.constructed) state.buffered.push({ chunk, encoding, callback });
  else {
    begin(state, size, callback);
    stream._write(chunk, encoding, state.onwrite);
    state.sync = false;
  }
  if (state.length >= state.highWaterMark && state.length > 0) {
    state.needDrain = true;
    return false;
  }
  return !state.errored && !state.destroyed;
}

function begin(state, size, callback) {
  state.writelen = size;
  state.writecb = callback;
  state.writing = state.sync = true;
}

// flush passes on the queued writes, all at once if there is a _writev.
function flush(stream, state) {
  const { buffered } = state;
  if (buffered.length === 0 || state.corked > 0 || state.bufferProcessing || state.destroyed || !state.constructed) return;
  state.bufferProcessing = true;
  if (buffered.length > 1 && stream._writev) {
    const writes = buffered.splice(0), callbacks = writes.map((each) => each.callback).filter((each) => each !== ignore);
    state.pendingcb -= writes.length - 1;
    writes.allBuffers = writes.every((each) => each.encoding === "buffer");
    begin(state, state.length, callbacks.length === 0 ? ignore : (error) => callbacks.forEach((each) => each(error)));
    stream._writev(writes, state.onwrite);
    state.sync = false;
  } else {
    do {
      const { chunk, encoding, callback } = buffered.shift();
      begin(state, state.objectMode ? 1 : chunk.length, callback);
      if (state.destroyed) state.onwrite(fault("ERR_STREAM_DESTROYED", "write"));
      else stream._write(chunk, encoding, state.onwrite);
      state.sync = false;
    } while (buffered.length > 0 && !state.writing);
  }
  state.bufferProcessing = false;
}

// written is the callback of _write. What follows a write that completed at once waits for a tick.
function written(stream, state, error) {
  const { sync, writecb: callback } = state;
  if (callback === null) return fail(stream, fault("ERR_MULTIPLE_CALLBACK"));
  state.writing = false;
  state.writecb = null;
  state.length -= state.writelen;
  state.writelen = 0;
  if (error) {
    base.blame(stream, error);
    if (sync) nextTick(reportFailure, stream, state, error, callback);
    else reportFailure(stream, state, error, callback);
    return;
  }
  if (state.buffered.length > 0) flush(stream, state);
  if (!sync) return report(stream, state, 1, callback);
  const batch = state.afterWriteTickInfo;
  if (batch?.cb === callback) batch.count++;
  else if (callback === ignore && !state.objectMode && (batch !== null || !(state.destroyed || (state.needDrain && state.length === 0)))) {
    state.pendingcb--; // nobody waits for this one
    if (state.ending) finishIfDone(stream, state, true);
  } else nextTick(reportBatch, stream, state, (state.afterWriteTickInfo = { count: 1, cb: callback }));
}

function reportBatch(stream, state, batch) {
  state.afterWriteTickInfo = null;
  report(stream, state, batch.count, batch.cb);
}

function report(stream, state, count, callback) {
  if (state.needDrain && state.length === 0 && !state.ending && !state.destroyed) {
    state.needDrain = false;
    stream.emit("drain");
  }
  for (; count > 0; count--) {
    state.pendingcb--;
    callback(null);
  }
  if (state.destroyed) abandon(state);
  if (state.ending) finishIfDone(stream, state, true);
}

function reportFailure(stream, state, error, callback) {
  state.pendingcb--;
  callback(error);
  abandon(state);
  fail(stream, error);
}

// abandon fails the callbacks of whatever is still queued.
function abandon(state) {
  if (state.writing) return;
  for (const { chunk, callback } of state.buffered.splice(0)) {
    state.length -= state.objectMode ? 1 : chunk.length;
    if (callback !== ignore) callback(state.errored ?? fault("ERR_STREAM_DESTROYED", "write"));
  }
  for (const callback of state.onFinished.splice(0)) callback(state.errored ?? fault("ERR_STREAM_DESTROYED", "end"));
}

const isDone = (state) =>
  state.ending && state.constructed && state.length === 0 && state.buffered.length === 0 && !state.writing &&
  !(state.finished || state.destroyed || state.errored || state.errorEmitted || state.closeEmitted);

function finishIfDone(stream, state, later) {
  if (!isDone(state)) return;
  if (!state.prefinished && !state.finalCalled) {
    state.finalCalled = true;
    if (typeof stream._final === "function") callFinal(stream, state);
    else prefinish(stream, state);
  }
  if (state.pendingcb !== 0) return;
  if (later) {
    state.pendingcb++;
    nextTick(() => (isDone(state) ? finish(stream, state) : state.pendingcb--));
  } else if (isDone(state)) {
    state.pendingcb++;
    finish(stream, state);
  }
}

function prefinish(stream, state) {
  state.prefinished = true;
  stream.emit("prefinish");
}

function callFinal(stream, state) {
  let called = false;
  const done = (error) => {
    if (called) return fail(stream, error ?? fault("ERR_MULTIPLE_CALLBACK"));
    called = true;
    state.pendingcb--;
    if (error) {
      for (const callback of state.onFinished.splice(0)) callback(error);
      fail(stream, error, state.sync);
    } else if (isDone(state)) {
      prefinish(stream, state);
      state.pendingcb++;
      nextTick(finish, stream, state);
    }
  };
  state.sync = true;
  state.pendingcb++;
  try {
    stream._final(done);
  } catch (error) {
    done(error);
  }
  state.sync = false;
}

function finish(stream, state) {
  state.pendingcb--;
  state.finished = true;
  for (const callback of state.onFinished.splice(0)) callback(null);
  stream.emit("finish");
  const other = stream._readableState;
  if (state.autoDestroy && (!other || (other.autoDestroy && (other.endEmitted || other.readable === false)))) stream.destroy();
}

Object.assign(Writable.prototype, base.shared, {
  pipe() { fail(this, fault("ERR_STREAM_CANNOT_PIPE")); },
  write(chunk, encoding, callback) {
    if (typeof encoding === "function") return submit(this, chunk, null, encoding) === true;
    return submit(this, chunk, encoding, typeof callback === "function" ? callback : ignore) === true;
  },
  cork() { this._writableState.corked++; },
  uncork() {
    const state = this._writableState;
    if (state.corked === 0) return;
    state.corked--;
    if (!state.writing) flush(this, state);
  },
  setDefaultEncoding(encoding) {
    this._writableState.defaultEncoding = base.checkEncoding(typeof encoding === "string" ? encoding.toLowerCase() : encoding);
    return this;
  },
  _write(chunk, encoding, callback) {
    if (!this._writev) throw fault("ERR_METHOD_NOT_IMPLEMENTED", "_write()");
    this._writev([{ chunk, encoding }], callback);
  },
  _writev: null,
  end(chunk, encoding, callback) {
    const state = this._writableState;
    if (typeof chunk === "function") [chunk, callback] = [null, chunk];
    else if (typeof encoding === "function") [encoding, callback] = [null, encoding];
    const outcome = chunk == null || submit(this, chunk, encoding, ignore);
    let error = typeof outcome === "boolean" ? null : outcome;
    if (state.corked > 0) {
      state.corked = 1;
      this.uncork();
    }
    if (!error && !state.ending && !state.errored) {
      state.ending = true;
      finishIfDone(this, state, true);
      state.ended = true;
    } else if (!error && typeof callback === "function") {
      if (state.finished) error = fault("ERR_STREAM_ALREADY_FINISHED", "end");
      else if (state.destroyed) error = fault("ERR_STREAM_DESTROYED", "end");
    }
    if (typeof callback !== "function") return this;
    if (error || state.errored || state.finished) nextTick(callback, error ?? state.errored);
    else state.onFinished.push(callback);
    return this;
  },
  destroy(error, callback) {
    const state = this._writableState;
    if (!state.destroyed && (state.buffered.length > 0 || state.onFinished.length > 0)) nextTick(abandon, state);
    base.destroy(this, error, callback);
    return this;
  },
});

base.getters(Writable.prototype, {
  get closed() { return this._writableState?.closed ?? false; },
  get destroyed() { return this._writableState?.destroyed ?? false; },
  set destroyed(value) { if (this._writableState) this._writableState.destroyed = value; },
  get errored() { return this._writableState?.errored ?? null; },
  get writable() {
    const state = this._writableState;
    return !!state && state.writable !== false && !(state.destroyed || state.errored || state.ending || state.ended);
  },
  set writable(value) { if (this._writableState) this._writableState.writable = !!value; },
  get writableFinished() { return this._writableState?.finished ?? false; },
  get writableObjectMode() { return this._writableState?.objectMode ?? false; },
  get writableBuffer() { return this._writableState?.getBuffer(); },
  get writableEnded() { return this._writableState?.ending ?? false; },
  get writableNeedDrain() {
    const state = this._writableState;
    return !!state && state.needDrain && !state.destroyed && !state.ending;
  },
  get writableHighWaterMark() { return this._writableState?.highWaterMark; },
  get writableCorked() { return this._writableState?.corked ?? 0; },
  get writableLength() { return this._writableState?.length; },
  get writableAborted() {
    const state = this._writableState;
    return state.writable !== false && !!(state.destroyed || state.errored) && !state.finished;
  },
});

exports.Writable = Object.assign(Writable, {
  WritableState,
  fromWeb: (stream, options) => library("stream").web.writableFrom(stream, options),
  toWeb: (stream) => library("stream").web.writableTo(stream),
});
base.writableConstructed = constructed;
