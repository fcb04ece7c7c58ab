// The files that a run has open, by descriptor. The host keeps no position: each read and write says its own.
// A write is always made at once, even if its callback comes later, so none is left over when the run ends.
const { core } = library("fs");
const { Stats, constants, buffer, unsupported, send, start, later, toPath, toMode } = core;
const { O_WRONLY, O_RDWR, O_CREAT, O_EXCL, O_TRUNC, O_APPEND } = constants;
const O_SYNC = 0o4010000;

function systemError(code, errno, text, syscall) {
  return Object.assign(new Error(`${code}: ${text}, ${syscall}`), { errno, code, syscall });
}
const badDescriptor = (syscall) => systemError("EBADF", -9, "bad file descriptor", syscall);

function toInteger(value, name, least, most = Number.MAX_SAFE_INTEGER) {
  if (typeof value !== "number") throw native.invalidType(name, "of type number", value);
  if (!Number.isInteger(value)) throw native.outOfRange(name, "an integer", value);
  if (value < least || value > most) throw native.outOfRange(name, `>= ${least} && <= ${most}`, value);
  return value;
}

function toFlags(flags) {
  if (typeof flags === "number") return flags;
  if (typeof flags !== "string" || !/^(r|rs|sr|w|wx|xw|a|ax|xa|as|sa)\+?$/.test(flags)) throw native.invalidValue("flags", "is invalid", flags);
  const bits = { "+": O_RDWR, r: 0, w: O_CREAT | O_TRUNC, a: O_CREAT | O_APPEND, x: O_EXCL, s: O_SYNC };
  return [...flags].reduce((sum, letter) => sum | bits[letter], /r|\+/.test(flags) ? 0 : O_WRONLY);
}

// A descriptor belongs to its run, and its number is never used again.
let run, table, lastDescriptor = 2;
function openFiles() {
  if (run !== native.run()) [run, table] = [native.run(), new Map([0, 1, 2].map((fd) => [fd, new Standard(fd)]))];
  return table;
}

function find(fd, syscall) {
  const file = openFiles().get(toInteger(fd, "fd", 0, 2 ** 31 - 1));
  if (!file) throw badDescriptor(syscall);
  return file;
}

// In what follows, a position of null means the file's own, which then moves.
class OpenFile {
  position = 0;

  constructor(handle, { path, read, write, append, flush }) {
    Object.assign(this, { fd: ++lastDescriptor, handle, path, readable: read, writable: write, append, flush });
    openFiles().set(this.fd, this);
  }

