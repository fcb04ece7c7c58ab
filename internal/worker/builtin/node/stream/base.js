// What every stream shares: the legacy class, the errors, and how a stream is set up and torn down.
const { events: EventEmitter } = library("events");
const { nextTick } = native;

function Stream(options) {
  EventEmitter.call(this, options);
}
inherit(Stream, EventEmitter);
Stream.prototype.pipe = function pipe(destination, options) {
  return library("stream").pipeLegacy(this, destination, options);
};

// The streams are not classes, since packages inherit with Readable.call(this).
function inherit(child, parent) {
  Object.setPrototypeOf(child.prototype, parent.prototype);
  Object.setPrototypeOf(child, parent);
}

// getters gives target the accessors of source, as properties that are not enumerable.
function getters(target, source) {
  for (const [name, { get, set }] of Object.entries(Object.getOwnPropertyDescriptors(source))) {
    Object.defineProperty(target, name, { get, set, configurable: true });
  }
}

const messages = {
  ERR_MULTIPLE_CALLBACK: "Callback called multiple times",
  ERR_METHOD_NOT_IMPLEMENTED: "The %s method is not implemented",
  ERR_STREAM_ALREADY_FINISHED: "Cannot call %s after a stream was finished",
  ERR_STREAM_CANNOT_PIPE: "Cannot pipe, not readable",
  ERR_STREAM_DESTROYED: "Cannot call %s after a stream was destroyed",
  ERR_STREAM_PREMATURE_CLOSE: "Premature close",
  ERR_STREAM_PUSH_AFTER_EOF: "stream.push() after EOF",
  ERR_STREAM_UNABLE_TO_PIPE: "Cannot pipe to a closed or destroyed stream",
  ERR_STREAM_UNSHIFT_AFTER_END_EVENT: "stream.unshift() after end event",
  ERR_STREAM_WRITE_AFTER_END: "write after end",
};
const fault = (code, detail) => native.error("Error", code, messages[code].replace("%s", detail));
const nullChunk = () => native.error("TypeError", "ERR_STREAM_NULL_VALUES", "May not write null values to stream");
const badChunk = (chunk) => native.invalidType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", chunk);

function aborted(signal) {
  const error = new (library("eventtarget").AbortError)(signal ?? {});
  if (!signal) delete error.cause;
  return error;
}

// both gives one error for two, either of which may be absent.
function both(inner, outer) {
  if (!inner || !outer || inner === outer) return inner || outer;
  if (Array.isArray(outer.errors)) {
    outer.errors.push(inner);
    return outer;
  }
  return Object.assign(new AggregateError([outer, inner], outer.message), { code: outer.code });
}

function checkEncoding(encoding) {
  if (library("buffer").Buffer.isEncoding(encoding)) return encoding;
  throw native.error("TypeError", "ERR_UNKNOWN_ENCODING", `Unknown encoding: ${typeof encoding === "string" ? encoding : library("inspect").inspect(encoding)}`);
}

function checkInteger(value, name, least) {
  if (typeof value !== "number") throw native.invalidType(name, "of type number", value);
  if (!Number.isInteger(value)) throw native.outOfRange(name, "an integer", value);
  if (value < least || value > Number.MAX_SAFE_INTEGER) throw native.outOfRange(name, `>= ${least} && <= ${Number.MAX_SAFE_INTEGER}`, value);
  return value;
}

function checkSignal(signal, name) {
  if (typeof signal !== "object" || signal === null || !("aborted" in signal)) throw native.invalidType(name, "an instance of AbortSignal", signal);
}

// checkOptions checks an object of options that may be absent, and gives its signal.
function checkOptions(options) {
  if (options == null) return undefined;
  if (typeof options !== "object") throw native.invalidType("options", "of type object", options);
  if (options.signal != null) checkSignal(options.signal, "options.signal");
  return options.signal ?? undefined;
}

const marks = { bytes: 65536, objects: 16 };

// initState sets what the two kinds of state share. In a duplex, side starts the names of its own options.
function initState(state, options, side) {
  state.objectMode = !!(options?.objectMode || (side && options?.[`${side}ObjectMode`]));
  const key = side && options?.highWaterMark == null ? `${side}HighWaterMark` : "highWaterMark", mark = options?.[key];
  if (mark != null && !(Number.isInteger(mark) && mark >= 0)) throw native.invalidValue(`options.${key}`, "is invalid", mark);
  state.highWaterMark = mark ?? (state.objectMode ? marks.objects : marks.bytes);
  state.defaultEncoding = options?.defaultEncoding == null ? "utf8" : checkEncoding(options.defaultEncoding);
  state.emitClose = options?.emitClose !== false;
  state.autoDestroy = options?.autoDestroy !== false;
  state.length = 0;
  state.sync = state.constructed = true;
  state.ended = state.destroyed = state.closed = state.closeEmitted = state.errorEmitted = false;
  state.errored = null;
}

