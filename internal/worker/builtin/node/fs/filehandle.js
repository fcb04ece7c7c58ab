// FileHandle, and the writing of a file from an iterable.
const own = library("fs");
const { promises, buffer, unsupported, send, start, later, descriptorOf, toOptions, toData, toSwitch } = own.core;
const { find, opening, atSuccess, cutShort } = own.files;
const EventEmitter = native.module("events");
const CHUNK = 64 * 1024;

const closedError = (syscall) => Object.assign(new Error("file closed"), { code: "EBADF", syscall });

class FileHandle extends EventEmitter {
  #fd;
  #closing;

  constructor(fd) {
    super();
    this.#fd = fd;
  }
  get fd() {
    return this.#fd;
  }

  // call does one of the callback functions, and gives its values.
  #call(name, args) {
    return new Promise((resolve, reject) => {
      if (this.#fd < 0) throw closedError(name);
      own.descriptors[name](this.#fd, ...args, (error, ...values) => (error ? reject(error) : resolve(values)));
    });
  }
  async #move(name, args, count, data) {
    const values = await this.#call(name, args);
    return { __proto__: null, [count]: values[0], [data]: values[1] };
  }
  async #whole(name, args) {
    if (this.#fd < 0) throw closedError(name);
    return promises[name](this.#fd, ...args);
  }

  read(...args) {
    return this.#move("read", args, "bytesRead", "buffer");
  }
  readv(...args) {
    return this.#move("readv", args, "bytesRead", "buffers");
  }
  write(...args) {
    return this.#move("write", args, "bytesWritten", "buffer");
  }
  writev(...args) {
    return this.#move("writev", args, "bytesWritten", "buffers");
  }
  readFile(options) {
    return this.#whole("readFile", [options]);
  }
  writeFile(data, options) {
    return this.#whole("writeFile", [data, options]);
  }
  appendFile(data, options) {
    return this.#whole("writeFile", [data, options]);
  }
  async stat(options) {
    return (await this.#call("fstat", [options]))[0];
  }
  async sync() {
    await this.#call("fsync", []);
  }
  async datasync() {
    await this.#call("fdatasync", []);
  }

  close() {
    return this.#close(true);
  }
  #close(keep) {
    if (this.#fd < 0) return this.#closing.catch(() => {});
    const fd = this.#fd;
    this.#fd = -1;
    this.#closing = new Promise((resolve, reject) => later(() => find(fd, "close").close(keep), resolve, reject));
    this.emit("close");
    return this.#closing;
  }
  static {
    exports.handles = { close: (handle, keep) => handle.#close(keep) };
  }
  [Symbol.asyncDispose]() {
    return this.close();
  }

  createReadStream(options) {
    return new own.ReadStream(undefined, { ...options, fd: this });
  }
  createWriteStream(options) {
    return new own.WriteStream(undefined, { ...options, fd: this });
  }
  readLines(options) {
    return native.module("readline").createInterface({ input: this.createReadStream(options), crlfDelay: Infinity });
  }
  readableWebStream(options) {
    if (this.#fd < 0) throw native.error("Error", "ERR_INVALID_STATE", "Invalid state: The FileHandle is closed");
    const done = async () => void (options?.autoClose && (await this.close()));
    const pull = async (controller) => {
      const body = await new Promise((resolve, reject) => {
        if (this.#fd < 0) throw closedError("read");
        find(this.#fd, "read").startTaking(CHUNK, null, resolve, reject);
      });
      if (body.byteLength > 0) return controller.enqueue(new Uint8Array(body));
      await done();
      controller.close();
      controller.byobRequest?.respond(0);
    };
    return new (library("streams").ReadableStream)({ type: "bytes", pull, cancel: done });
  }
}
for (const name of ["truncate", "chmod", "chown", "utimes"]) {
  FileHandle.prototype[name] = () => Promise.reject(unsupported(`FileHandle.${name}`));
}

function open(path, flags, mode) {
  return new Promise((resolve, reject) => start(opening(path, flags, mode), (file) => resolve(new FileHandle(file.fd)), reject));
}

// pour writes what data yields. Small chunks go to the host together.
async function pour(fd, data, { encoding, signal }) {
  let batch = [], size = 0;
  const flush = () => {
    find(fd, "write").write(buffer().concat(batch));
    [batch, size] = [[], 0];
  };
  const checkSignal = () => {
    if (signal?.aborted) throw new (library("eventtarget").AbortError)(signal);
  };
  const { path } = find(fd, "write");
  const over = atSuccess((early) => {
    if (early) throw cutShort(path);
    flush();
  });
  try {
    checkSignal();
    const iterator = (data[Symbol.asyncIterator] ?? data[Symbol.iterator]).call(data);
    for (let step; !(step = await iterator.next()).done; ) {
      try {
        checkSignal();
        const bytes = buffer().from(toData(await step.value, encoding));
        batch.push(bytes);
        if ((size += bytes.length) >= CHUNK) flush();
      } catch (error) {
        await iterator.return?.();
        throw error;
      }
    }
    flush();
  } finally {
    over();
  }
}

async function writeChunks(target, data, rawOptions, flag) {
  const options = toOptions(rawOptions), fd = descriptorOf(target), flush = toSwitch(options, "flush");
  if (fd !== undefined) return pour(fd, data, options);
  const file = send(opening(target, options.flag ?? flag, options.mode));
  file.flush ||= flush;
  let whole = false;
  try {
    await pour(file.fd, data, options);
    whole = true;
  } finally {
    file.close(whole);
  }
}

Object.assign(exports.handles, { open, writeChunks });
