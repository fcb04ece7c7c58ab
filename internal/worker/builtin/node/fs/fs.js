// The three forms of each function of node:fs. Arguments are checked here only
// to give Node's errors: the host judges every request.

const constants = Object.freeze({
  __proto__: null,
  F_OK: 0,
  X_OK: 1,
  W_OK: 2,
  R_OK: 4,
  COPYFILE_EXCL: 1,
  COPYFILE_FICLONE: 2,
  COPYFILE_FICLONE_FORCE: 4,
  O_RDONLY: 0,
  O_WRONLY: 1,
  O_RDWR: 2,
  O_CREAT: 0o100,
  O_EXCL: 0o200,
  O_TRUNC: 0o1000,
  O_APPEND: 0o2000,
  S_IFMT: 0o170000,
  S_IFREG: 0o100000,
  S_IFDIR: 0o40000,
  S_IFLNK: 0o120000,
  S_IRWXU: 0o700,
  S_IRUSR: 0o400,
  S_IWUSR: 0o200,
  S_IXUSR: 0o100,
  S_IRWXG: 0o70,
  S_IRGRP: 0o40,
  S_IWGRP: 0o20,
  S_IXGRP: 0o10,
  S_IRWXO: 0o7,
  S_IROTH: 0o4,
  S_IWOTH: 0o2,
  S_IXOTH: 0o1,
});

const buffer = () => library("buffer").Buffer;
const part = (name) => library("fs")[name];
const promisified = Symbol.for("nodejs.util.promisify.custom");
const isUTF8 = (encoding) => encoding === "utf8" || encoding === "utf-8";

function unsupported(what, instead = "") {
  return Object.assign(new Error(`${what} is not supported in this sandbox${instead}`), { code: "ERR_NOT_SUPPORTED" });
}

// Stats and Dirent

const [FILE, DIRECTORY, LINK] = [1, 2, 3];
const typeBits = [0, constants.S_IFREG, constants.S_IFDIR, constants.S_IFLNK];

class Typed {
  #kind;
  constructor(kind) {
    this.#kind = kind;
  }
  isFile() {
    return this.#kind === FILE;
  }
  isDirectory() {
    return this.#kind === DIRECTORY;
  }
  isSymbolicLink() {
    return this.#kind === LINK;
  }
  isFIFO() {
    return false;
  }
  isSocket() {
    return false;
  }
  isBlockDevice() {
    return false;
  }
  isCharacterDevice() {
    return false;
  }
}

class Dirent extends Typed {
  constructor(name, kind, parentPath) {
    super(kind);
    this.name = name;
    this.parentPath = parentPath;
  }
}

class Stats extends Typed {
  constructor({ kind, perm, size, modified }) {
    super(kind);
    Object.assign(this, { dev: 0, mode: typeBits[kind] | perm, nlink: 1, uid: 0, gid: 0, rdev: 0 });
    Object.assign(this, { blksize: 4096, ino: 0, size, blocks: Math.ceil(size / 512) });
    this.atimeMs = this.mtimeMs = this.ctimeMs = this.birthtimeMs = modified;
  }
  get atime() {
    return new Date(this.atimeMs);
  }
  get mtime() {
    return new Date(this.mtimeMs);
  }
  get ctime() {
    return new Date(this.ctimeMs);
  }
  get birthtime() {
    return new Date(this.birthtimeMs);
  }
}

// Arguments

function toPath(value, name = "path") {
  if (typeof value === "string") return value;
  if (value instanceof Uint8Array) return buffer().from(value).toString();
  if (typeof value?.href === "string" && library("url").isURL(value)) return library("url").fileURLToPath(value);
  throw native.invalidType(name, "of type string or an instance of Buffer or URL", value);
}

