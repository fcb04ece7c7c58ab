// Byte streams: the controller, and reading into a buffer that the reader brings (BYOB).
//
// A target is a buffer that waits to be filled: {buffer, capacity, offset, length, filled, minimum, View, reader}.
// Its reader is "byob", "default" if autoAllocateChunkSize made it, or "none" once that reader is released.

const streams = library("streams");
const { kind, publish } = streams.shells;
const { Promise, promising, bare, invalidState, illegalConstructor, badRange, dictionary, count } = streams.common;
const { Reader, Controller, PromisedRead, streamArgument, detached } = streams.readable;
const { transfer } = native;

const BYOBReader = kind("ReadableStreamBYOBReader"), BYOBRequest = kind("ReadableStreamBYOBRequest");
const BytesController = kind("ReadableByteStreamController");

const tagOf = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Uint8Array.prototype), Symbol.toStringTag).get;
const unitOf = (View) => View.BYTES_PER_ELEMENT ?? 1;
// A detached buffer has no bytes, and a DataView of one throws when asked for its own.
const isEmpty = (view) => view.buffer.byteLength === 0 || view.byteLength === 0;

function checkView(name, view) {
  if (!ArrayBuffer.isView(view)) throw native.invalidType(name, "an instance of Buffer, TypedArray, or DataView", view);
}

// moved takes a view's memory away from its owner.
function moved({ buffer, byteOffset, byteLength }) {
  return new Uint8Array(transfer(buffer), byteOffset, byteLength);
}

const filledView = ({ View, buffer, offset, filled }) => new View(transfer(buffer), offset, filled / unitOf(View));

class ByteQueue {
  static { bare(this); }
  constructor() { this.clear(); }
  clear() {
    this.chunks = [];
    this.total = 0;
  }
  add(bytes) {
    this.chunks.push(bytes);
    this.total += bytes.length;
  }
  // take gives the first chunk, or as much of it as fits.
  take(most = Infinity) {
    let bytes = this.chunks[0];
    if (bytes.length <= most) {
      this.chunks.shift();
    } else {
      this.chunks[0] = bytes.subarray(most);
      bytes = bytes.subarray(0, most);
    }
    this.total -= bytes.length;
    return bytes;
  }
  // fill moves bytes to target, and reports whether that has enough. If so, it has only whole elements.
  fill(target) {
    const most = Math.min(target.length, target.filled + this.total), whole = most - (most % unitOf(target.View));
    const enough = whole >= target.minimum, end = enough ? whole : most;
    const room = new Uint8Array(target.buffer, target.offset, target.length);
    while (target.filled < end) {
      const bytes = this.take(end - target.filled);
      room.set(bytes, target.filled);
      target.filled += bytes.length;
    }
    return enough;
  }
}

