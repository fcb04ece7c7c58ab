// WritableStream, with its writer and controller.

const streams = library("streams");
const { isObject, kind, publish, Writable } = streams.shells;
const {
  resolved, rejected, upon, Deferred, promising, bare, Queue,
  invalidState, illegalConstructor, badRange, algorithm, starter, readStrategy, checkStrategy,
} = streams.common;

const DefaultWriter = kind("WritableStreamDefaultWriter"), DefaultController = kind("WritableStreamDefaultController");

// A Stream is also its own controller. Its state is "writable", "erroring", "errored" or "closed".
// The sink has start(controller), and write(chunk, controller), close() and abort(reason), which give promises.
class Stream {
  static { bare(this); }
  constructor(sink, mark, size, shell = Object.create(WritableStream.prototype)) {
    this.shell = new Writable(shell, this);
    this.controller = new DefaultController(Object.create(WritableStreamDefaultController.prototype), this);
    this.sink = sink;
    this.mark = mark;
    this.size = size;
    this.state = "writable";
    this.queue = new Queue();
    this.writes = []; // a Deferred for each chunk that the sink has yet to be given
    this.writing = undefined; // that of the chunk that it has now
    this.closing = undefined; // that of close()
    this.aborting = undefined; // {done, reason, late} of abort()
    this.aborted = undefined; // {reason}, for a signal that is asked for later
    this.ended = undefined; // as in a readable stream
    this.writer = this.reason = this.aborter = undefined;
    this.started = this.busy = false;
    this.backpressure = mark <= 0;
    this.wrote = () => this.afterWrite();
    this.writeFailed = (reason) => {
      this.writing.reject(reason);
      this.sinkFailed(reason);
    };
    upon(resolved(sink.start(this.controller)), () => {
      this.started = true;
      this.advance();
    }, (reason) => {
      this.started = true;
      this.sinkFailed(reason);
    });
  }
  get over() { return this.state === "closed" || this.state === "errored"; }
  get signal() {
    if (!this.aborter) {
      this.aborter = new (library("eventtarget").AbortController)();
      if (this.aborted) this.aborter.abort(this.aborted.reason);
    }
    return this.aborter.signal;
  }
  abort(reason) {
    if (this.over) return resolved();
    this.aborted ??= { reason };
    this.aborter?.abort(reason);
    if (this.over) return resolved(); // a listener has seen to it
    if (this.aborting) return this.aborting.done.promise;
    const done = new Deferred(), late = this.state === "erroring";
    this.aborting = { done, reason, late };
    this.error(reason);
    return done.promise;
  }
  close() {
    if (this.over) return rejected(invalidState("WritableStream is closed"));
    if (this.closing) return rejected(invalidState("Failure to close WritableStream"));
    const { promise } = (this.closing = new Deferred());
    if (this.backpressure && this.state === "writable") this.writer?.ready.resolve();
    this.advance();
    return promise;
  }
  measure(chunk) {
    const { size } = this;
    if (!size) return 1;
    try {
      return +size(chunk);
    } catch (reason) {
      this.error(reason);
      return 1;
    }
  }
  write(chunk, size) {
    if (this.state === "errored") return rejected(this.reason);
    if (this.closing || this.state === "closed") return rejected(invalidState("WritableStream is closed"));
    if (this.state === "erroring") return rejected(this.reason);
    const done = new Deferred();
    this.writes.push(done);
    try {
      this.queue.add(chunk, size);
    } catch (reason) {
      this.error(reason);
      return done.promise;
    }
    this.updateBackpressure();
    this.advance();
    return done.promise;
  }
  updateBackpressure() {
    const backpressure = this.queue.total >= this.mark;
    if (backpressure === this.backpressure || this.closing || this.state !== "writable") return;
    this.backpressure = backpressure;
    if (!this.writer) return;
    if (backpressure) this.writer.ready = new Deferred();
    else this.writer.ready.resolve();
  }
  advance() {
    if (!this.started || this.busy) return;
    if (this.state === "erroring") return this.finishErroring();
    if (this.writes.length > 0) {
      this.busy = true;
      this.writing = this.writes.shift();
      upon(this.sink.write(this.queue.chunks[0], this.controller), this.wrote, this.writeFailed);
    } else if (this.closing) {
      this.busy = true;
      upon(this.takeSink().close(), () => this.afterClose(), (reason) => {
        this.closing.reject(reason);
        this.aborting?.done.reject(reason);
        this.closing = this.aborting = undefined;
        this.sinkFailed(reason);
      });
    }
  }
  takeSink() {
    const { sink } = this;
    this.sink = this.size = undefined;
    return sink;
  }
  afterWrite() {
    this.writing.resolve();
    this.busy = false;
    this.queue.take();
    this.updateBackpressure();
    this.advance();
  }
  afterClose() {
    this.closing.resolve();
    this.aborting?.done.resolve();
    this.closing = this.aborting = this.reason = undefined;
    this.state = "closed";
    this.writer?.closed.resolve();
    this.ended?.resolve();
  }
  sinkFailed(reason) {
    this.busy = false;
    if (this.state === "writable") this.error(reason);
    else this.finishErroring();
  }
  // error takes effect once the sink has finished what it is doing.
  error(reason) {
    if (this.state !== "writable") return;
    this.state = "erroring";
    this.reason = reason;
    this.size = undefined;
    if (this.writer) this.writer.ready = this.writer.ready.fail(reason);
    this.advance();
  }
  finishErroring() {
    const { aborting, reason } = this, sink = this.takeSink();
    this.state = "errored";
    this.aborting = undefined;
    this.queue.clear();
    for (const write of this.writes.splice(0)) write.reject(reason);
    const announce = () => {
      this.closing?.reject(reason);
      this.closing = undefined;
      if (this.writer) this.writer.closed = this.writer.closed.fail(reason);
      this.ended?.fail(reason);
    };
    if (!aborting || aborting.late) {
      aborting?.done.reject(reason);
      return announce();
    }
    upon(sink.abort(aborting.reason), () => {
      aborting.done.resolve();
      announce();
    }, (failure) => {
      aborting.done.reject(failure);
      announce();
    });
  }
}

