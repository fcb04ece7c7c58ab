// Readable. Its state has Node's field names, since packages read and write them.
const { Stream, base } = library("stream");
const { fail, fault } = base;
const { Buffer } = library("buffer");
const { nextTick } = native;
const emitter = library("events").events.prototype;
const maxRead = 2 ** 30;

function ReadableState(options, stream, duplex) {
  base.initState(this, options, duplex && "readable");
  this.buffer = [];
  this.pipes = [];
  this.flowing = this.awaitDrainWriters = this.decoder = this.encoding = null;
  this.endEmitted = this.dataEmitted = this.reading = this.readingMore = this.paused = false;
  this.needReadable = this.emittedReadable = this.readableListening = this.resumeScheduled = false;
  if (options?.encoding) decodeAs(this, options.encoding);
}
base.getters(ReadableState.prototype, { get pipesCount() { return this.pipes.length; } });

function decodeAs(state, encoding) {
  state.decoder = new (library("buffer").string_decoder.StringDecoder)(encoding);
  state.encoding = state.decoder.encoding;
}

function Readable(options) {
  if (!(this instanceof Readable)) return new Readable(options);
  this._readableState = new ReadableState(options, this, false);
  base.start(this, options, ["read", "destroy", "construct"], constructed);
}
base.inherit(Readable, Stream);

function constructed(stream) {
  if (stream._readableState.needReadable) readAhead(stream, stream._readableState);
}

const hasRoom = (state) => !state.ended && (state.length < state.highWaterMark || state.length === 0);

// accept hands a chunk straight to the listeners if nothing is before it, and otherwise queues it.
function accept(stream, state, chunk, first) {
  if (state.flowing && state.length === 0 && !state.sync && stream._events.data !== undefined) {
    state.awaitDrainWriters?.clear();
    state.dataEmitted = true;
    stream.emit("data", chunk);
  } else {
    state.length += state.objectMode ? 1 : chunk.length;
    if (first) state.buffer.unshift(chunk);
    else state.buffer.push(chunk);
    if (state.needReadable) scheduleReadable(stream, state);
  }
  readAhead(stream, state);
}

function acceptEnd(stream, state) {
  state.reading = false;
  if (state.ended) return false;
  const rest = state.decoder?.end();
  if (rest) {
    state.buffer.push(rest);
    state.length += state.objectMode ? 1 : rest.length;
  }
  state.ended = true;
  if (state.sync) scheduleReadable(stream, state);
  else {
    state.needReadable = false;
    state.emittedReadable = true;
    announceReadable(stream, state);
  }
  return false;
}

function scheduleReadable(stream, state) {
  state.needReadable = false;
  if (state.emittedReadable) return;
  state.emittedReadable = true;
  nextTick(announceReadable, stream, state);
}

function announceReadable(stream, state) {
  if (!state.destroyed && !state.errored && (state.length > 0 || state.ended)) {
    stream.emit("readable");
    state.emittedReadable = false;
  }
  if (!state.flowing && !state.ended && state.length <= state.highWaterMark) state.needReadable = true;
  flow(stream, state);
}

function flow(stream, state) {
  while (state.flowing && stream.read() !== null);
}

// readAhead fills the buffer on the next tick, for as long as the source answers at once.
function readAhead(stream, state) {
  if (state.readingMore || state.reading || !state.constructed) return;
  state.readingMore = true;
  nextTick(fill, stream, state);
}

function fill(stream, state) {
  while (!state.ended && !state.reading && (state.length < state.highWaterMark || (state.flowing && state.length === 0))) {
    const before = state.length;
    stream.read(0);
    if (state.length === before) break;
  }
  state.readingMore = false;
}

// available gives how much of a request for n can be met now. NaN asks for whatever is next.
function available(state, n) {
  if (n <= 0 || (state.length === 0 && state.ended)) return 0;
  if (state.objectMode) return 1;
  if (n !== n) return state.length > 0 && (state.flowing || !state.decoder) ? state.buffer[0].length : state.length;
  return n <= state.length ? n : state.ended ? state.length : 0;
}

// take removes n bytes, n characters or one object from the buffer. It leaves the length to its caller.
function take(n, state) {
  const { buffer } = state;
  if (state.length === 0) return null;
  if (state.objectMode || n === buffer[0].length) return buffer.shift();
  const pieces = [];
  for (let missing = n || state.length; missing > 0 && buffer.length > 0; ) {
    let piece = buffer[0];
    if (piece.length <= missing) buffer.shift();
    else {
      buffer[0] = piece.slice(missing);
      piece = piece.slice(0, missing);
    }
    pieces.push(piece);
    missing -= piece.length;
  }
  return pieces.length === 1 ? pieces[0] : state.decoder ? pieces.join("") : Buffer.concat(pieces);
}

function scheduleEnd(stream, state) {
  if (!state.endEmitted) nextTick(announceEnd, stream, state);
}

