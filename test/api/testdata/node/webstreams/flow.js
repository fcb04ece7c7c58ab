const { finished } = require("node:stream/promises");
const turn = () => new Promise(setImmediate);
const all = (stream) => Array.fromAsync(stream);
const outcome = (promise) => promise.then((v) => ["fulfilled", v], (e) => ["rejected", e?.message ?? e]);
const counter = (log, strategy) => {
  let n = 0;
  return new ReadableStream({ pull(c) { log.push(`pull ${n}`); c.enqueue(n++); }, cancel(why) { log.push(`cancel ${why}`); } }, strategy);
};

const cases = {
  async backPressure(log) {
    let release;
    const sink = new WritableStream({ write(n) { log.push(`write ${n}`); return new Promise((r) => (release = r)); } }, { highWaterMark: 2 });
    counter(log, { highWaterMark: 3 }).pipeThrough(new TransformStream()).pipeTo(sink);
    await turn();
    log.sort().push("release");
    release();
    await turn();
    return log.splice(log.indexOf("release")).sort();
  },
  async breakCancels(log) {
    const stream = counter(log);
    for await (const n of stream) if (n === 2) break;
    return stream.locked;
  },
  async sinkFails(log) {
    return outcome(counter(log, { highWaterMark: 0 }).pipeTo(new WritableStream({ write(n) { if (n === 1) throw "full"; } })));
  },
  async signal(log) {
    const stop = new AbortController();
    stop.signal.addEventListener("abort", (event) => event.stopImmediatePropagation());
    const sink = new WritableStream({ abort(why) { log.push(`abort ${why}`); } });
    const piped = new ReadableStream({ cancel(why) { log.push(`cancel ${why}`); } }).pipeTo(sink, { signal: stop.signal });
    await turn();
    stop.abort("enough");
    return [await outcome(piped), sink.locked];
  },
  async tee(log) {
    const [a, b] = counter(log, { highWaterMark: 0 }).tee();
    await Promise.all([a.cancel("a"), b.cancel("b")]);
    return Promise.all(ReadableStream.from([1, Promise.resolve(2)]).tee().map(all));
  },
  async teeOfBytes() {
    const [[a], [b]] = await Promise.all(new Blob(["abc"]).stream().tee().map(all));
    return [a, b, a.buffer === b.buffer];
  },
  async byob() {
    let n = 0;
    const pull = (c) => {
      c.byobRequest.view[0] = ++n;
      c.byobRequest.respond(1);
    };
    const given = new Uint16Array(4);
    const { value } = await new ReadableStream({ type: "bytes", pull }).getReader({ mode: "byob" }).read(given, { min: 2 });
    return [value, given.buffer.detached];
  },
  async text() {
    const halves = ReadableStream.from(["a\ud83d", "\ude00é", "\ud83d"]).pipeThrough(new TextEncoderStream());
    const single = new TransformStream({ transform(chunk, c) { for (const byte of chunk) c.enqueue(Uint8Array.of(byte)); } });
    return all(halves.pipeThrough(single).pipeThrough(new TextDecoderStream()));
  },
  async transformer(log) {
    const hooks = { flush(c) { c.enqueue("end"); }, cancel(why) { log.push(`cancel ${why}`); } };
    const cancelled = new TransformStream(hooks);
    await cancelled.readable.cancel("no");
    return [await outcome(cancelled.writable.getWriter().write(1)), await all(ReadableStream.from("ab").pipeThrough(new TransformStream(hooks)))];
  },
  async abortDuringWrite(log) {
    const write = (_, { signal }) => new Promise((resolve) => (signal.onabort = () => resolve(log.push(signal.reason))));
    const writer = new WritableStream({ write }).getWriter(), writes = [writer.write(1), writer.write(2)].map(outcome);
    await turn();
    await writer.abort("stop");
    return Promise.all(writes);
  },
  async finishedTakesNoLock() {
    const stream = ReadableStream.from([1]);
    return Promise.all([finished(stream), all(stream)]);
  },
};

(async () => {
  for (const [name, run] of Object.entries(cases)) {
    const log = [];
    console.log(name, await run(log), log.join());
  }
})();
