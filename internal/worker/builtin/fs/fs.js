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
const isUTF8 = (encoding) => encoding === "utf8" || encoding === "utf-8";

function coded(error, code) {
  error.code = code;
  return error;
}

function unsupported(what, instead = "") {
  return coded(new Error(`${what} is not supported in this sandbox${instead}`), "ERR_NOT_SUPPORTED");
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
  if (typeof value?.href !== "string" || !(value instanceof library("url").URL)) {
    throw native.invalidType(name, "of type string or an instance of Buffer or URL", value);
  }
  if (value.protocol !== "file:") {
    throw coded(new TypeError("The URL must be of scheme file"), "ERR_INVALID_URL_SCHEME");
  }
  if (value.hostname !== "") {
    throw coded(new TypeError('File URL host must be "localhost" or empty'), "ERR_INVALID_FILE_URL_HOST");
  }
  if (/%2f/i.test(value.pathname)) {
    throw coded(new TypeError("File URL path must not include encoded / characters"), "ERR_INVALID_FILE_URL_PATH");
  }
  return decodeURIComponent(value.pathname);
}

function toFile(value) {
  if (typeof value === "number") throw unsupported("A file descriptor", "; pass a path");
  return toPath(value);
}

function toOptions(value) {
  const options = typeof value === "string" ? { encoding: value } : (value ?? {});
  if (typeof options !== "object") throw native.invalidType("options", "one of type string or object", value);
  const { encoding } = options;
  if (encoding && encoding !== "buffer" && !isUTF8(encoding) && !buffer().isEncoding(encoding)) {
    const message = `The argument 'encoding' is invalid encoding. Received '${String(encoding)}'`;
    throw coded(new TypeError(message), "ERR_INVALID_ARG_VALUE");
  }
  return options;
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
// value from the host's result, and absent is the codes that give undefined.

function write(path, data, rawOptions, defaultFlag) {
  const options = toOptions(rawOptions);
  const flag = String(options.flag ?? defaultFlag);
  if (!/^(w|wx|xw|a|ax|xa|as|sa)\+?$/.test(flag)) {
    throw unsupported(`Writing with the flag '${flag}'`, "; use 'w', 'wx', 'a' or 'ax'");
  }
  return {
    op: flag.includes("a") ? "appendFile" : "writeFile",
    path: toFile(path),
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
    return { op: "readFile", path: toFile(path), text: isUTF8(encoding), signal, finish };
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
  if (!request.absent?.includes(error.code)) throw error;
}

// start calls exactly one of resolve and reject, later.
function start(request, resolve, reject) {
  if (request.signal?.aborted) {
    const error = coded(new Error("The operation was aborted", { cause: request.signal.reason }), "ABORT_ERR");
    error.name = "AbortError";
    native.nextTick(() => reject(error));
    return;
  }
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

const promises = { constants };
const fs = { constants, promises, Stats, Dirent };

function define(module, name, fn) {
  module[name] = Object.defineProperty(fn, "name", { value: name });
}

for (const [name, prepare] of Object.entries(operations)) {
  define(fs, `${name}Sync`, (...args) => {
    const request = prepare(...args);
    return settle(request, native.callSync(request));
  });
  define(fs, name, (...args) => {
    const callback = args.pop();
    if (typeof callback !== "function") throw native.invalidType("cb", "of type function", callback);
    start(prepare(...args), (value) => (value === undefined ? callback(null) : callback(null, value)), callback);
  });
  define(promises, name, (...args) => new Promise((resolve, reject) => start(prepare(...args), resolve, reject)));
}
fs.realpath.native = fs.realpath;
fs.realpathSync.native = fs.realpathSync;

// The promise forms also take an iterable of chunks.
for (const name of ["writeFile", "appendFile"]) {
  const whole = promises[name];
  const gather = async (path, data, options) => {
    const { encoding } = toOptions(options);
    const chunks = [];
    const iterator = (data[Symbol.asyncIterator] ?? data[Symbol.iterator]).call(data);
    for (let step = await iterator.next(); !step.done; step = await iterator.next()) {
      chunks.push(buffer().from(toData(step.value, encoding)));
    }
    return whole(path, buffer().concat(chunks), options);
  };
  define(promises, name, (path, data, options) => {
    const chunked = typeof data === "object" && !ArrayBuffer.isView(data) && (data?.[Symbol.asyncIterator] ?? data?.[Symbol.iterator]);
    return (chunked ? gather : whole)(path, data, options);
  });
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
  if (typeof callback !== "function") throw native.invalidType("cb", "of type function", callback);
  const request = existsRequest(path);
  if (request) native.call(request, (answer) => callback(found(answer)));
  else native.nextTick(() => callback(false));
});
fs.exists[Symbol.for("nodejs.util.promisify.custom")] = (path) => new Promise((resolve) => fs.exists(path, resolve));

// What is left out, and what to do instead

const wholeFiles = "; use readFile, writeFile or appendFile";
const absentFamilies = [
  [`: there are no file descriptors${wholeFiles}`, "open close read readv write writev fstat fsync fdatasync ftruncate fchmod fchown futimes"],
  [wholeFiles, "truncate"],
  ["; use readdir", "opendir glob"],
  ["; use mkdir and copyFile", "cp"],
  ["; use mkdir", "mkdtemp"],
  ["", "link symlink readlink chmod chown lchown utimes lutimes statfs"],
];
for (const [instead, names] of absentFamilies) {
  for (const name of names.split(" ")) {
    for (const form of [name, `${name}Sync`]) {
      define(fs, form, () => {
        throw unsupported(`fs.${form}`, instead);
      });
    }
    define(promises, name, () => Promise.reject(unsupported(`fs.promises.${name}`, instead)));
  }
}
for (const name of ["createReadStream", "createWriteStream", "ReadStream", "WriteStream", "openAsBlob"]) {
  define(fs, name, function () {
    throw unsupported(`fs.${name}`, `: there are no file streams${wholeFiles}`);
  });
}
for (const [module, name] of [[fs, "watch"], [fs, "watchFile"], [fs, "unwatchFile"], [promises, "watch"], [promises, "glob"]]) {
  define(module, name, () => {
    throw unsupported(`fs.${name}`);
  });
}

exports.fs = fs;
exports["fs/promises"] = promises;