function announceEnd(stream, state) {
  if (state.errored || state.closeEmitted || state.endEmitted || state.length > 0) return;
  state.endEmitted = true;
  stream.emit("end");
  const other = stream._writableState;
  if (stream.writable && stream.allowHalfOpen === false) {
    nextTick(() => stream.writable && !stream.writableEnded && !stream.destroyed && stream.end());
  } else if (state.autoDestroy && (!other || (other.autoDestroy && (other.finished || other.writable === false)))) stream.destroy();
}

function startFlowing(stream, state) {
  if (!state.reading) stream.read(0);
  state.resumeScheduled = false;
  stream.emit("resume");
  flow(stream, state);
  if (state.flowing && !state.reading) stream.read(0);
}

// chooseMode follows the removal of "readable" listeners.
function chooseMode(stream) {
  const state = stream._readableState;
  state.readableListening = stream.listenerCount("readable") > 0;
  if (state.resumeScheduled && !state.paused) state.flowing = true;
  else if (stream.listenerCount("data") > 0) stream.resume();
  else if (!state.readableListening) state.flowing = null;
}

const asBuffer = (view) => (view instanceof Buffer ? view : Buffer.from(view.buffer, view.byteOffset, view.byteLength));

function refuse(stream, error) {
  fail(stream, error);
  return false;
}

const { prototype } = Readable;
Object.assign(prototype, base.shared, {
  destroy(error, callback) {
    base.destroy(this, error, callback);
    return this;
  },
  push(chunk, encoding) {
    const state = this._readableState;
    if (chunk === null) return acceptEnd(this, state);
    let decoded = state.objectMode && !!encoding;
    if (!state.objectMode) {
      if (typeof chunk === "string") {
        encoding ||= state.defaultEncoding;
        decoded = encoding === state.encoding;
        if (!decoded) chunk = Buffer.from(chunk, encoding);
      } else if (ArrayBuffer.isView(chunk)) chunk = asBuffer(chunk);
      else if (chunk !== undefined) return refuse(this, base.badChunk(chunk));
      if (!chunk?.length) {
        state.reading = false;
        readAhead(this, state);
        return hasRoom(state);
      }
    }
    if (state.ended) return refuse(this, fault("ERR_STREAM_PUSH_AFTER_EOF"));
    if (state.destroyed || state.errored) return false;
    state.reading = false;
    if (state.decoder && !decoded) chunk = state.decoder.write(chunk);
    if (chunk === "" && !state.objectMode) readAhead(this, state);
    else accept(this, state, chunk, false);
    return hasRoom(state);
  },
  unshift(chunk, encoding) {
    const state = this._readableState;
    if (chunk === null) return acceptEnd(this, state);
    if (!state.objectMode) {
      if (typeof chunk === "string") {
        encoding ||= state.defaultEncoding;
        if (encoding !== state.encoding) chunk = Buffer.from(chunk, encoding);
        if (encoding !== state.encoding && state.encoding) chunk = chunk.toString(state.encoding);
      } else if (ArrayBuffer.isView(chunk)) chunk = asBuffer(chunk);
      else if (chunk !== undefined) return refuse(this, base.badChunk(chunk));
      if (!chunk?.length) return hasRoom(state);
    }
    if (state.endEmitted) return refuse(this, fault("ERR_STREAM_UNSHIFT_AFTER_END_EVENT"));
    if (state.destroyed || state.errored) return false;
    accept(this, state, chunk, true);
    return hasRoom(state);
  },
  isPaused() { return this._readableState.paused || this._readableState.flowing === false; },
  setEncoding(encoding) {
    const state = this._readableState;
    decodeAs(state, encoding);
    let text = state.buffer.map((chunk) => state.decoder.write(chunk)).join("");
    if (state.ended) text += state.decoder.end();
    state.buffer = text === "" ? [] : [text];
    state.length = text.length;
    return this;
  },
  read(size) {
    const state = this._readableState;
    const asked = size === undefined ? NaN : Number.isInteger(size) ? size : parseInt(size, 10);
    if (asked > state.highWaterMark) {
      if (asked > maxRead) throw native.outOfRange("size", "<= 1GiB", asked);
      state.highWaterMark = 2 ** (32 - Math.clz32(asked - 1));
    }
    if (asked !== 0) state.emittedReadable = false;
    else if (state.needReadable && (state.ended || (state.length > 0 && state.length >= state.highWaterMark))) {
      if (state.length === 0) scheduleEnd(this, state);
      else scheduleReadable(this, state);
      return null;
    }
    let n = available(state, asked);
    if (state.ended) {
      if (n === 0) {
        if (state.length === 0) scheduleEnd(this, state);
        return null;
      }
    } else if (!state.reading && (state.needReadable || state.length === 0 || state.length - n < state.highWaterMark) &&
      state.constructed && !state.destroyed && !state.errored) {
      state.reading = state.sync = true;
      if (state.length === 0) state.needReadable = true;
      try {
        this._read(state.highWaterMark);
      } catch (error) {
        fail(this, error);
      }
      state.sync = false;
      if (!state.reading) n = available(state, asked);
    }
    const chunk = n > 0 ? take(n, state) : null;
    if (chunk === null) {
      if (state.length <= state.highWaterMark) state.needReadable = true;
      n = 0;
    } else {
      state.length -= n;
      state.awaitDrainWriters?.clear();
    }
    if (state.length === 0) {
      if (!state.ended) state.needReadable = true;
      else if (asked !== n) scheduleEnd(this, state);
    }
    if (chunk !== null && !state.errorEmitted && !state.closeEmitted) {
      state.dataEmitted = true;
      this.emit("data", chunk);
    }
    return chunk;
  },
  _read() { throw fault("ERR_METHOD_NOT_IMPLEMENTED", "_read()"); },
  pipe(destination, options) { return library("stream").pipe(this, destination, options); },
  unpipe(destination) { return library("stream").unpipe(this, destination); },
  wrap(old) { return library("stream").wrap(this, old); },
  on(type, listener) {
    emitter.on.call(this, type, listener);
    const state = this._readableState;
    if (type === "data") {
      state.readableListening ||= this.listenerCount("readable") > 0;
      if (state.flowing !== false) this.resume();
    } else if (type === "readable" && !state.endEmitted && !state.readableListening) {
      state.readableListening = state.needReadable = true;
      state.flowing = state.emittedReadable = false;
      if (state.length > 0) scheduleReadable(this, state);
      else if (!state.reading) nextTick(() => this.read(0));
    }
    return this;
  },
  removeListener(type, listener) {
    emitter.removeListener.call(this, type, listener);
    if (type === "readable") nextTick(chooseMode, this);
    return this;
  },
  removeAllListeners(...args) {
    emitter.removeAllListeners.apply(this, args);
    if (args[0] === "readable" || args[0] === undefined) nextTick(chooseMode, this);
    return this;
  },
  resume() {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (!state.flowing) {
      state.flowing = !state.readableListening;
      if (!state.resumeScheduled) nextTick(startFlowing, this, state);
      state.resumeScheduled = true;
    }
    state.paused = false;
    return this;
  },
  pause() {
    const state = this._readableState;
    if (state.destroyed) return this;
    if (state.flowing !== false) {
      state.flowing = false;
      this.emit("pause");
    }
    state.paused = true;
    return this;
  },
  iterator(options) {
    if (options !== undefined && (typeof options !== "object" || options === null)) throw native.invalidType("options", "of type object", options);
    return library("stream").iterate(this, options);
  },
  [Symbol.asyncIterator]() { return library("stream").iterate(this); },
});
prototype.addListener = prototype.on;
prototype.off = prototype.removeListener;
base.forward(prototype, "operators", ["compose", "drop", "filter", "flatMap", "map", "take", "every", "forEach", "reduce", "toArray", "some", "find"]);

