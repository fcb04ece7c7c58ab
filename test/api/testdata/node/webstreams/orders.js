// Seeded sequences of calls. What each settles to, and what the source and the sink are asked, must be Node's.
let seed = 7;
const random = (n) => (seed = (seed * 48271) % 2147483647) % n;
const turn = () => new Promise(setImmediate);
const show = (v) => (v instanceof Error ? v.name : ArrayBuffer.isView(v) ? `<${v}>` : v?.done !== undefined ? `${v.done}:${show(v.value)}` : `${v}`);

async function play(build) {
  const log = [], note = (name) => (v) => void log.push(`${name}(${typeof v === "object" ? "" : v})`), actions = Object.entries(build(note));
  for (let step = 0; step < 14; step++) {
    // The last two actions end the stream, so they are picked less often.
    const [name, act] = actions[random(4) ? random(actions.length - 2) : random(actions.length)];
    try {
      Promise.resolve(act(step)).then((v) => log.push(`${name}${step}=${show(v)}`), (e) => log.push(`${name}${step}!${show(e)}`));
    } catch (e) {
      log.push(`${name}${step} threw ${show(e)}`);
    }
    await turn();
    log.push(log.splice(log.lastIndexOf("|") + 1).sort().join(), "|");
  }
  console.log(log.join(""));
}

const builders = [
  (note) => {
    let c;
    const stream = new ReadableStream({ start(x) { c = x; }, pull: note("pull"), cancel: note("cancel") }, { highWaterMark: random(3) });
    let reader = stream.getReader();
    return {
      read: () => reader.read(), enqueue: (n) => c.enqueue(n), size: () => c.desiredSize,
      relock() { reader.releaseLock(); reader = stream.getReader(); },
      close: () => c.close(), end: (n) => (n % 2 ? c.error(n) : reader.cancel(n)),
    };
  },
  (note) => {
    let c;
    const stream = new ReadableStream({ type: "bytes", start(x) { c = x; }, pull: note("pull"), cancel: note("cancel") }, { highWaterMark: random(4) });
    const reader = stream.getReader({ mode: "byob" });
    return {
      read: (n) => reader.read(new (n % 3 ? Uint8Array : Uint16Array)(2 + random(3)), { min: 1 + random(2) }),
      enqueue: (n) => c.enqueue(new Uint8Array(1 + random(5)).fill(n)),
      respond(n) { c.byobRequest.view[0] = n; c.byobRequest.respond(1); },
      size: () => c.desiredSize, error: (n) => c.error(n), cancel: (n) => reader.cancel(n),
    };
  },
  (note) => {
    // After close(), Node fails an assertion of its own in write(), and its `ready` is not the standard's.
    let c, closing = false;
    const pending = [], slow = (name) => (v) => (note(name)(v), new Promise((...settle) => pending.push(settle)));
    const writer = new WritableStream({ start(x) { c = x; }, write: slow("write"), close: slow("close"), abort: slow("abort") }, { highWaterMark: random(3) }).getWriter();
    return {
      write: (n) => closing || writer.write(n), finish: (n) => pending.shift()?.[+!random(6)](n), ready: () => closing || writer.ready,
      size: () => writer.desiredSize, close: () => (closing = true) && writer.close(), end: (n) => (n % 2 ? c.error(n) : writer.abort(n)),
    };
  },
  (note) => {
    const transform = (n, c) => { for (let i = n % 3; i > 0; i--) c.enqueue(n); };
    const { readable, writable } = new TransformStream({ transform, flush: note("flush"), cancel: note("cancel") }, {}, { highWaterMark: random(2) });
    const reader = readable.getReader(), writer = writable.getWriter();
    return {
      write: (n) => writer.write(n), read: () => reader.read(), size: () => writer.desiredSize,
      close: () => writer.close(), end: (n) => (n % 2 ? reader.cancel(n) : writer.abort(n)),
    };
  },
];

(async () => {
  for (const build of builders) for (let i = 0; i < 30; i++) await play(build);
})();
