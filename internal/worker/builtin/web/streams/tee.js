// ReadableStream's tee: two branches, which read at the pace of the quicker.

const streams = library("streams");
const { nothing, settled, upon, later, Deferred, bare } = streams.common;
const { Stream, Reader, ValueController } = streams.readable;

// A Tee of values gives both branches the same chunk.
class Tee {
  static { bare(this); }
  constructor(stream) {
    this.stream = stream;
    this.reading = false;
    this.again = undefined; // a branch that asked during a read
    this.cancelled = new Deferred();
    this.lock(false);
    this.branches = [0, 1].map(() => {
      const branch = { cancelled: false, reason: undefined, controller: undefined };
      branch.controller = this.control({ start: nothing, pull: () => this.pull(branch), cancel: (reason) => this.cancel(branch, reason) });
      return branch;
    });
  }
  control(source) { return new ValueController(new Stream(), source, 1); }
  lock(byob) {
    const reader = (this.reader = new Reader(this.stream, byob));
    upon(reader.closed.promise, undefined, (reason) => {
      if (reader !== this.reader) return;
      for (const { controller } of this.branches) controller.error(reason);
      this.ended();
    });
  }
  get live() { return this.branches.filter((branch) => !branch.cancelled); }
  ended() { if (this.live.length > 0) this.cancelled.resolve(); }
  cancel(branch, reason) {
    branch.cancelled = true;
    branch.reason = reason;
    if (this.live.length === 0) this.cancelled.resolve(this.stream.cancel(this.branches.map((each) => each.reason)));
    return this.cancelled.promise;
  }
  pull(branch) {
    if (this.reading) {
      if (this.again !== this.branches[0]) this.again = branch;
    } else {
      this.reading = true;
      this.read(branch);
    }
    return settled;
  }
  // request gives a read that hands its chunk to share, and its end to close.
  request(share, close = nothing) {
    return {
      // An error of the stream takes a microtask to arrive, and must not be overtaken.
      chunk: (chunk) => later(() => {
        this.again = undefined;
        share(chunk);
        this.reading = false;
        if (this.again) this.pull(this.again);
      }),
      close: (view) => {
        this.reading = false;
        for (const { controller } of this.live) controller.close();
        close(view);
        this.ended();
      },
      error: () => { this.reading = false; },
    };
  }
  read() {
    this.reader.read(this.request((chunk) => {
      for (const { controller } of this.branches) controller.enqueue(chunk);
    }));
  }
}

const copy = (view) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength).slice();

// A ByteTee gives each branch bytes of its own, and reads into the buffer of the branch that asks, if it has one.
class ByteTee extends Tee {
  control(source) { return new streams.bytes.ByteController(new Stream(), source, 0); }
  read(asking) {
    const view = asking.controller.byobRequest?.view;
    if (this.reader.byob !== !!view) {
      this.reader.release();
      this.lock(!!view);
    }
    const other = this.branches.find((branch) => branch !== asking);
    const request = this.request((chunk) => {
      if (view) {
        const twin = other.cancelled ? undefined : copy(chunk);
        if (asking.controller.targets.length > 0) asking.controller.respondWith(chunk);
        other.controller.enqueue(twin);
      } else {
        const chunks = [chunk, this.live.length === 2 ? copy(chunk) : chunk];
        this.branches.forEach(({ controller }, i) => controller.enqueue(chunks[i]));
      }
    }, (empty) => {
      if (view && !empty) return;
      for (const { controller } of view ? [asking, other] : this.branches) {
        if (controller.targets.length === 0) continue;
        if (view && controller === asking.controller) controller.respondWith(empty);
        else controller.respond(0);
      }
    });
    if (view) this.stream.controller.readInto(view, 1, request);
    else this.reader.read(request);
  }
}

exports.tee = (stream) => {
  const { branches } = stream.controller instanceof ValueController ? new Tee(stream) : new ByteTee(stream);
  return branches.map(({ controller }) => controller.stream.shell);
};
