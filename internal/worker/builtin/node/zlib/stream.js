// The classes of node:zlib. Each turn of the loop makes one chunk, and none is made while
// the readable side is full.

const { Transform } = library("stream");
const { View } = library("buffer");
const { kinds, settingsOf, number, flushOf } = library("zlib");

const SYNC_FLUSH = 2;
const FULL_FLUSH = 3;

// A flush waits its turn among the writes as an empty chunk. This gives its kind, and any new level.
const flushes = new WeakMap();

class ZlibBase extends Transform {
  #settings;
  #engine;
  #earlier = 0; // bytes that were written before the last reset
  #done = null; // the callback of the write in progress
  #parked = false;
  #ended = false;

  constructor(format, decode, options) {
    const settings = settingsOf(format, decode, options);
    super({ ...options, flush: undefined, encoding: undefined, objectMode: false, writableObjectMode: false, decodeStrings: true });
    this.#settings = settings;
    this.#engine = native.open(settings);
    this.bytesWritten = 0;
  }

  _transform(chunk, encoding, done) {
    const request = flushes.get(chunk);
    this.#engine.write(chunk, request ? request.kind : this.#settings.flush, false);
    this.#done = done;
    if (request?.level !== undefined) {
      this.#done = (error) => {
        this.#engine.setLevel(request.level);
        done(error);
      };
    }
    native.later(this.#step);
  }

  _flush(done) {
    this.#engine.write("", this.#settings.finishFlush, true);
    this.#done = done;
    native.later(this.#step);
  }

  #step = () => {
    if (this.destroyed) return;
    let bytes;
    try {
      bytes = this.#engine.read();
    } catch (error) {
      this.destroy(error);
      return;
    }
    this.bytesWritten = this.#earlier + this.#engine.used();
    if (bytes) {
      this.#parked = true; // a listener may read, during the push
      if (this.push(new View(bytes))) this.#unpark();
      return;
    }
    if (bytes === null && this.#settings.decode && !this.#ended) {
      this.#ended = true;
      this.push(null);
    }
    const done = this.#done;
    this.#done = null;
    done();
  };

  #unpark() {
    if (!this.#parked) return;
    this.#parked = false;
    native.later(this.#step);
  }

  _read(size) {
    this.#unpark();
    super._read(size);
  }

  _destroy(error, done) {
    this.#engine.close();
    done(error);
  }

  #request(request, callback) {
    if (this.writableFinished) {
      if (callback) native.nextTick(callback);
    } else if (this.writableEnded) {
      if (callback) this.once("end", callback);
    } else {
      const marker = new View(0);
      flushes.set(marker, request);
      this.write(marker, callback);
    }
  }

  flush(kind, callback) {
    if (typeof kind === "function") [kind, callback] = [undefined, kind];
    const { format } = this.#settings;
    this.#request({ kind: flushOf(format, "kind", kind, format === "brotli" ? SYNC_FLUSH : FULL_FLUSH) }, callback);
  }

  params(level, strategy, callback) {
    if (this.#settings.format === "brotli") throw native.invalidThis("Zlib");
    level = number("level", level, -1, 9);
    number("strategy", strategy, 0, 4);
    this.#request({ kind: SYNC_FLUSH, level }, callback);
  }

  reset() {
    if (this.#done) throw new Error("Cannot reset zlib stream while a write is in progress");
    this.#earlier = this.bytesWritten;
    this.#engine.close();
    this.#engine = native.open(this.#settings);
  }

  close(callback) {
    if (callback) library("stream").finished(this, callback);
    this.destroy();
  }
}

exports.classes = {};
for (const [name, [format, decode]] of Object.entries(kinds)) {
  const made = class extends ZlibBase {
    constructor(options) {
      super(format, decode, options);
    }
  };
  exports.classes[name] = Object.defineProperty(made, "name", { value: name });
}