base.getters(prototype, {
  get readable() {
    const state = this._readableState;
    return !!state && state.readable !== false && !state.destroyed && !state.errorEmitted && !state.endEmitted;
  },
  set readable(value) { if (this._readableState) this._readableState.readable = !!value; },
  get readableDidRead() { return this._readableState.dataEmitted; },
  get readableAborted() {
    const state = this._readableState;
    return state.readable !== false && !!(state.destroyed || state.errored) && !state.endEmitted;
  },
  get readableHighWaterMark() { return this._readableState.highWaterMark; },
  get readableBuffer() { return this._readableState?.buffer; },
  get readableFlowing() { return this._readableState.flowing; },
  set readableFlowing(value) { if (this._readableState) this._readableState.flowing = value; },
  get readableLength() { return this._readableState.length; },
  get readableObjectMode() { return this._readableState?.objectMode ?? false; },
  get readableEncoding() { return this._readableState?.encoding ?? null; },
  get errored() { return this._readableState?.errored ?? null; },
  get closed() { return this._readableState?.closed ?? false; },
  get destroyed() { return this._readableState?.destroyed ?? false; },
  set destroyed(value) { if (this._readableState) this._readableState.destroyed = value; },
  get readableEnded() { return this._readableState?.endEmitted ?? false; },
});

exports.Readable = Object.assign(Readable, {
  ReadableState,
  _fromList: take,
  from: (iterable, options) => library("stream").from(Readable, iterable, options),
  fromWeb: (stream, options) => library("stream").web.readableFrom(stream, options),
  toWeb: (stream, options) => library("stream").web.readableTo(stream, options),
  wrap(old, options) {
    const destroy = (error, callback) => {
      library("stream").destroy(old, error);
      callback(error);
    };
    return new Readable({ objectMode: old.readableObjectMode ?? old.objectMode ?? true, ...options, destroy }).wrap(old);
  },
});
base.readableConstructed = constructed;
