const zlib = require("node:zlib");
const { Readable, Transform } = require("node:stream");
const { pipeline } = require("node:stream/promises");
const { buffer } = require("node:stream/consumers");
const { once } = require("node:events");
const text = Buffer.from("line of text\n".repeat(30000));
const pieces = (data, size) => Readable.from(Array.from({ length: Math.ceil(data.length / size) }, (_, i) => data.subarray(i * size, (i + 1) * size)));
const outcome = (promise) => promise.then((data) => data.length / text.length, (e) => [e.name, e.code]);
const flushed = (stream, ...kind) => new Promise((resolve) => stream.flush(...kind, resolve));

(async () => {
  for (const [to, from] of [["Gzip", "Gunzip"], ["Gzip", "Unzip"], ["Deflate", "Inflate"], ["DeflateRaw", "InflateRaw"], ["BrotliCompress", "BrotliDecompress"]]) {
    const options = { params: { 1: 2 } };
    const packer = zlib["create" + to](options);
    const packed = await pipeline(pieces(text, 50000), packer, buffer);
    console.log(to, packer.constructor.name, packer instanceof zlib[to], packer instanceof Transform, packer.bytesWritten);
    for (const [input, size] of [[packed, 1], [Buffer.concat([packed, packed]), 7], [Buffer.concat([packed, Buffer.alloc(9)]), 1e6], [packed.subarray(0, -2), 100], [Buffer.alloc(0), 1]]) {
      console.log(from, await outcome(buffer(pieces(input, size).pipe(zlib["create" + from]()))));
    }

    // What has been flushed can be read before the end.
    const a = zlib["create" + to](options), b = a.pipe(zlib["create" + from]());
    for (const word of ["one", "two"]) {
      a.write(word);
      a.flush();
      console.log(String(await once(b, "data")));
    }
    a.end();
    await once(b, "close");
  }

  // After a full flush, the rest stands alone. The level can change on the way.
  const raw = zlib.createDeflateRaw();
  raw.write("repeat repeat repeat");
  await flushed(raw);
  raw.read();
  raw.write("repeat repeat repeat");
  await new Promise((resolve) => raw.params(0, 0, resolve));
  const rest = await buffer(raw.end("a".repeat(500)));
  console.log(zlib.inflateRawSync(rest).length, rest.length > 500);

  const again = zlib.createInflate(), seen = [];
  again.on("data", (chunk) => seen.push(String(chunk)));
  for (const word of ["first", "second"]) {
    await new Promise((resolve) => again.write(zlib.deflateSync(word), resolve));
    again.reset();
  }
  await new Promise((resolve) => again.close(resolve));
  console.log(seen, again.destroyed);

  const events = [], bad = zlib.createGunzip();
  for (const name of ["end", "error", "close"]) bad.on(name, (e) => events.push(e?.message ?? name));
  await new Promise((resolve) => bad.on("close", resolve).resume().write("not compressed"));
  console.log(events);

  const through = (data, ...streams) => buffer(streams.reduce((from, to) => from.pipeThrough(to), new Blob([data]).stream()));
  for (const format of ["gzip", "deflate", "deflate-raw", "brotli"]) {
    const packed = await through(text, new CompressionStream(format));
    for (const input of [packed, Buffer.concat([packed, packed]), packed.subarray(0, -1)]) console.log(format, await outcome(through(input, new DecompressionStream(format))));
  }
  const web = new CompressionStream("gzip"), writer = web.writable.getWriter();
  await writer.write(Buffer.from("written before any read"));
  writer.close();
  console.log(String(zlib.gunzipSync(await buffer(web.readable))), String(web));
  const cancelled = new DecompressionStream("gzip");
  await cancelled.readable.cancel(new Error("enough"));
  console.log(await cancelled.writable.getWriter().closed.catch(() => "errored"));
  try {
    new CompressionStream("zip");
  } catch (e) {
    console.log(e.name, e.code, e.message);
  }
})();
