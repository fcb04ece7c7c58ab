// The functions of node:fs that take or give a descriptor.
const { send, start, later, toCallback, toData } = library("fs").core;
const { find, opening, toInteger } = library("fs").files;

function toBytes(view, expected = "an instance of Buffer, TypedArray, or DataView") {
  if (!ArrayBuffer.isView(view)) throw native.invalidType("buffer", expected, view);
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}

function toViews(views) {
  if (!Array.isArray(views) || !views.every(ArrayBuffer.isView)) throw native.invalidType("buffers", "an ArrayBufferView[]", views);
  return views.map((view) => toBytes(view));
}

// span takes an offset, a length and a position, or an object of them.
function span(bytes, offset, length, position) {
  if (typeof offset === "object" && offset !== null) ({ offset, length, position } = offset);
  const room = bytes.length - toInteger((offset ??= 0), "offset", 0);
  if (room < 0) throw native.outOfRange("offset", `<= ${bytes.length}`, offset);
  if (typeof length !== "number") length = room;
  if (length < 0 || length > room) throw native.outOfRange("length", length < 0 ? ">= 0" : `<= ${room}`, length);
  return [bytes.subarray(offset, offset + length), position];
}

const loosePosition = (position) => (Number.isSafeInteger(position) && position >= 0 ? position : null);

// readArguments gives the buffer, the bytes to fill and the position.
function readArguments(view, ...rest) {
  if (view == null || (typeof view === "object" && !ArrayBuffer.isView(view))) {
    [view, rest] = [view?.buffer ?? library("buffer").Buffer.alloc(16384), [view]];
  }
  const [bytes, given] = span(toBytes(view), ...rest);
  const position = toInteger(typeof given === "bigint" ? Number(given) : (given ?? -1), "position", -1);
  return [view, bytes, position < 0 ? null : position];
}

// writeArguments gives the data and the position.
function writeArguments(data, ...rest) {
  if (typeof data === "string") return [toData(data, rest[1]), loosePosition(rest[0])];
  const [bytes, position] = span(toBytes(data, "of type string or an instance of Buffer, TypedArray, or DataView"), ...rest);
  return [bytes, loosePosition(position)];
}

// Each of these checks its arguments, and gives the work.
const immediate = {
  close: (fd) => () => find(fd, "close").close(),
  fstat: (fd, options) => () => find(fd, "fstat").stat(options),
  fsync: (fd) => () => void (find(fd, "fsync").flush = true),
  fdatasync: (fd) => () => void (find(fd, "fdatasync").flush = true),
  write(fd, ...rest) {
    const args = writeArguments(...rest);
    return () => find(fd, "write").write(...args);
  },
  writev(fd, views, position) {
    const bytes = library("buffer").Buffer.concat(toViews(views));
    return () => find(fd, "write").write(bytes, loosePosition(position));
  },
  readv(fd, views, rawPosition) {
    const list = toViews(views), position = loosePosition(rawPosition);
    return () => list.reduce((count, bytes) => count + find(fd, "read").read(bytes, position === null ? null : position + count), 0);
  },
};

const descriptors = {
  openSync: (path, flags, mode) => send(opening(path, flags, mode)).fd,
  open(...args) {
    const callback = toCallback(args.pop());
    start(opening(...args), (file) => callback(null, file.fd), callback);
  },
  readSync(fd, view, ...rest) {
    toBytes(view);
    const [, bytes, position] = readArguments(view, ...rest);
    return find(fd, "read").read(bytes, position);
  },
  read(fd, ...args) {
    const callback = toCallback(args.pop());
    const [view, bytes, position] = readArguments(...args);
    const failed = (error) => callback(error, 0, view);
    toInteger(fd, "fd", 0, 2 ** 31 - 1);
    try {
      find(fd, "read").startReading(bytes, position, (count) => callback(null, count, view), failed);
    } catch (error) {
      native.immediately(() => failed(error));
    }
  },
};

function rethrow(error) {
  if (error) throw error;
}

for (const [name, prepare] of Object.entries(immediate)) {
  const moves = name.startsWith("write") || name === "readv";
  descriptors[`${name}Sync`] = (...args) => prepare(...args)();
  descriptors[name] = (fd, ...args) => {
    const callback = toCallback(args.pop() ?? (name === "close" ? rethrow : undefined));
    toInteger(fd, "fd", 0, 2 ** 31 - 1);
    const done = (value) => (moves ? callback(null, value, args[0]) : value === undefined ? callback(null) : callback(null, value));
    later(prepare(fd, ...args), done, callback);
  };
}

exports.descriptors = descriptors;