const standardPaths = { __proto__: null, "/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2 };

// descriptorOf gives the number of a descriptor, a FileHandle or a standard stream's path, and undefined for any other path.
function descriptorOf(value) {
  if (typeof value === "string") return standardPaths[value];
  return typeof value === "number" ? value : value?.[Symbol.asyncDispose] && value.fd;
}

const isChunked = (data) => typeof data === "object" && !ArrayBuffer.isView(data) && (data?.[Symbol.asyncIterator] ?? data?.[Symbol.iterator]);

function toOptions(value) {
  const options = typeof value === "string" ? { encoding: value } : (value ?? {});
  if (typeof options !== "object") throw native.invalidType("options", "one of type string or object", value);
  const { encoding } = options;
  if (encoding && encoding !== "buffer" && !isUTF8(encoding) && !buffer().isEncoding(encoding)) {
    throw native.invalidValue("encoding", "is invalid encoding", encoding);
  }
  return options;
}

function toCallback(value) {
  if (typeof value !== "function") throw native.invalidType("cb", "of type function", value);
  return value;
}

function toMode(value, fallback) {
  const mode = typeof value === "string" && /^[0-7]+$/.test(value) ? parseInt(value, 8) : (value ?? fallback);
  if (!Number.isInteger(mode)) throw native.invalidType("mode", "an integer", value);
  return mode & 0o7777;
}

function toSwitch(options, name) {
  const value = options[name] ?? false;
  if (typeof value !== "boolean") throw native.invalidType(`options.${name}`, "of type boolean", value);
  return value;
}

// toData returns a Uint8Array, or a string that stands for its UTF-8.
function toData(data, encoding) {
  if (typeof data === "string") return !encoding || isUTF8(encoding) ? data : buffer().from(data, encoding);
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  throw native.invalidType("data", "of type string or an instance of Buffer, TypedArray, or DataView", data);
}

function encodeName(name, encoding) {
  if (!encoding || isUTF8(encoding)) return name;
  return encoding === "buffer" ? buffer().from(name) : buffer().from(name).toString(encoding);
}

// Operations. Each turns its arguments into a request, in which finish makes the
// value from the host's result, undo follows a failure, and absent is the codes that give undefined.
// A request may instead have perform, which does the work and gives the result.

function write(path, data, rawOptions, defaultFlag) {
  const options = toOptions(rawOptions);
  const flag = String(options.flag ?? defaultFlag);
  const fd = descriptorOf(path);
  if (fd !== undefined) {
    const bytes = toData(data, options.encoding);
    return { signal: options.signal, perform: () => part("files").find(fd, "write").write(bytes) };
  }
  if (!/^(w|wx|xw|a|ax|xa|as|sa)\+?$/.test(flag)) {
    throw unsupported(`Writing with the flag '${flag}'`, "; use 'w', 'wx', 'a' or 'ax'");
  }
  return {
    op: flag.includes("a") ? "appendFile" : "writeFile",
    path: toPath(path),
    data: toData(data, options.encoding),
    mode: toMode(options.mode, 0o666),
    exclusive: flag.includes("x"),
    flush: toSwitch(options, "flush") || flag.includes("s"),
    signal: options.signal,
  };
}

function stat(op, path, options) {
  if (options?.bigint) throw unsupported("The option bigint");
  const absent = options?.throwIfNoEntry === false ? ["ENOENT", "ENOTDIR"] : undefined;
  return { op, path: toPath(path), absent, finish: (result) => new Stats(result) };
}

const operations = {
  readFile(path, rawOptions) {
    const { encoding, flag, signal } = toOptions(rawOptions);
    if (!["r", "r+", "rs", "rs+", 0].includes(flag ?? "r")) throw unsupported(`Reading with the flag '${flag}'`);
    const finish = ({ body }) => {
      if (typeof body === "string") return body;
      const bytes = buffer().from(body);
      return encoding && encoding !== "buffer" ? bytes.toString(encoding) : bytes;
    };
    const fd = descriptorOf(path);
    if (fd !== undefined) return { signal, finish, perform: () => part("files").find(fd, "read").readWhole(isUTF8(encoding)) };
    return { op: "readFile", path: toPath(path), text: isUTF8(encoding), signal, finish };
  },
  writeFile: (path, data, options) => write(path, data, options, "w"),
  appendFile: (path, data, options) => write(path, data, options, "a"),
  readdir(rawPath, rawOptions) {
    const path = toPath(rawPath);
    const { encoding, recursive, withFileTypes } = toOptions(rawOptions);
    const finish = ({ paths, kinds }) =>
      paths.map((found, i) => {
        if (!withFileTypes) return encodeName(found, encoding);
        const slash = found.lastIndexOf("/");
        const parent = slash < 0 ? path : native.join(path, found.slice(0, slash));
        return new Dirent(encodeName(found.slice(slash + 1), encoding), kinds[i], parent);
      });
    return { op: "readdir", path, recursive, finish };
  },
  stat: (path, options) => stat("stat", path, options),
  lstat: (path, options) => stat("lstat", path, options),
  access: (path, mode) => ({ op: "access", path: toPath(path), mode: toMode(mode, 0) }),
  realpath(path, options) {
    const { encoding } = toOptions(options);
    return { op: "realpath", path: toPath(path), finish: (result) => encodeName(result.path, encoding) };
  },
  mkdir(path, rawOptions) {
    const options = typeof rawOptions === "object" ? (rawOptions ?? {}) : { mode: rawOptions };
    const recursive = toSwitch(options, "recursive");
    const finish = recursive ? (result) => result.path || undefined : undefined;
    return { op: "mkdir", path: toPath(path), mode: toMode(options.mode, 0o777), recursive, finish };
  },
  mkdtemp(prefix, options) {
    const { encoding } = toOptions(options);
    const path = toPath(prefix, "prefix") + native.randomName();
    return { op: "mkdir", path, mode: 0o700, finish: () => encodeName(path, encoding) };
  },
  rm(path, rawOptions) {
    const options = toOptions(rawOptions);
    return { op: "rm", path: toPath(path), recursive: toSwitch(options, "recursive"), force: toSwitch(options, "force") };
  },
  rmdir(path, options) {
    if (options?.recursive) throw unsupported("rmdir with recursive", "; use rm");
    return { op: "rmdir", path: toPath(path) };
  },
  unlink: (path) => ({ op: "unlink", path: toPath(path) }),
  rename: (from, to) => ({ op: "rename", path: toPath(from, "oldPath"), dest: toPath(to, "newPath") }),
  copyFile(from, to, rawMode) {
    const mode = toMode(rawMode, 0);
    if (mode & constants.COPYFILE_FICLONE_FORCE) throw unsupported("COPYFILE_FICLONE_FORCE");
    const exclusive = mode & constants.COPYFILE_EXCL;
    return { op: "copyFile", path: toPath(from, "src"), dest: toPath(to, "dest"), exclusive };
  },
};

// The three forms

function settle(request, { error, result }) {
  if (!error) return request.finish?.(result);
  request.undo?.();
  if (!request.absent?.includes(error.code)) throw error;
}

// send does a request, and gives its value.
function send(request) {
  return settle(request, Object.hasOwn(request, "perform") ? { result: request.perform() } : native.callSync(request));
}

let unheard = null; // the last failure of later, until the script is told

// later does work at once, and calls one of resolve and reject in a later turn.
function later(work, resolve, reject) {
  let value;
  try {
    value = work();
  } catch (error) {
    const failure = (unheard = { error, run: native.run() });
    return native.immediately(() => {
      if (unheard === failure) unheard = null;
      reject(error);
    });
  }
  native.immediately(() => resolve(value));
}

// start calls exactly one of resolve and reject, later.
function start(request, resolve, reject) {
  if (request.signal?.aborted) {
    const error = new (library("eventtarget").AbortError)(request.signal);
    native.nextTick(() => reject(error));
    return;
  }
  if (Object.hasOwn(request, "perform")) return later(() => send(request), resolve, reject);
  native.call(request, (answer) => {
    let value;
    try {
      value = settle(request, answer);
    } catch (error) {
      return reject(error);
    }
    resolve(value);
  });
}

// sendAll and startAll run a generator that yields requests, and give its value. In place of
// a request it may yield { wait }, to be given what a script's function returned or promised.
function sendAll(steps) {
  let step = steps.next();
  while (!step.done) {
    const request = step.value, waits = Object.hasOwn(request, "wait");
    if (waits && request.wait instanceof Promise) throw native.error("TypeError", "ERR_INVALID_RETURN_VALUE", "A synchronous call cannot wait for a promise");
    step = steps.next(waits ? request.wait : send(request));
  }
  return step.value;
}

async function startAll(steps) {
  let step = steps.next();
  while (!step.done) {
    const request = step.value;
    step = steps.next(await (Object.hasOwn(request, "wait") ? request.wait : new Promise((done, fail) => start(request, done, fail))));
  }
  return step.value;
}

const promises = { constants };
const fs = { constants, promises, Stats, Dirent };

function define(module, name, fn) {
  module[name] = Object.defineProperty(fn, "name", { value: name });
}

for (const [name, prepare] of Object.entries(operations)) {
  define(fs, `${name}Sync`, (...args) => send(prepare(...args)));
  define(fs, name, (...args) => {
    const callback = toCallback(args.pop());
    start(prepare(...args), (value) => (value === undefined ? callback(null) : callback(null, value)), callback);
  });
  define(promises, name, (...args) => new Promise((resolve, reject) => start(prepare(...args), resolve, reject)));
}
fs.realpath.native = fs.realpath;
fs.realpathSync.native = fs.realpathSync;

// The promise forms also take a stream, or any iterable of chunks.
for (const [name, flag] of [["writeFile", "w"], ["appendFile", "a"]]) {
  const whole = promises[name];
  define(promises, name, (path, data, options) => (isChunked(data) ? part("handles").writeChunks(path, data, options, flag) : whole(path, data, options)));
}

// The rest is in other files, which are compiled when they are first called.

for (const name of ["open", "close", "read", "readv", "write", "writev", "fstat", "fsync", "fdatasync"]) {
  for (const form of [name, `${name}Sync`]) define(fs, form, (...args) => part("descriptors")[form](...args));
}
for (const [name, count, data] of [["read", "bytesRead", "buffer"], ["readv", "bytesRead", "buffers"], ["write", "bytesWritten", "buffer"], ["writev", "bytesWritten", "buffer"]]) {
  fs[name][promisified] = (...args) =>
    new Promise((resolve, reject) => fs[name](...args, (error, n, bytes) => (error ? reject(error) : resolve({ [count]: n, [data]: bytes }))));
}
define(promises, "open", (path, flags, mode) => part("handles").open(path, flags, mode));
define(fs, "glob", (...args) => part("globs").glob(...args));
define(fs, "globSync", (pattern, options) => part("globs").globSync(pattern, options));
define(promises, "glob", (pattern, options) => part("globs").iterate(pattern, options));
for (const form of ["cp", "cpSync"]) define(fs, form, (...args) => part("copies")[form](...args));
define(promises, "cp", (from, to, options) => part("copies").promise(from, to, options));
for (const name of ["ReadStream", "WriteStream"]) {
  let replacement;
  Object.defineProperty(fs, name, { enumerable: true, configurable: true, get: () => replacement ?? part(name), set: (value) => (replacement = value) });
  define(fs, `create${name}`, (path, options) => new (part(name))(path, options));
}

function existsRequest(path) {
  try {
    return { op: "exists", path: toPath(path) };
  } catch {
    return undefined;
  }
}

// Once FileOps is spent the answer is unknown, and false would be a wrong one.
function found({ error }) {
  if (error?.code === "EDQUOT") throw error;
  return !error;
}

define(fs, "existsSync", (path) => {
  const request = existsRequest(path);
  return request !== undefined && found(native.callSync(request));
});
define(fs, "exists", (path, callback) => {
  toCallback(callback);
  const request = existsRequest(path);
  if (request) native.call(request, (answer) => callback(found(answer)));
  else native.nextTick(() => callback(false));
});
fs.exists[promisified] = (path) => new Promise((resolve) => fs.exists(path, resolve));

// What is left out, and what to do instead

const absentFamilies = [
  ["; write the part to keep with writeFile", "truncate ftruncate"],
  ["; use readdir", "opendir"],
  ["", "link symlink readlink chmod fchmod chown fchown lchown utimes futimes lutimes statfs"],
];
for (const [instead, names] of absentFamilies) {
  for (const name of names.split(" ")) {
    for (const form of [name, `${name}Sync`]) {
      define(fs, form, native.placeholder(() => {
        throw unsupported(`fs.${form}`, instead);
      }));
    }
    define(promises, name, native.placeholder(() => Promise.reject(unsupported(`fs.promises.${name}`, instead))));
  }
}
for (const [module, name] of [[fs, "watch"], [fs, "watchFile"], [fs, "unwatchFile"], [promises, "watch"], [fs, "openAsBlob"]]) {
  define(module, name, native.placeholder(() => {
    throw unsupported(`fs.${name}`);
  }));
}

const core = {
  ...{ Stats, Dirent, DIRECTORY, LINK, constants, promises, buffer, unsupported, send, start, later, descriptorOf, isChunked },
  ...{ operations, sendAll, startAll, toPath, toOptions, toCallback, toMode, toSwitch, toData },
  keepOpenFiles: null, // until a file is opened
};
exports.core = core;
exports.keepOpenFiles = (early) => {
  if (unheard?.run === native.run()) throw unheard.error;
  core.keepOpenFiles?.(early);
};
exports.fs = fs;
exports["fs/promises"] = promises;
