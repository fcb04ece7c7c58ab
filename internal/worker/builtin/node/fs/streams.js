// ReadStream and WriteStream. They are plain functions, since packages call them on objects of their own.
const own = library("fs");
const { send, start, later, descriptorOf, toOptions, toPath, toSwitch } = own.core;
const { find, opening, atSuccess, cutShort, toInteger } = own.files;
const { Buffer } = library("buffer");
const source = Symbol("source");

// prepare sets what both kinds have, and gives the options of the base class.
function prepare(stream, path, rawOptions, flags) {
  const options = { ...toOptions(rawOptions) };
  if (options.fs) throw own.core.unsupported("The option fs");
  const { fd } = options, handle = typeof fd === "object" ? fd : null;
  stream[source] = { handle, owns: true, release: null };
  if (fd == null) {
    const text = toPath(path);
    Object.assign(stream, { fd: null, path: path instanceof Uint8Array ? path : text, flags: options.flags ?? flags, mode: options.mode ?? 0o666 });
  } else if (descriptorOf(fd) === undefined) {
    throw native.invalidType("options.fd", "of type number or an instance of FileHandle", fd);
  } else {
    stream.fd = toInteger(descriptorOf(fd), "fd", 0, 2 ** 31 - 1);
    handle?.once("close", () => stream[source].owns && disown(stream).destroy());
  }
  stream.start = stream.pos = options.start === undefined ? undefined : toInteger(options.start, "start", 0);
  options.autoDestroy = options.autoClose ?? true;
  return options;
}

// disown says that the file is closed, or is being closed.
function disown(stream) {
  stream[source].owns = false;
  stream[source].release?.();
  return stream;
}

// A signal that is already aborted destroys a stream before this, and nothing would close its file.
const needsOpening = (stream) => stream.fd === null && stream[source].owns;

function opened(stream, callback) {
  callback();
  stream.emit("open", stream.fd);
  stream.emit("ready");
}

function closeFile(stream, keep, callback) {
  const { handle, owns } = stream[source], { fd } = disown(stream);
  if (fd === null || !owns) return native.nextTick(callback);
  if (handle) own.handles.close(handle, keep).then(() => native.nextTick(callback), (error) => native.nextTick(callback, error));
  else later(() => find(fd, "close").close(keep), callback, callback);
}

function define(Class, Base, stateName, methods) {
  Object.setPrototypeOf(Object.setPrototypeOf(Class, Base).prototype, Base.prototype);
  Object.assign(Class.prototype, methods, {
    // A stream that fails is a write that was cut off, so the old file stays.
    _destroy(error, callback) {
      closeFile(this, !error, (late) => callback(error ?? late));
      this.fd = null;
    },
  });
  Object.defineProperties(Class.prototype, {
    pending: { configurable: true, get() { return this.fd === null; } },
    autoClose: { configurable: true, get() { return this[stateName].autoDestroy; }, set(on) { this[stateName].autoDestroy = on; } },
  });
  exports[Class.name] = Class;
}

const { Readable, Writable } = library("stream");

function ReadStream(path, rawOptions) {
  if (!(this instanceof ReadStream)) return new ReadStream(path, rawOptions);
  const options = prepare(this, path, rawOptions, "r");
  this.end = options.end === undefined || options.end === Infinity ? Infinity : toInteger(options.end, "end", 0);
  if (this.start > this.end) throw native.outOfRange("start", `<= "end" (here: ${this.end})`, this.start);
  this.bytesRead = 0;
  options.highWaterMark ??= 64 * 1024;
  Readable.call(this, options);
}

define(ReadStream, Readable, "_readableState", {
  _construct(callback) {
    if (!needsOpening(this)) return callback();
    const done = (file) => {
      this.fd = file.fd;
      opened(this, callback);
    };
    start(opening(this.path, this.flags, this.mode), done, callback);
  },
  _read(size) {
    const length = Math.min(size, this.end - (this.pos ?? this.bytesRead) + 1);
    if (length <= 0) return void this.push(null);
    const got = (body) => {
      if (this.destroyed) return;
      this.bytesRead += body.byteLength;
      if (this.pos !== undefined) this.pos += body.byteLength;
      this.push(body.byteLength > 0 ? Buffer.from(body) : null);
    };
    const failed = (error) => (this.autoClose ? this.destroy(error) : this.emit("error", error));
    find(this.fd, "read").startTaking(length, this.pos ?? null, got, failed);
  },
  close(callback) {
    if (typeof callback === "function") library("stream").finished(this, callback);
    this.destroy();
  },
});

function WriteStream(path, rawOptions) {
  if (!(this instanceof WriteStream)) return new WriteStream(path, rawOptions);
  const options = prepare(this, path, rawOptions, "w");
  this.flush = toSwitch(options, "flush");
  this.bytesWritten = 0;
  Writable.call(this, { ...options, decodeStrings: true });
  if (options.encoding) this.setDefaultEncoding(options.encoding);

  const feeders = new Set();
  this.on("pipe", (from) => feeders.add(from)).on("unpipe", (from) => feeders.delete(from));
  this[source].release = atSuccess((early) => {
    if (this.errored) return;
    if (early && !this.writableEnded && feeders.size > 0) throw cutShort(this.path ?? find(this.fd, "write").path);
    if (this.fd === null) openToWrite(this);
    if (!this.destroyed && this.writableBuffer.length > 0) write(this, joined(this.writableBuffer));
  });
}

const joined = (writes) => Buffer.concat(writes.map(({ chunk }) => chunk));

function openToWrite(stream) {
  stream.fd = send(opening(stream.path, stream.flags, stream.mode)).fd;
}

function write(stream, bytes) {
  find(stream.fd, "write").write(bytes, stream.pos ?? null);
  stream.bytesWritten += bytes.length;
  if (stream.pos !== undefined) stream.pos += bytes.length;
}

define(WriteStream, Writable, "_writableState", {
  _construct(callback) {
    if (!needsOpening(this)) return callback();
    later(() => openToWrite(this), () => opened(this, callback), callback);
  },
  _write(chunk, encoding, callback) {
    later(() => write(this, chunk), callback, callback);
  },
  _writev(writes, callback) {
    later(() => write(this, joined(writes)), callback, callback);
  },
  // The file is closed before "finish", whose listeners expect it to be in place.
  _final(callback) {
    if (this.flush) find(this.fd, "fsync").flush = true;
    if (this.autoClose && !this[source].handle) closeFile(this, true, callback);
    else callback();
  },
  close(callback) {
    if (callback && this.closed) return void native.nextTick(callback);
    if (callback) this.on("close", callback);
    if (!this.autoClose) this.on("finish", this.destroy);
    this.end();
  },
});
WriteStream.prototype.destroySoon = Writable.prototype.end;
