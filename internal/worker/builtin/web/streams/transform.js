// TransformStream and its controller.

const streams = library("streams");
const { isObject, kind, publish } = streams.shells;
const {
  settled, rejected, upon, Deferred, bare, invalidState, illegalConstructor, badRange, algorithm, starter, readStrategy, checkStrategy,
} = streams.common;
const { Stream: ReadableSide, ValueController } = streams.readable;
const { Stream: WritableSide } = streams.writable;

const Transforming = kind("TransformStream"), DefaultController = kind("TransformStreamDefaultController");

// A Transform is the sink of its writable side, and the source of its readable side.
class Transform {
  static { bare(this); }
  constructor(shell, transformer, writing, reading) {
    const readMark = checkStrategy(reading, 0), writeMark = checkStrategy(writing, 1);
    this.shell = new Transforming(shell, this);
    this.controller = new DefaultController(Object.create(TransformStreamDefaultController.prototype), this);
    this.transformer = transformer;
    this.started = new Deferred();
    this.backpressure = true;
    this.changed = new Deferred(); // resolved when backpressure next changes
    this.finished = undefined;
    this.failed = (reason) => {
      this.error(reason);
      throw reason;
    };
    this.writable = new WritableSide(this, writeMark, writing.size);
    this.readable = new ReadableSide();
    this.output = new ValueController(this.readable, this, readMark, reading.size);
    this.started.resolve(transformer.start(this.controller));
  }
  start() { return this.started.promise; }
  setBackpressure(backpressure) {
    this.changed.resolve();
    this.changed = new Deferred();
    this.backpressure = backpressure;
  }
  pull() {
    this.setBackpressure(false);
    return this.changed.promise;
  }
  write(chunk) {
    if (!this.backpressure) return this.transform(chunk);
    return upon(this.changed.promise, () => {
      if (this.writable.state === "erroring") throw this.writable.reason;
      return this.transform(chunk);
    });
  }
  transform(chunk) {
    // The readable side is being cancelled, and that decides how the write fails.
    if (this.finished) return upon(this.finished.promise, () => rejected(this.writable.reason));
    return upon(this.transformer.transform(chunk, this.controller), undefined, this.failed);
  }
  enqueue(chunk) {
    const { output } = this;
    if (!output.open) throw invalidState("Unable to enqueue");
    try {
      output.enqueue(chunk);
    } catch (reason) {
      this.errorWritable(reason);
      throw this.readable.reason;
    }
    if (!this.backpressure && !output.hungry) this.setBackpressure(true);
  }
  errorWritable(reason) {
    this.transformer = { transform: this.transformer.transform, flush: () => settled, cancel: () => settled };
    this.writable.error(reason);
    if (this.backpressure) this.setBackpressure(false);
  }
  error(reason) {
    this.output.error(reason);
    this.errorWritable(reason);
  }
  // finish calls the transformer's flush or cancel, whichever comes first, and then ends the other side.
  finish(method, argument, other, succeeded, failed) {
    if (this.finished) return this.finished.promise;
    const finished = (this.finished = new Deferred());
    upon(this.transformer[method](argument), () => {
      if (other.state === "errored") return finished.reject(other.reason);
      succeeded();
      finished.resolve();
    }, (reason) => {
      failed(reason);
      finished.reject(reason);
    });
    return finished.promise;
  }
  close() { return this.finish("flush", this.controller, this.readable, () => this.output.close(), this.output.failed); }
  abort(reason) { return this.finish("cancel", reason, this.readable, () => this.output.error(reason), this.output.failed); }
  cancel(reason) {
    return this.finish("cancel", reason, this.writable, () => this.errorWritable(reason), (failure) => this.errorWritable(failure));
  }
}

function passOn(chunk, controller) { DefaultController.of(controller).enqueue(chunk); }

class TransformStream {
  constructor(given = { __proto__: null }, writableStrategy = undefined, readableStrategy = undefined) {
    if (!isObject(given)) throw native.invalidType("transformer", "of type object", given);
    const writing = readStrategy(writableStrategy), reading = readStrategy(readableStrategy);
    const cancel = algorithm(given, "transformer.cancel", given.cancel), flush = algorithm(given, "transformer.flush", given.flush);
    const { readableType } = given, start = starter(given, "transformer.start", given.start);
    const { transform: method = passOn } = given, transform = algorithm(given, "transformer.transform", method), { writableType } = given;
    if (readableType !== undefined) throw badRange("transformer.readableType", readableType);
    if (writableType !== undefined) throw badRange("transformer.writableType", writableType);
    new Transform(this, { start, transform, flush, cancel }, writing, reading);
  }
  get readable() { return Transforming.of(this).readable.shell; }
  get writable() { return Transforming.of(this).writable.shell; }
}

class TransformStreamDefaultController {
  constructor() { throw illegalConstructor(); }
  get desiredSize() { return DefaultController.of(this).output.desiredSize; }
  enqueue(chunk = undefined) { DefaultController.of(this).enqueue(chunk); }
  error(reason = undefined) { DefaultController.of(this).error(reason); }
  terminate() {
    const transform = DefaultController.of(this);
    transform.output.close();
    transform.errorWritable(invalidState("TransformStream has been terminated"));
  }
}

publish(exports, TransformStream, (shell) => {
  const { readable, writable, backpressure } = Transforming.of(shell);
  return { readable: readable.shell, writable: writable.shell, backpressure };
});
publish(exports, TransformStreamDefaultController, (shell) => ({ stream: DefaultController.of(shell).shell }));
