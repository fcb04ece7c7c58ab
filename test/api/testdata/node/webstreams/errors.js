const r = new ReadableStream(), w = new WritableStream(), f = new FormData();
r.getReader();
w.getWriter();
let b;
const br = new ReadableStream({ type: "bytes", start(c) { b = c; } }).getReader({ mode: "byob" });
br.read(new Uint8Array(2));

const mistakes = [
  () => r.getReader(),
  () => r.cancel(),
  () => new ReadableStream(1),
  () => new ReadableStream({type: "x"}),
  () => new ReadableStream({pull: 1}),
  () => new ReadableStream({}, {highWaterMark: -1}),
  () => new ReadableStream({}, {size: 1}),
  () => new ReadableStream({start(c){c.close(); c.close()}}),
  () => new ReadableStream({start(c){c.close(); c.enqueue()}}),
  () => w.getWriter(),
  () => w.close(),
  () => w.abort(),
  () => {const x = new ReadableStream().getReader(); x.releaseLock(); return x.read()},
  () => {const x = new ReadableStream().getReader(); x.releaseLock(); return x.closed},
  () => {const x = new ReadableStream().getReader(), p = x.read(); x.releaseLock(); return p},
  () => {const x = new WritableStream().getWriter(); x.releaseLock(); return x.write()},
  () => {const x = new WritableStream().getWriter(); x.releaseLock(); return x.closed},
  () => {const x = new WritableStream().getWriter(); x.close(); return x.write()},
  () => {const x = new WritableStream().getWriter(); x.close(); return x.close()},
  () => r.pipeTo(new WritableStream),
  () => new ReadableStream().pipeTo(w),
  () => new ReadableStream().pipeTo(1),
  () => new ReadableStream().pipeThrough({}),
  () => new ReadableStream().getReader({mode: "byob"}),
  () => new ReadableStream().getReader({mode: "x"}),
  () => ReadableStream.from(1),
  () => new WritableStream({type: 1}),
  () => new TransformStream({readableType: 1}),
  () => new CountQueuingStrategy({}),
  () => new CountQueuingStrategy(),
  () => new Blob("a"),
  () => new Blob([], 1),
  () => new Blob([], {endings: "x"}),
  () => new File([]),
  () => f.append("a"),
  () => b.enqueue(1),
  () => b.enqueue(new Uint8Array),
  () => br.read(new Uint8Array),
  () => br.read(1),
  () => b.byobRequest.respond(5),
  () => b.byobRequest.respond(0),
  () => structuredClone(r),
  () => structuredClone(f),
  () => new ReadableStream({start(c){c.enqueue(1)}}, {size: () => -1}),
  () => new TransformStream({start(c){c.terminate()}}).writable.getWriter().closed,
  () => ReadableStream.prototype.tee.call({}),
];

(async () => {
  for (const [i, mistake] of mistakes.entries()) {
    try {
      await mistake();
      console.log(i, "no error");
    } catch (e) {
      console.log(i, e.name, e.code, e.message);
    }
  }
})();