  // The position moves when a read is asked for, so that reads in flight follow one another.
  #readRequest(length, position) {
    const at = position ?? this.position;
    length = Math.min(length, native.chunk());
    if (position === null) this.position = Math.min(at + length, Number.MAX_SAFE_INTEGER);
    const finish = ({ body }) => {
      if (position === null && body.byteLength < length) this.position = Math.min(this.position, at + body.byteLength);
      return body;
    };
    const undo = () => {
      if (position === null) this.position = Math.min(this.position, at);
    };
    return { op: "read", handle: this.handle, position: Math.min(at, Number.MAX_SAFE_INTEGER), length, finish, undo };
  }
  // take gives an ArrayBuffer of at most length bytes, which is empty only at the end.
  take(length, position) {
    return send(this.#readRequest(length, position));
  }
  startTaking(length, position, resolve, reject) {
    start(this.#readRequest(length, position), resolve, reject);
  }

  read(bytes, position) {
    let count = 0;
    for (let full = true; full && count < bytes.length; ) {
      const chunk = new Uint8Array(this.take(bytes.length - count, position === null ? null : position + count));
      bytes.set(chunk, count);
      count += chunk.length;
      full = chunk.length === native.chunk();
    }
    return count;
  }
  startReading(bytes, position, resolve, reject) {
    if (bytes.length > native.chunk()) return later(() => this.read(bytes, position), resolve, reject);
    const copy = (body) => {
      bytes.set(new Uint8Array(body));
      resolve(body.byteLength);
    };
    this.startTaking(bytes.length, position, copy, reject);
  }
  readWhole() {
    const result = send({ op: "read", handle: this.handle, position: this.position, whole: true, finish: (all) => all });
    this.position += result.body.byteLength;
    return result;
  }

  write(data, position = null) {
    const bytes = typeof data === "string" ? buffer().from(data) : data;
    const chunk = native.chunk(), from = position ?? this.position;
    for (let done = 0; done < bytes.length; done += chunk) {
      const piece = bytes.length > chunk ? bytes.subarray(done, done + chunk) : bytes;
      const size = send({ op: "write", handle: this.handle, position: Math.min(from + done, Number.MAX_SAFE_INTEGER), data: piece, finish: (result) => result.size });
      if (position === null) this.position = this.append ? size : from + done + piece.length;
    }
    return bytes.length;
  }

  stat(options) {
    if (options?.bigint) throw unsupported("The option bigint");
    return send({ op: "fstat", handle: this.handle, finish: (result) => new Stats(result) });
  }

  // Unless keep is set, what was to replace the file is thrown away.
  close(keep = true) {
    if (!openFiles().delete(this.fd)) throw badDescriptor("close");
    send({ op: "close", handle: this.handle, write: keep && this.writable, flush: this.flush });
  }
}

// Descriptors 0, 1 and 2.
class Standard {
  #unread = new Uint8Array(0);
  constructor(fd) {
    this.fd = fd;
  }
  take(length) {
    if (this.fd !== 0) throw badDescriptor("read");
    if (this.#unread.length === 0) this.#unread = library("process").readStdin() ?? this.#unread;
    const taken = new Uint8Array(this.#unread.subarray(0, length));
    this.#unread = this.#unread.subarray(taken.length);
    return taken.buffer;
  }
  startTaking(length, position, resolve, reject) {
    later(() => this.take(length), resolve, reject);
  }
  read(bytes) {
    const taken = new Uint8Array(this.take(bytes.length));
    bytes.set(taken);
    return taken.length;
  }
  startReading(bytes, position, resolve, reject) {
    later(() => this.read(bytes), resolve, reject);
  }
  readWhole() {
    const chunks = [];
    for (let size = 0, chunk; (chunk = new Uint8Array(this.take(Infinity))).length > 0; chunks.push(chunk)) {
      if ((size += chunk.length) <= native.dataSize()) continue;
      const text = `standard input that is read whole may hold at most ${native.dataSize()} bytes; stream it with process.stdin, or raise Config.Limits.DataSize`;
      throw systemError("EFBIG", -27, text, "read");
    }
    return { body: buffer().concat(chunks) };
  }
  write(data) {
    if (this.fd === 0) throw badDescriptor("write");
    library("process").process[this.fd === 1 ? "stdout" : "stderr"].write(data);
    return buffer().byteLength(data);
  }
  stat() {
    return new Stats({ kind: 0, perm: 0o600, size: 0, modified: 0 });
  }
  close() {}
}

// opening gives the request that opens a file. Its value is the OpenFile.
function opening(rawPath, rawFlags, mode) {
  const path = toPath(rawPath), flags = toFlags(rawFlags ?? "r"), standard = core.descriptorOf(path);
  if (standard !== undefined) return { perform: () => find(standard), finish: (file) => file };
  const has = (bits) => (flags & bits) !== 0;
  const write = has(O_WRONLY | O_RDWR), create = has(O_CREAT), append = has(O_APPEND), truncate = has(O_TRUNC);
  if (flags & ~(O_WRONLY | O_RDWR | O_CREAT | O_EXCL | O_TRUNC | O_APPEND | O_SYNC) || (write ? append && truncate : create || truncate)) {
    throw unsupported(`Opening with the flags ${flags}`);
  }
  const request = { op: "open", path, mode: toMode(mode, 0o666), read: !has(O_WRONLY), write, create, append, truncate, exclusive: create && has(O_EXCL), flush: has(O_SYNC) };
  request.finish = ({ handle }) => new OpenFile(handle, request);
  return request;
}

// What is to be done before the files are kept: a stream that has not opened its own yet is among them.
let duties = new Set(), dutiesRun;
function atSuccess(duty) {
  if (dutiesRun !== native.run()) [dutiesRun, duties] = [native.run(), new Set()];
  const mine = duties.add(duty);
  return () => mine.delete(duty);
}

core.keepOpenFiles = (early) => {
  if (dutiesRun === native.run()) for (const duty of duties) duty(early);
  for (const file of openFiles().values()) if (file.writable) file.close();
};

function cutShort(path) {
  return native.error("Error", "ERR_STREAM_PREMATURE_CLOSE", `the script ended while '${path}' was being written; await the pipeline or the write`);
}

exports.files = { find, opening, atSuccess, cutShort, toInteger };
