// ReadableStream, with its default reader and controller.
//
// A read is a request: an object whose chunk(value), close(view) or error(reason) is called once.

const streams = library("streams");
const { isObject, kind, publish, Readable, Writable } = streams.shells;
const {
  Promise, nothing, resolved, rejected, upon, Deferred, promising, bare, Queue,
  invalidState, illegalConstructor, badRange, dictionary, count, algorithm, starter, readStrategy, checkStrategy,
} = streams.common;

const DefaultReader = kind("ReadableStreamDefaultReader"), DefaultController = kind("ReadableStreamDefaultController");

class Stream {
  static { bare(this); }
  constructor(shell = Object.create(ReadableStream.prototype)) {
    this.shell = new Readable(shell, this);
    this.state = "readable";
    this.disturbed = false;
    this.reader = this.controller = this.reason = undefined;
    this.ended = undefined; // a Deferred that node:stream sets, to learn of the end without taking the lock
  }
  // waiting reports whether a read is pending.
  get waiting() { return this.reader !== undefined && this.reader.requests.length > 0; }
  cancel(reason) {
    this.disturbed = true;
    if (this.state === "closed") return resolved();
    if (this.state === "errored") return rejected(this.reason);
    this.close();
    if (this.reader?.byob) for (const request of this.reader.takeRequests()) request.close();
    return upon(this.controller.cancel(reason), nothing);
  }
  close() {
    this.state = "closed";
    this.ended?.resolve();
    const { reader } = this;
    reader?.closed.resolve();
    if (reader && !reader.byob) for (const request of reader.takeRequests()) request.close();
  }
  error(reason) {
    this.state = "errored";
    this.reason = reason;
    this.ended?.fail(reason);
    this.reader?.fail(reason, reason);
  }
}

class Reader {
  static { bare(this); }
  constructor(stream, byob) {
    if (stream.reader) throw invalidState("ReadableStream is locked");
    stream.reader = this;
    this.stream = stream;
    this.byob = byob;
    this.requests = [];
    this.closed = new Deferred();
    if (stream.state === "closed") this.closed.resolve();
    else if (stream.state === "errored") this.closed.fail(stream.reason);
  }
  takeRequests() {
    const { requests } = this;
    this.requests = [];
    return requests;
  }
  read(request) {
    const { stream } = this;
    stream.disturbed = true;
    if (stream.state === "readable") stream.controller.read(request);
    else if (stream.state === "closed") request.close();
    else request.error(stream.reason);
  }
  cancel(reason) {
    return this.stream ? this.stream.cancel(reason) : rejected(detached());
  }
  fail(ofClosed, ofReads) {
    this.closed = this.closed.fail(ofClosed);
    for (const request of this.takeRequests()) request.error(ofReads);
  }
  release() {
    const { stream } = this;
    if (!stream) return;
    stream.controller.release();
    stream.reader = this.stream = undefined;
    this.fail(invalidState("Reader released"), this.requests.length > 0 && invalidState("Releasing reader"));
  }
}

const detached = () => invalidState("The reader is not attached to a stream");

// A PromisedRead is the request behind a script's read().
class PromisedRead {
  static { bare(this); }
  constructor(resolve, reject) {
    this.resolve = resolve;
    this.error = reject;
  }
  chunk(value) { this.resolve({ done: false, value }); }
  close(value) { this.resolve({ done: true, value }); }
}

// A Controller is what the default and the byte controller have in common: when to pull from the source.
// The source has start(controller), and pull(controller) and cancel(reason), which give promises.
class Controller {
  static { bare(this); }
  constructor(stream, source, mark) {
    stream.controller = this;
    this.stream = stream;
    this.source = source;
    this.mark = mark;
    this.started = this.closing = this.pulling = this.pullAgain = false;
    this.failed = (reason) => this.error(reason);
    this.pulled = () => {
      this.pulling = false;
      if (!this.pullAgain) return;
      this.pullAgain = false;
      this.pullIfNeeded();
    };
  }
  start() {
    upon(resolved(this.source.start(this.shell)), () => {
      this.started = true;
      this.pullIfNeeded();
    }, this.failed);
  }
  get open() { return !this.closing && this.stream.state === "readable"; }
  get hungry() { return this.started && this.open && (this.mark > this.queue.total || this.stream.waiting); }
  get desiredSize() {
    const { state } = this.stream;
    return state === "readable" ? this.mark - this.queue.total : state === "closed" ? 0 : null;
  }
  pullIfNeeded() {
    if (!this.hungry) return;
    if (this.pulling) {
      this.pullAgain = true;
    } else {
      this.pulling = true;
      upon(this.source.pull(this.shell), this.pulled, this.failed);
    }
  }
  finish() {
    this.source = undefined;
    this.stream.close();
  }
  // taken follows a read from the queue.
  taken() {
    if (this.closing && this.queue.chunks.length === 0) this.finish();
    else this.pullIfNeeded();
  }
  discard() {
    this.queue.clear();
    this.source = undefined;
  }
  cancel(reason) {
    const { source } = this;
    this.discard();
    return source.cancel(reason);
  }
  error(reason) {
    if (this.stream.state !== "readable") return;
    this.discard();
    this.stream.error(reason);
  }
  release() {}
}

