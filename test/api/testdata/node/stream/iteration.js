const { EventEmitter, on } = require("events");
const { createInterface } = require("readline");
const { Readable, promises } = require("stream");

async function main() {
  // These iterators put done before value, which shows when a result is printed.
  const emitter = new EventEmitter();
  const iterators = [on(emitter, "a"), ReadableStream.from([1, 2]).values(), createInterface({ input: Readable.from(["a\nb\n"]) })[Symbol.asyncIterator]()];
  emitter.emit("a", 1);
  for (const iterator of iterators) console.log(await iterator.next(), await iterator.return());

  // A signal that is already aborted wins over stages that need no tick.
  const signal = AbortSignal.abort();
  console.log(await promises.pipeline(["a"], new WritableStream(), { signal }).catch((error) => error.name));
}
main();