class ByteController extends Controller {
  constructor(stream, source, mark, chunkSize) {
    super(stream, source, mark);
    this.chunkSize = chunkSize;
    this.queue = new ByteQueue();
    this.targets = [];
    this.request = null;
    this.shell = new BytesController(Object.create(ReadableByteStreamController.prototype), this);
    this.start();
  }
  get byobRequest() {
    if (!this.request && this.targets.length > 0) {
      const { buffer, offset, length, filled } = this.targets[0];
      this.request = { controller: this, shell: undefined, view: new Uint8Array(buffer, offset + filled, length - filled) };
      this.request.shell = new BYOBRequest(Object.create(ReadableStreamBYOBRequest.prototype), this.request);
    }
    return this.request;
  }
  endRequest() {
    if (!this.request) return;
    this.request.controller = undefined;
    this.request = this.request.view = null;
  }
  discard() {
    this.endRequest();
    this.targets = [];
    super.discard();
  }
  release() {
    if (this.targets.length === 0) return;
    this.targets.length = 1;
    this.targets[0].reader = "none";
  }
  read(request) {
    if (this.queue.total > 0) {
      const bytes = this.queue.take();
      this.taken();
      return request.chunk(bytes);
    }
    const length = this.chunkSize;
    if (length !== undefined) {
      try {
        const buffer = new ArrayBuffer(length);
        this.targets.push({ buffer, capacity: length, offset: 0, length, filled: 0, minimum: 1, View: Uint8Array, reader: "default" });
      } catch (reason) {
        return request.error(reason);
      }
    }
    this.stream.reader.requests.push(request);
    this.pullIfNeeded();
  }
  readInto(view, min, request) {
    const { stream } = this;
    stream.disturbed = true;
    if (stream.state === "errored") return request.error(stream.reason);
    const View = native.intrinsic(tagOf.call(view) ?? "DataView"), { buffer, byteOffset: offset, length } = moved(view);
    const target = { buffer, capacity: buffer.byteLength, offset, length, filled: 0, minimum: min * unitOf(View), View, reader: "byob" };
    const first = this.targets.length === 0;
    if (first && stream.state === "closed") return request.close(filledView(target));
    if (first && this.queue.total > 0) {
      if (this.queue.fill(target)) {
        const filled = filledView(target);
        this.taken();
        return request.chunk(filled);
      }
      if (this.closing) return request.error(this.failPartial());
    }
    this.targets.push(target);
    stream.reader.requests.push(request);
    if (first) this.pullIfNeeded();
  }
  failPartial() {
    const reason = invalidState("Partial read");
    this.error(reason);
    return reason;
  }
  close() {
    if (!this.open) return;
    if (this.queue.total > 0) {
      this.closing = true;
      return;
    }
    const target = this.targets.at(0);
    if (target && target.filled % unitOf(target.View) !== 0) throw this.failPartial();
    this.finish();
  }
  enqueue(view) {
    if (!this.open) return;
    const { stream, targets } = this, bytes = moved(view);
    if (targets.length > 0) {
      targets[0].buffer = transfer(targets[0].buffer);
      this.endRequest();
      if (targets[0].reader === "none") this.requeue(targets.shift(), 0);
    }
    if (stream.reader?.byob) {
      this.queue.add(bytes);
      this.deliver(this.fillTargets([]));
    } else {
      while (stream.waiting && this.queue.total > 0) this.read(stream.reader.requests.shift());
      if (stream.waiting) {
        this.targets.shift();
        stream.reader.requests.shift().chunk(bytes);
      } else {
        this.queue.add(bytes);
      }
    }
    this.pullIfNeeded();
  }
  // requeue copies to the queue what target holds beyond its first `kept` bytes.
  requeue(target, kept) {
    if (target.filled > kept) this.queue.add(new Uint8Array(target.buffer, target.offset + kept, target.filled - kept).slice());
    target.filled = kept;
  }
  fillTargets(full) {
    while (this.targets.length > 0 && this.queue.total > 0) {
      if (this.queue.fill(this.targets[0])) full.push(this.targets.shift());
    }
    return full;
  }
  // deliver comes after all other changes of state, since resolving a promise can run a script's getter of `then`.
  deliver(targets) {
    const { stream } = this;
    for (const target of targets) {
      if (!stream.waiting) return;
      const request = stream.reader.requests.shift();
      if (stream.state === "closed") request.close(filledView(target));
      else request.chunk(filledView(target));
    }
  }
  // respond says that the source has written to the first target, whose memory is now in buffer.
  respond(written, buffer = this.targets[0].buffer) {
    const { stream, targets } = this, target = targets[0];
    if ((stream.state === "closed") !== (written === 0)) throw native.invalidValue("bytesWritten", "is invalid", written);
    if (target.filled + written > target.length) throw badRange("bytesWritten", written);
    target.buffer = transfer(buffer);
    target.filled += written;
    this.endRequest();
    if (stream.state === "closed") {
      if (target.reader === "none") targets.shift();
      if (stream.reader?.byob) this.deliver(targets.splice(0, stream.reader.requests.length));
    } else if (target.reader === "none") {
      this.requeue(targets.shift(), 0);
      this.deliver(this.fillTargets([]));
    } else if (target.filled >= target.minimum) {
      this.requeue(targets.shift(), target.filled - (target.filled % unitOf(target.View)));
      this.deliver(this.fillTargets([target]));
    }
    this.pullIfNeeded();
  }
  respondWith(view) {
    const { offset, filled, capacity } = this.targets[0], { buffer, byteOffset, byteLength } = view;
    if ((this.stream.state === "closed") !== (byteLength === 0)) {
      throw invalidState(byteLength === 0 ? "View is zero-length" : "View is not zero-length");
    }
    if (byteOffset !== offset + filled || buffer.byteLength !== capacity) throw badRange("view", view);
    this.respond(byteLength, buffer);
  }
}