class ValueController extends Controller {
  constructor(stream, source, mark, size) {
    super(stream, source, mark);
    this.size = size;
    this.queue = new Queue();
    this.shell = new DefaultController(Object.create(ReadableStreamDefaultController.prototype), this);
    this.start();
  }
  read(request) {
    if (this.queue.chunks.length > 0) {
      const chunk = this.queue.take();
      this.taken();
      request.chunk(chunk);
    } else {
      this.stream.reader.requests.push(request);
      this.pullIfNeeded();
    }
  }
  enqueue(chunk) {
    if (!this.open) return;
    const { stream, size } = this;
    if (stream.waiting) {
      stream.reader.requests.shift().chunk(chunk);
    } else {
      try {
        this.queue.add(chunk, size ? +size(chunk) : 1);
      } catch (reason) {
        this.error(reason);
        throw reason;
      }
    }
    this.pullIfNeeded();
  }
  close() {
    if (!this.open) return;
    this.closing = true;
    if (this.queue.chunks.length === 0) this.finish();
  }
}

function streamArgument(name, value) {
  const stream = Readable.find(value);
  if (!stream) throw native.invalidType(name, "an instance of ReadableStream", value);
  return stream;
}

// startPipe checks what pipeTo and pipeThrough have in common.
function startPipe(source, writable, given) {
  const destination = Writable.find(writable);
  if (!destination) throw native.invalidType("transform.writable", "an instance of WritableStream", writable);
  const { preventAbort, preventCancel, preventClose, signal } = dictionary("options", given);
  if (signal !== undefined && !library("eventtarget").isAbortSignal(signal)) {
    throw native.invalidType("options.signal", "an instance of AbortSignal", signal);
  }
  if (source.reader) throw invalidState("The ReadableStream is locked");
  if (destination.writer) throw invalidState("The WritableStream is locked");
  return streams.pipe(source, destination, { preventAbort, preventCancel, preventClose, signal });
}

function chunkSizeOf({ autoAllocateChunkSize: given }) {
  const name = "source.autoAllocateChunkSize", size = given === undefined ? undefined : count(name, given);
  if (size === 0) throw native.invalidValue(name, "is invalid", given);
  return size;
}

class ReadableStream {
  constructor(given = { __proto__: null }, queuing = undefined) {
    if (!isObject(given)) throw native.invalidType("source", "of type object", given);
    const strategy = readStrategy(queuing), { type } = given, bytes = type !== undefined;
    if (bytes && `${type}` !== "bytes") throw native.invalidValue("source.type", "is invalid", type);
    if (bytes && strategy.size !== undefined) throw badRange("strategy.size", strategy.size);
    const mark = checkStrategy(strategy, bytes ? 0 : 1);
    const source = {
      cancel: algorithm(given, "source.cancel", given.cancel),
      pull: algorithm(given, "source.pull", given.pull),
      start: starter(given, "source.start", given.start),
    };
    if (bytes) new streams.bytes.ByteController(new Stream(this), source, mark, chunkSizeOf(given));
    else new ValueController(new Stream(this), source, mark, strategy.size);
  }
  static from(iterable) { return streams.fromIterable(iterable); }
  get locked() { return Readable.of(this).reader !== undefined; }
  cancel(reason = undefined) {
    return promising(() => {
      const stream = Readable.of(this);
      if (stream.reader) throw invalidState("ReadableStream is locked");
      return stream.cancel(reason);
    });
  }
  getReader(options = undefined) {
    Readable.of(this);
    const { mode } = dictionary("options", options);
    if (mode === undefined) return new ReadableStreamDefaultReader(this);
    if (`${mode}` !== "byob") throw native.invalidValue("options.mode", "is invalid", mode);
    return new streams.ReadableStreamBYOBReader(this);
  }
  pipeThrough(transform, options = undefined) {
    const source = Readable.of(this), readable = transform?.readable;
    streamArgument("transform.readable", readable);
    upon(startPipe(source, transform.writable, options), undefined, nothing);
    return readable;
  }
  pipeTo(destination, options = undefined) { return promising(() => startPipe(Readable.of(this), destination, options)); }
  tee() { return streams.tee(Readable.of(this)); }
  values(options = undefined) { return streams.iterate(Readable.of(this), !!dictionary("options", options).preventCancel); }
}
Object.defineProperty(ReadableStream, "from", { enumerable: true });
Object.defineProperty(ReadableStream.prototype, Symbol.asyncIterator, { value: ReadableStream.prototype.values, writable: true, configurable: true });

class ReadableStreamDefaultReader {
  constructor(stream) { new DefaultReader(this, new Reader(streamArgument("stream", stream), false)); }
  read() {
    return new Promise((resolve, reject) => {
      const reader = DefaultReader.of(this);
      if (!reader.stream) throw detached();
      reader.read(new PromisedRead(resolve, reject));
    });
  }
  releaseLock() { DefaultReader.of(this).release(); }
  get closed() { return promising(() => DefaultReader.of(this).closed.promise); }
  cancel(reason = undefined) { return promising(() => DefaultReader.of(this).cancel(reason)); }
}

function openController(shell) {
  const controller = DefaultController.of(shell);
  if (!controller.open) throw invalidState("Controller is already closed");
  return controller;
}

class ReadableStreamDefaultController {
  constructor() { throw illegalConstructor(); }
  get desiredSize() { return DefaultController.of(this).desiredSize; }
  close() { openController(this).close(); }
  enqueue(chunk = undefined) { openController(this).enqueue(chunk); }
  error(reason = undefined) { DefaultController.of(this).error(reason); }
}

publish(exports, ReadableStream, (shell) => {
  const { reader, state, controller } = Readable.of(shell);
  return { locked: !!reader, state, supportsBYOB: !(controller instanceof ValueController) };
});
publish(exports, ReadableStreamDefaultReader, (shell) => {
  const { stream, requests, closed } = DefaultReader.of(shell);
  return { stream: stream?.shell, readRequests: requests.length, close: closed.promise };
});
publish(exports, ReadableStreamDefaultController, () => ({}));

exports.readable = { Stream, Reader, Controller, ValueController, PromisedRead, streamArgument, detached };