class Writer {
  static { bare(this); }
  constructor(stream) {
    if (stream.writer) throw locked();
    stream.writer = this;
    this.stream = stream;
    this.ready = new Deferred();
    this.closed = new Deferred();
    const { state, reason } = stream;
    if (state === "erroring" || state === "errored") this.ready.fail(reason);
    else if (state === "closed" || stream.closing || !stream.backpressure) this.ready.resolve();
    if (state === "closed") this.closed.resolve();
    else if (state === "errored") this.closed.fail(reason);
  }
  get bound() {
    if (!this.stream) throw invalidState("Writer is not bound to a WritableStream");
    return this.stream;
  }
  get desiredSize() {
    const { state, mark, queue } = this.bound;
    return state === "writable" ? mark - queue.total : state === "closed" ? 0 : null;
  }
  write(chunk) {
    const size = this.bound.measure(chunk); // which may release the lock
    return this.bound.write(chunk, size);
  }
  release() {
    if (!this.stream) return;
    const reason = invalidState("Writer has been released");
    this.ready = this.ready.fail(reason);
    this.closed = this.closed.fail(reason);
    this.stream = this.stream.writer = undefined;
  }
}

const locked = () => invalidState("WritableStream is locked");

function unlocked(shell) {
  const stream = Writable.of(shell);
  if (stream.writer) throw locked();
  return stream;
}

class WritableStream {
  constructor(given = { __proto__: null }, queuing = undefined) {
    if (!isObject(given)) throw native.invalidType("sink", "of type object", given);
    const strategy = readStrategy(queuing);
    const abort = algorithm(given, "sink.abort", given.abort), close = algorithm(given, "sink.close", given.close);
    const start = starter(given, "sink.start", given.start), { type } = given, write = algorithm(given, "sink.write", given.write);
    if (type !== undefined) throw badRange("type", type);
    new Stream({ start, write, close, abort }, checkStrategy(strategy, 1), strategy.size, this);
  }
  get locked() { return Writable.of(this).writer !== undefined; }
  abort(reason = undefined) { return promising(() => unlocked(this).abort(reason)); }
  close() { return promising(() => unlocked(this).close()); }
  getWriter() { return new WritableStreamDefaultWriter(Writable.of(this).shell); }
}

class WritableStreamDefaultWriter {
  constructor(stream) {
    const record = Writable.find(stream);
    if (!record) throw native.invalidType("stream", "an instance of WritableStream", stream);
    new DefaultWriter(this, new Writer(record));
  }
  get closed() { return promising(() => DefaultWriter.of(this).closed.promise); }
  get desiredSize() { return DefaultWriter.of(this).desiredSize; }
  get ready() { return promising(() => DefaultWriter.of(this).ready.promise); }
  abort(reason = undefined) { return promising(() => DefaultWriter.of(this).bound.abort(reason)); }
  close() { return promising(() => DefaultWriter.of(this).bound.close()); }
  releaseLock() { DefaultWriter.of(this).release(); }
  write(chunk = undefined) { return promising(() => DefaultWriter.of(this).write(chunk)); }
}

class WritableStreamDefaultController {
  constructor() { throw illegalConstructor(); }
  get signal() { return DefaultController.of(this).signal; }
  error(reason = undefined) { DefaultController.of(this).error(reason); }
}

publish(exports, WritableStream, (shell) => {
  const { writer, state } = Writable.of(shell);
  return { locked: !!writer, state };
});
publish(exports, WritableStreamDefaultWriter, (shell) => {
  const writer = DefaultWriter.of(shell), { stream, closed, ready } = writer;
  return { stream: stream?.shell, close: closed.promise, ready: ready.promise, desiredSize: stream ? writer.desiredSize : null };
});
publish(exports, WritableStreamDefaultController, (shell) => ({ stream: DefaultController.of(shell).shell }));

exports.writable = { Stream, Writer };
