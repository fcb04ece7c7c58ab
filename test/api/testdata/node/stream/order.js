// Seeded, model-written programs that drive streams at random, and print every event in its order.
const { Readable, Writable, Transform, PassThrough, Duplex, pipeline, finished } = require("node:stream");
const count = Number(process.env.COUNT ?? 60);

let seed, log;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const pick = (...choices) => choices[random(choices.length)];
const show = (v) => (v instanceof Error ? v.code ?? v.message : v instanceof Readable ? "stream" : String(v));
const note = (name) => (...args) => { log.push(args[0] == null ? name : `${name}(${show(args[0])})`); };
const turn = () => new Promise(setImmediate);
const timing = () => pick((f) => f(), (f) => f(), process.nextTick, queueMicrotask, setImmediate);
const failure = (odds) => (random(odds) === 0 ? new Error(`e${random(9)}`) : undefined);

function observe(name, stream) {
  for (const type of ["end", "finish", "prefinish", "close", "error", "drain", "pause", "resume", "pipe", "unpipe"]) stream.on(type, note(`${name}.${type}`));
  return stream;
}

function common(name, objectMode) {
  const options = { objectMode, highWaterMark: pick(0, 1, 2, 5, 16), autoDestroy: random(8) > 0 };
  const hook = (type) => {
    const when = timing(), error = failure(8);
    return (...args) => {
      log.push(`${name}._${type}`);
      when(() => args.at(-1)(error ?? (args.length > 1 ? args[0] : undefined)));
    };
  };
  for (const type of ["construct", "destroy", "final"]) if (random(4) === 0) options[type] = hook(type);
  return options;
}

function reads(name) {
  const when = timing(), error = failure(8);
  let left = random(6);
  return function () {
    log.push(`${name}._read`);
    when(() => (left-- > 0 ? log.push(`${name}.push=${this.push("abc".slice(left % 3) + left)}`) : error ? this.destroy(error) : this.push(null)));
  };
}

function writes(name, type) {
  const when = timing(), error = failure(6);
  let left = random(4);
  return (chunk, ...rest) => {
    log.push(`${name}._${type}(${type === "writev" ? chunk.length : chunk})`);
    when(() => rest.at(-1)(left-- === 0 ? error : undefined, type === "transform" && left !== 1 ? chunk : undefined));
  };
}

const source = (name, objects) => observe(name, new Readable({ ...common(name, objects), read: reads(name), encoding: objects ? undefined : pick(undefined, "utf8") }));
const sink = (name, objects) => observe(name, new Writable({ ...common(name, objects), write: writes(name, "write"), writev: pick(undefined, writes(name, "writev")) }));
const middle = (name, objects) => observe(name, pick(
  () => new PassThrough({ ...common(name, objects), final: undefined }),
  () => new Transform({ ...common(name, objects), transform: writes(name, "transform"), flush: pick(undefined, (done) => done(null, "z")) }),
)());

const reading = (s) => [
  () => s.on("data", note("data")),
  () => s.on("readable", () => { for (let chunk; (chunk = s.read()) !== null; ) log.push(`got(${chunk})`); }),
  () => s.once("readable", note("readable")),
  () => log.push(`read=${s.read(pick(undefined, undefined, 0, 1, 3))}`),
  () => s.pause(),
  () => s.resume(),
  () => s.unshift("u"),
  () => log.push([s.readable, s.readableLength, s.readableFlowing, s.isPaused(), s.readableEnded].join()),
];
const writing = (s) => [
  () => log.push(`write=${s.write("xy")}`),
  () => log.push(`write=${s.write("w", note("wrote"))}`),
  () => log.push(`write=${s.write("long")}`),
  () => s.cork(),
  () => s.uncork(),
  () => s.end(pick(undefined, "e"), pick(undefined, note("ended"))),
  () => log.push([s.writable, s.writableLength, s.writableNeedDrain, s.writableEnded, s.writableFinished].join()),
];

async function drive(stream, actions) {
  for (let i = 0; i < 9; i++) {
    if (random(30) === 0) stream.destroy(failure(2));
    else if (random(20) === 0) finished(stream, note("finished"));
    else pick(...actions)();
    if (random(3) === 0) await turn();
  }
}

const programs = {
  readable(objects) {
    const s = source("r", objects);
    return drive(s, reading(s));
  },
  writable(objects) {
    const s = sink("w", objects);
    return drive(s, writing(s));
  },
  transform(objects) {
    const s = middle("t", objects);
    return drive(s, [...reading(s), ...writing(s)]);
  },
  duplex(objects) {
    const s = observe("d", new Duplex({ ...common("d", objects), allowHalfOpen: pick(true, false), read: reads("d"), write: writes("d", "write") }));
    return drive(s, [...reading(s), ...writing(s)]);
  },
  async pipe(objects) {
    const s = source("r", objects), a = sink("a", objects);
    pick(() => s, () => s.pipe(middle("t", objects)))().pipe(a, { end: random(5) > 0 });
    if (random(3) === 0) s.pipe(sink("b", objects));
    await turn();
    if (random(4) === 0) s.unpipe(pick(a, undefined));
  },
  pipeline(objects) {
    pipeline(source("r", objects), ...pick([], ["t"], ["t", "u"]).map((name) => middle(name, objects)), sink("w", objects), note("done"));
  },
  iterate(objects) {
    const s = source("r", objects), stop = random(8), slow = random(2);
    let n = 0;
    (async () => {
      for await (const chunk of s) {
        log.push(`got(${chunk})`);
        if (n++ === stop) break;
        if (slow) await turn();
      }
    })().then(note("over"), note("threw"));
  },
  from() {
    const error = failure(4), items = ["a", "b", "c"].slice(random(4));
    const iterable = pick(() => items, function* () { for (const item of items) yield item; if (error) throw error; }, async function* () { for (const item of items) yield item; if (error) throw error; })();
    pipeline(pick(() => iterable, () => observe("r", Readable.from(iterable)))(), sink("w", true), note("done"));
  },
};

(async () => {
  for (const [name, program] of Object.entries(programs)) {
    for (let i = 1; i <= count; i++) {
      seed = i * 7919 + name.length * 104729;
      log = [];
      await program(random(2) === 0);
      for (let quiet = 0, before; quiet < 3; quiet = log.length === before ? quiet + 1 : 0) {
        before = log.length;
        await turn();
      }
      console.log(name, i, log.join(" "));
    }
  }
})();