// mark sets a field in both of a stream's states.
function mark(stream, field, value) {
  if (stream._readableState) stream._readableState[field] = value;
  if (stream._writableState) stream._writableState[field] = value;
}

// blame records the first error of each side.
function blame(stream, error) {
  if (!error) return;
  if (stream._readableState) stream._readableState.errored ||= error;
  if (stream._writableState) stream._writableState.errored ||= error;
}

const either = (stream, field) => stream._writableState?.[field] || stream._readableState?.[field];

function announceError(stream, error) {
  if (either(stream, "errorEmitted")) return;
  mark(stream, "errorEmitted", true);
  stream.emit("error", error);
}

// fail destroys the stream or, if it does not destroy itself, emits the error: on the next tick if later is set.
function fail(stream, error, later) {
  if (either(stream, "destroyed")) return;
  if (either(stream, "autoDestroy")) return void stream.destroy(error);
  blame(stream, error);
  if (error && later) nextTick(announceError, stream, error);
  else if (error) announceError(stream, error);
}

// The teardowns that wait for a _construct.
const postponed = new WeakMap();

function destroy(stream, error, callback) {
  if (either(stream, "destroyed")) {
    if (typeof callback === "function") callback();
    return;
  }
  blame(stream, error);
  mark(stream, "destroyed", true);
  if ((stream._writableState ?? stream._readableState).constructed === false) {
    postponed.set(stream, (earlier) => tearDown(stream, both(earlier, error), callback));
  } else tearDown(stream, error, callback);
}

function tearDown(stream, reason, callback) {
  let called = false;
  const done = (error) => {
    if (called) return;
    called = true;
    blame(stream, error);
    mark(stream, "closed", true);
    if (typeof callback === "function") callback(error);
    nextTick(() => {
      if (error) announceError(stream, error);
      mark(stream, "closeEmitted", true);
      if (either(stream, "emitClose")) stream.emit("close");
    });
  };
  try {
    stream._destroy(reason || null, done);
  } catch (error) {
    done(error);
  }
}

// start takes the methods and the signal from options, and runs _construct, if there is one, before ready.
function start(stream, options, methods, ready) {
  if (options) {
    for (const name of methods) if (typeof options[name] === "function") stream[`_${name}`] = options[name];
  }
  Stream.call(stream, options);
  if (options?.signal) library("stream").addAbortSignal(options.signal, stream);
  if (typeof stream._construct !== "function") return;
  mark(stream, "constructed", false);
  let called = false;
  const settle = (error) => {
    if (called) return fail(stream, error ?? fault("ERR_MULTIPLE_CALLBACK"));
    called = true;
    mark(stream, "constructed", true);
    if (either(stream, "destroyed")) postponed.get(stream)?.(error);
    else if (error) fail(stream, error, true);
    else ready(stream);
  };
  nextTick(() => {
    try {
      stream._construct((error) => nextTick(settle, error));
    } catch (error) {
      nextTick(settle, error);
    }
  });
}

// The methods that Readable and Writable both have.
const shared = {
  _destroy(error, callback) { callback(error); },
  _undestroy() {
    const { _readableState: r, _writableState: w } = this;
    const fresh = { constructed: true, closed: false, closeEmitted: false, destroyed: false, errored: null, errorEmitted: false };
    if (r) Object.assign(r, fresh, { reading: false, ended: r.readable === false, endEmitted: r.readable === false });
    const over = w?.writable === false;
    if (w) Object.assign(w, fresh, { finalCalled: false, prefinished: false, ended: over, ending: over, finished: over });
  },
  [EventEmitter.captureRejectionSymbol](error) { this.destroy(error); },
  async [Symbol.asyncDispose]() {
    let error;
    if (!this.destroyed) this.destroy((error = (this._readableState ? this.readableEnded : this.writableFinished) ? null : aborted()));
    await new Promise((resolve, reject) => {
      library("stream").finished(this, (e) => (e && e !== error && e.name !== "AbortError" ? reject(e) : resolve()));
    });
  },
};

// forward gives target methods that load another part when they are called.
function forward(target, part, names) {
  for (const name of names) target[name] = { [name](...args) { return library("stream")[part][name].apply(this, args); } }[name];
}

exports.Stream = Stream;
exports.base = {
  aborted, badChunk, blame, both, checkEncoding, checkInteger, checkOptions, checkSignal, destroy, fail, fault, forward, getters, inherit,
  initState, marks, nullChunk, shared, start,
};
