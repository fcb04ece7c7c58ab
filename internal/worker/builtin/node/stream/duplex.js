// The streams that have both sides.
const { Readable, Writable, base } = library("stream");
const { nextTick } = native;

function Duplex(options) {
  if (!(this instanceof Duplex)) return new Duplex(options);
  const r = (this._readableState = new Readable.ReadableState(options, this, true));
  const w = (this._writableState = new Writable.WritableState(options, this, true));
  this.allowHalfOpen = options?.allowHalfOpen !== false;
  if (options?.readable === false) Object.assign(r, { readable: false, ended: true, endEmitted: true });
  if (options?.writable === false) Object.assign(w, { writable: false, ending: true, ended: true, finished: true });
  base.start(this, options, ["read", "write", "writev", "destroy", "final", "construct"], constructed);
}
base.inherit(Duplex, Readable);

function constructed(stream) {
  base.readableConstructed(stream);
  base.writableConstructed(stream);
}

for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(Writable.prototype))) {
  if (name === "destroy" || !(name in Readable.prototype)) Object.defineProperty(Duplex.prototype, name, descriptor);
}
base.getters(Duplex.prototype, {
  get destroyed() { return !!(this._readableState?.destroyed && this._writableState?.destroyed); },
  set destroyed(value) {
    if (this._readableState && this._writableState) this._readableState.destroyed = this._writableState.destroyed = value;
  },
});
Object.assign(Duplex, {
  fromWeb: (pair, options) => library("stream").web.duplexFrom(pair, options),
  toWeb: (duplex, options) => library("stream").web.duplexTo(duplex, options),
  from: (body) => library("stream").toDuplex(body, "body"),
});

// The callback of a write that waits until the readable side is read.
const held = Symbol("kCallback");

function release() {
  const callback = this[held];
  this[held] = null;
  callback?.();
}

function Transform(options) {
  if (!(this instanceof Transform)) return new Transform(options);
  // A readable side that holds nothing means that the writable side should not either.
  if (options?.highWaterMark == null && options?.readableHighWaterMark === 0) options = { ...options, writableHighWaterMark: options.writableHighWaterMark || 0 };
  Duplex.call(this, options);
  this._readableState.sync = false;
  this[held] = null;
  if (typeof options?.transform === "function") this._transform = options.transform;
  if (typeof options?.flush === "function") this._flush = options.flush;
  this.on("prefinish", prefinish);
}
base.inherit(Transform, Duplex);

function final(callback) {
  const done = (error, last) => {
    if (error) return callback ? callback(error) : this.destroy(error);
    if (last != null) this.push(last);
    this.push(null);
    callback?.();
  };
  if (typeof this._flush === "function" && !this.destroyed) this._flush(done);
  else done();
}

// A subclass with a _final of its own is still flushed.
function prefinish() {
  if (this._final !== final) final.call(this);
}

Object.assign(Transform.prototype, {
  _final: final,
  _transform() { throw base.fault("ERR_METHOD_NOT_IMPLEMENTED", "_transform()"); },
  _write(chunk, encoding, callback) {
    const r = this._readableState, before = r.length;
    this._transform(chunk, encoding, (error, output) => {
      if (error) return callback(error);
      if (output != null) this.push(output);
      if (r.ended) nextTick(callback);
      else if (r.length < r.highWaterMark || r.length === before || this._writableState.ended) callback();
      else this[held] = callback;
    });
  },
  _read: release,
});

function PassThrough(options) {
  if (!(this instanceof PassThrough)) return new PassThrough(options);
  Transform.call(this, options);
}
base.inherit(PassThrough, Transform);
PassThrough.prototype._transform = function _transform(chunk, encoding, callback) { callback(null, chunk); };

class DuplexSide extends Duplex {
  #other;
  static pair(options) {
    const a = new DuplexSide(options), b = new DuplexSide(options);
    a.#other = b;
    b.#other = a;
    return [a, b];
  }
  _read() { release.call(this); }
  _write(chunk, encoding, callback) {
    if (chunk.length === 0) return nextTick(callback);
    this.#other[held] = callback;
    this.#other.push(chunk);
  }
  _final(callback) {
    this.#other.on("end", callback);
    this.#other.push(null);
  }
  _destroy(error, callback) {
    const other = this.#other;
    if (!other.destroyed) nextTick(() => other.destroyed || (error ? other.destroy() : other.push(null)));
    callback(error);
  }
}

Object.assign(exports, { Duplex, Transform, PassThrough, duplexPair: DuplexSide.pair });