class ReadableStreamBYOBReader {
  constructor(stream) {
    const record = streamArgument("stream", stream);
    if (!record.reader && !(record.controller instanceof ByteController)) throw native.invalidValue("stream", "must be a byte stream", stream);
    new BYOBReader(this, new Reader(record, true));
  }
  read(view, options = undefined) {
    return new Promise((resolve, reject) => {
      const reader = BYOBReader.of(this);
      checkView("view", view);
      const { min: given = 1 } = dictionary("options", options), min = count("options.min", given);
      if (isEmpty(view)) throw invalidState("View or Viewed ArrayBuffer is zero-length or detached");
      if (min === 0) throw native.invalidValue("options.min", "must be greater than 0", min);
      if (min > (view.length ?? view.byteLength)) throw native.outOfRange("options.min", "<= view.length", min);
      if (!reader.stream) throw detached();
      reader.stream.controller.readInto(view, min, new PromisedRead(resolve, reject));
    });
  }
  releaseLock() { BYOBReader.of(this).release(); }
  get closed() { return promising(() => BYOBReader.of(this).closed.promise); }
  cancel(reason = undefined) { return promising(() => BYOBReader.of(this).cancel(reason)); }
}

function checkOpen(controller) {
  if (controller.closing) throw invalidState("Controller is already closed");
  if (!controller.open) throw invalidState("ReadableStream is already closed");
  return controller;
}

class ReadableByteStreamController {
  constructor() { throw illegalConstructor(); }
  get byobRequest() { return BytesController.of(this).byobRequest?.shell ?? null; }
  get desiredSize() { return BytesController.of(this).desiredSize; }
  close() { checkOpen(BytesController.of(this)).close(); }
  enqueue(chunk) {
    const controller = BytesController.of(this);
    checkView("buffer", chunk);
    if (isEmpty(chunk)) throw invalidState("chunk ArrayBuffer is zero-length or detached");
    checkOpen(controller).enqueue(chunk);
  }
  error(reason = undefined) { BytesController.of(this).error(reason); }
}

function controllerOf(request, view) {
  if (!request.controller) throw invalidState("This BYOB request has been invalidated");
  if (view.buffer.detached) throw invalidState("Viewed ArrayBuffer is detached");
  return request.controller;
}

class ReadableStreamBYOBRequest {
  constructor() { throw illegalConstructor(); }
  get view() { return BYOBRequest.of(this).view; }
  respond(bytesWritten) {
    const request = BYOBRequest.of(this), written = count("bytesWritten", bytesWritten);
    controllerOf(request, request.view).respond(written);
  }
  respondWithNewView(view) {
    const request = BYOBRequest.of(this);
    checkView("view", view);
    controllerOf(request, view).respondWith(view);
  }
}

publish(exports, ReadableStreamBYOBReader, (shell) => {
  const { stream, requests, closed } = BYOBReader.of(shell);
  return { stream: stream?.shell, readIntoRequests: requests.length, close: closed.promise };
});
publish(exports, ReadableByteStreamController, () => ({}));
publish(exports, ReadableStreamBYOBRequest, (shell) => {
  const { view, controller } = BYOBRequest.of(shell);
  return { view, controller: controller?.shell };
});

exports.bytes = { ByteController };
