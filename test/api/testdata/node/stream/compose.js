const { Readable, PassThrough, compose, promises } = require("stream");

async function main() {
  // The last stream flows, so its chunks are not joined, and it runs before anyone reads.
  console.log(await compose(Readable.from(["a", "b"]), new PassThrough(), new PassThrough({ encoding: "utf8" })).toArray());
  const last = new PassThrough(), idle = compose(Readable.from(["a", "b"]), last);
  await new Promise((resolve) => last.on("end", resolve));
  console.log(idle.readableLength);

  // A source fails just as the composed stream succeeds. The error goes only to the caller.
  async function* failing() {
    yield "a";
    throw new Error("source");
  }
  async function* first(chunks) {
    for await (const chunk of chunks) {
      yield chunk;
      break;
    }
  }
  const composed = compose(first, new PassThrough({ objectMode: true }));
  await promises.pipeline(Readable.from(failing()), composed, (chunks) => Array.fromAsync(chunks)).catch((error) => console.log(error.message));
}
main();
