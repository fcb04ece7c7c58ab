// Bodies as ReadableStreams, and ReadableStreams as bodies.

const { Source } = library("fetch");
const { ReadableStream, isReadableStream, isDisturbed } = library("streams");

const owners = new WeakMap(); // the Body that a stream was made for

function streamOfData(data) {
  return new ReadableStream({
    type: "bytes",
    pull(controller) {
      const bytes = new Uint8Array(native.copy(data));
      if (bytes.length > 0) controller.enqueue(bytes);
      controller.close();
      controller.byobRequest?.respond(0);
    },
  });
}

exports.streamOf = (body) => {
  const { data } = body, stream = data instanceof Source ? data.open() : streamOfData(data);
  if (body.used) stream.getReader();
  owners.set(stream, body);
  return stream;
};

// An iterable may give strings and any kind of bytes.
function streamOfIterable(iterable) {
  let iterator;
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await (iterator ??= iterable[Symbol.asyncIterator]()).next();
      if (done) return controller.close();
      const data = native.copy(value);
      if (data === undefined) throw native.invalidType("chunk", "of type string or an instance of Buffer, TypedArray, or DataView", value);
      controller.enqueue(new Uint8Array(data));
    },
    async cancel() { await iterator?.return?.(); },
  }, { highWaterMark: 0 });
}

// A Piped is the data of a body that was given as a stream or an async iterable.
exports.Piped = class Piped extends Source {
  constructor(source) {
    super();
    this.stream = isReadableStream(source) ? source : streamOfIterable(source);
    if (this.stream.locked || isDisturbed(this.stream)) throw new TypeError("Response body object should not be disturbed or locked");
    this.owner = owners.get(this.stream);
  }

  open() { return this.stream; }

  async whole() {
    if (this.owner && !this.owner.unusable) return this.owner.read((data) => data);
    const reader = this.stream.getReader(), chunks = [];
    for (let step; !(step = await reader.read()).done;) {
      if (!(step.value instanceof Uint8Array)) throw new TypeError("Received non-Uint8Array chunk");
      chunks.push(native.copy(step.value));
    }
    return native.join(chunks);
  }

  clone() {
    const [mine, theirs] = this.stream.tee();
    this.stream = mine;
    this.owner = undefined;
    return new Piped(theirs);
  }
};
