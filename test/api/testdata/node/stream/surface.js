// The rest of node:stream: operators, composition, consumers, the web's streams, old subclasses and bad arguments.
const stream = require("node:stream");
const { Readable, Writable, Duplex, Transform, PassThrough, compose } = stream;
const { pipeline, finished } = require("node:stream/promises");
const consumers = require("node:stream/consumers");
const { inherits, inspect, promisify } = require("node:util");

const turn = () => new Promise(setImmediate);
const numbers = () => Readable.from([1, 2, 3, 4, 5]);
const words = () => Readable.from(["a", "b"]);
const upper = () => new Transform({ transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()) });
const broken = () => new Transform({ transform: (chunk, _, done) => done(new Error("broken")) });
const into = (list) => new Writable({ objectMode: true, write(chunk, _, done) { list.push(chunk); setImmediate(done); } });
const twice = async function* (source) { for await (const chunk of source) yield `${chunk}${chunk}`; };
const web = () => new ReadableStream({ start(c) { c.enqueue("a"); c.enqueue("b"); c.close(); } });
const boom = () => { throw new Error("boom"); };
const collected = async (run) => {
  const list = [];
  await run(list);
  return list;
};

const cases = {
  keys: () => Object.keys(stream).join(),
  chain: () => numbers().map((n) => n * 2).filter(async (n) => n > 2).drop(1).take(2).flatMap((n) => [n, -n]).toArray(),
  async concurrency() {
    let running = 0, most = 0;
    const list = await numbers().map(async (n) => {
      most = Math.max(most, ++running);
      for (let i = n; i < 6; i++) await turn();
      running--;
      return n;
    }, { concurrency: 3 }).toArray();
    return [list, most];
  },
  searches: () => Promise.all([numbers().some((n) => n > 4), numbers().every((n) => n > 1), numbers().find((n) => n > 2), numbers().find(() => false)]),
  forEach: () => collected((list) => numbers().forEach((n) => list.push(n))),
  reduce: () => Promise.all([numbers().reduce((a, b) => a + b), numbers().reduce(async (a, b) => a + b, "")]),
  reduceEmpty: () => Readable.from([]).reduce(boom),
  mapThrows: () => numbers().map(boom).toArray(),
  mapAborted: () => numbers().map((n) => n, { signal: AbortSignal.abort() }).toArray(),
  async takeDestroys() {
    const s = numbers();
    await s.take(1).toArray();
    await turn();
    return s.destroyed;
  },
  async iteratorKeeps() {
    const s = numbers();
    for await (const _ of s.iterator({ destroyOnReturn: false })) break;
    return s.toArray();
  },
  nextInTurn() {
    const it = words()[Symbol.asyncIterator]();
    return Promise.all([it.next(), it.next(), it.next(), it.return(7)]);
  },
  fromNull: () => Readable.from([null]).toArray(),
  fromPromises: () => Readable.from([Promise.resolve(1), 2]).toArray(),
  compose: () => consumers.text(words().compose(compose(twice, upper()))),
  composeAll: () => collected((list) => finished(compose(words(), twice, async (source) => { for await (const c of source) list.push(c); }))),
  composeSink: () => collected((list) => pipeline(words(), compose(twice, into(list)))),
  composeFails: () => pipeline(words(), compose(upper(), broken()), into([])),
  composeWeb: () => consumers.text(words().compose(compose(new TransformStream(), upper()))),
  composeLong: async () => (await Readable.from(Array(200).fill("x")).compose(twice).compose(twice).toArray()).length,
  composeThrows: () => words().compose(async function* (source) { for await (const _ of source) boom(); }).toArray(),
  duplexFrom: () => Promise.all(["ab", [1, 2], Promise.resolve("p"), new Blob(["b"]), web(), { readable: words() }].map((v) => Duplex.from(v).toArray())),
  duplexFromPair() {
    const t = upper();
    return consumers.text(Duplex.from({ writable: t, readable: t.pipe(new PassThrough()) }).end("x"));
  },
  async pair() {
    const [a, b] = stream.duplexPair();
    a.end("ping");
    b.end("pong");
    const read = (s) => collected((list) => new Promise((resolve) => s.on("data", (c) => list.push(`${c}`)).on("end", resolve)));
    return Promise.all([read(a), read(b)]);
  },
  pipelineValue: () => pipeline(words, twice, async (source) => (await Array.fromAsync(source)).join()),
  pipelineArray: () => collected((list) => promisify(stream.pipeline)([words(), into(list)])),
  pipelineThrows: () => pipeline(words(), boom, into([])),
  pipelineLastGenerator: () => pipeline(words(), twice),
  async pipelineOpen() {
    const sink = into([]);
    await pipeline(words(), sink, { end: false });
    return sink.writableEnded;
  },
  pipelineAborted() {
    const controller = new AbortController();
    setImmediate(() => controller.abort());
    return pipeline(new PassThrough(), into([]), { signal: controller.signal });
  },
  pipelineAbortedBefore: () => pipeline(new PassThrough(), into([]), { signal: AbortSignal.abort() }),
  pipelineWeb: () => collected((list) => pipeline(web(), upper(), new TransformStream(), new WritableStream({ write: (c) => list.push(`${c}`) }))),
  pipelineClosed: () => pipeline(words(), into([]).destroy()),
  abortSignal: () => stream.addAbortSignal(AbortSignal.abort(), new PassThrough()).toArray(),
  abortWeb: () => stream.addAbortSignal(AbortSignal.abort(), web()).getReader().read(),
  finishedAborted: () => finished(new PassThrough(), { signal: AbortSignal.abort() }),
  async finishedWeb() {
    const s = web(), status = () => [stream.isReadable(s), stream.isDisturbed(s), stream.isErrored(s)], before = status();
    await Promise.all([finished(s), consumers.text(s)]);
    return [before, status()];
  },
  status: () => [words(), into([]), upper().destroy(), {}].map((s) => ["Readable", "Writable", "Destroyed", "Errored", "Disturbed"].map((k) => stream[`is${k}`](s))),
  consumers: () => Promise.all(["arrayBuffer", "buffer", "bytes", "text", "json"].map((k) => consumers[k](Readable.from(['"', Buffer.from([0xc3]), Buffer.from([0xa9]), '"'])))),
  blob: async () => (await consumers.blob(words())).text(),
  toWeb: () => Array.fromAsync(Readable.toWeb(Readable.from(["a", "b"], { objectMode: false }))),
  toWebFails: () => Array.fromAsync(Readable.toWeb(words().pipe(broken()))),
  async toWebPressure() {
    let reads = 0;
    const source = new Readable({ read() { reads++; this.push(Buffer.alloc(65536)); } }), s = Readable.toWeb(source);
    await turn();
    await s.cancel();
    return [reads < 6, source.destroyed];
  },
  fromWeb: () => Readable.fromWeb(web()).toArray(),
  fromWebFails: () => Readable.fromWeb(new ReadableStream({ pull: boom })).toArray(),
  fromWebCancels: () => collected((list) => finished(Readable.fromWeb(new ReadableStream({ cancel: (e) => list.push(e.message) })).destroy(new Error("stop"))).catch(() => {})),
  writableToWeb: () => collected((list) => web().pipeTo(Writable.toWeb(into(list)))),
  writableFromWeb: () => collected((list) => pipeline(words(), Writable.fromWeb(new WritableStream({ write: (c) => list.push(`${c}`), close: () => list.push("closed") })))),
  writableFromWebFails: () => pipeline(words(), Writable.fromWeb(new WritableStream({ write: boom }))),
  duplexToWeb: () => consumers.text(web().pipeThrough(Duplex.toWeb(upper()))),
  duplexFromWeb: () => consumers.text(words().pipe(Duplex.fromWeb(new TransformStream()))),
  inherits() {
    function Old() {
      Transform.call(this);
      this._readableState.objectMode = true;
    }
    inherits(Old, Transform);
    Old.prototype._transform = (chunk, _, done) => done(null, { size: chunk.length });
    const old = new Old();
    return Promise.all([words().pipe(old).toArray(), [stream, Readable, Writable, Duplex, PassThrough].map((Class) => old instanceof Class)]);
  },
  legacy: () => collected(async (list) => {
    const old = new stream.Stream(), sink = old.pipe(into(list)), wrapped = new Readable({ objectMode: true }).wrap(old);
    old.emit("data", "a");
    old.emit("end");
    await finished(sink);
    list.push(await wrapped.toArray());
  }),
  encoding: () => Readable.from([Buffer.from([0xe2, 0x82]), Buffer.from([0xac, 0xe2])], { objectMode: false }).setEncoding("utf8").toArray(),
  async dispose() {
    const s = words();
    await s[Symbol.asyncDispose]();
    return [s.destroyed, s.errored.name];
  },
  marks: () => [stream.getDefaultHighWaterMark(), stream.getDefaultHighWaterMark(true), new Duplex({ readableHighWaterMark: 3 }).readableHighWaterMark],
};

[
  () => new Writable().write(1), () => new Writable().write(null), () => new Writable().write("a"), () => new Writable().write("a", "nope"),
  () => new Readable().toArray(), () => new Readable({ highWaterMark: -1 }), () => new Readable().read(2 ** 31), () => Readable.from(1), () => Duplex.from(1),
  () => Duplex.from(() => 1), () => stream.pipeline(words(), boom), () => stream.pipeline(words(), upper()), () => pipeline(() => 1, upper()),
  () => pipeline(words(), () => 1), () => stream.finished(1, boom), () => stream.addAbortSignal(1, words()), () => compose(), () => words().map(1),
  () => words().take(-1), () => words().map(boom, { concurrency: 0 }), () => Readable.fromWeb(1), () => Readable.toWeb(1), () => Writable.toWeb(1),
].forEach((run, i) => { cases[`bad${i}`] = run; });

(async () => {
  for (const [name, run] of Object.entries(cases)) {
    try {
      console.log(name, inspect(await run(), { breakLength: Infinity, compact: true, depth: 4 }));
    } catch (e) {
      console.log(name, "threw", e.name, e.code, e.message);
    }
  }
})();
