// Run in an empty directory, this prints streams.txt under Node 26 and in the sandbox.
const fs = require("node:fs");
const fsp = require("node:fs/promises");
const { pipeline } = require("node:stream/promises");
const text = (path) => fs.readFileSync(path, "utf8");

function trace(name, stream, act) {
  const events = [];
  for (const event of ["open", "ready", "end", "drain", "finish"]) stream.on(event, () => events.push(event));
  if (stream.read) stream.on("data", (chunk) => events.push(`data:${typeof chunk}:${chunk}`));
  stream.on("error", (e) => events.push(`error:${e.code}:${e.syscall}`));
  events.push(`pending:${stream.pending}`);
  act?.(stream, events);
  return new Promise((done) => stream.on("close", () => done(console.log(name, events.join(" "), stream.bytesRead ?? stream.bytesWritten, stream.fd))));
}

async function main() {
  await trace("write", fs.createWriteStream("a", { highWaterMark: 4 }), (s, events) => {
    events.push(s.write("012"), s.write("3456"));
    s.once("drain", () => s.end("é89", () => events.push(text("a"))));
  });
  await trace("read", fs.createReadStream("a", { highWaterMark: 4, encoding: "utf8" }));
  await trace("range", fs.createReadStream("a", { start: 2, end: 4 }));
  await trace("head", fs.createReadStream("a", { end: 0 }));
  await trace("past the end", fs.createReadStream("a", { start: 99 }));
  await trace("missing", fs.createReadStream("none"));
  await trace("destroyed", fs.createReadStream("a"), (s) => s.destroy());
  await trace("aborted", fs.createReadStream("a", { signal: AbortSignal.abort() }));
  await trace("descriptor", fs.createReadStream(null, { fd: fs.openSync("a"), end: 1 }));
  await trace("exclusive", fs.createWriteStream("a", { flags: "wx" }), (s) => s.end("x"));
  await trace("no directory", fs.createWriteStream("no/a"), (s) => s.end("x"));
  await trace("append", fs.createWriteStream("a", { flags: "a", encoding: "hex" }), (s) => s.end("21"));
  await trace("patch", fs.createWriteStream("a", { flags: "r+", start: 1, flush: true }), (s) => s.end("__"));
  await trace("close", fs.createWriteStream("b"), (s) => (s.write("b"), s.close()));
  await trace("destroy", fs.createWriteStream("c"), (s) => s.write("c", () => s.destroy()));
  console.log(text("a"), text("b"), text("c"), fs.createReadStream("a").destroy() instanceof fs.ReadStream);
  for (const options of [{ start: -1 }, { start: 3, end: 2 }, { end: "1" }, { encoding: "nope" }]) {
    try {
      fs.createReadStream("a", options);
    } catch (e) {
      console.log(e.code, e.message);
    }
  }

  const lines = Array.from({ length: 20_000 }, (_, i) => `line ${i}\n`).join("");
  await pipeline([lines], fs.createWriteStream("lines"));
  await pipeline(fs.createReadStream("lines"), fs.createWriteStream("copy"));
  await fsp.writeFile("again", fs.createReadStream("copy"));
  console.log(text("again") === lines);

  let file = await fsp.open("h", "w");
  await trace("handle write", file.createWriteStream(), (s) => s.end("one\r\ntwo\n"));
  console.log(file.fd, JSON.stringify(text("h")));
  file = await fsp.open("h");
  console.log(await file.createReadStream({ start: 5, autoClose: false, encoding: "utf8" }).toArray(), file.fd > 0);
  console.log(await Array.fromAsync(file.readLines()));
  file = await fsp.open("h");
  console.log(await Array.fromAsync(file.readableWebStream()), await file.close());
}
main();
