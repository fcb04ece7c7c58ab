// Node 26 made these, from the text below.
const text = "The quick brown fox jumps over the lazy dog. ".repeat(2000);
const made = {
  gunzip: "H4sIAAAAAAAAA+3KyxGCMBQAwFZeBVSTBkCDfwPRqFC9tMHMnnfTOcfcLodbDLV8nzGWX1zbY3pF+eQa743v/brEsZy6SLIsy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy7Isy/vJf8KZNqmQXwEA",
  inflate: "eJztyssRgjAUAMBWXgVUkwZAg38D0ahQvbTBzJ530znH3C6HWwy1fJ8xll9c22N6RfnkGu+N7/26xLGcukiyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMuyLMv7yX/GVTgT",
  inflateRaw: "7crLEYIwFADAVl4FVJMGQIN/A9GoUL20wcyed9M5x9wuh1sMtXyfMZZfXNtjekX55Brvje/9usSxnLpIsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizLsizL+8l/",
  brotliDecompress: "W49fgcjigDcNXdl1CbF7sZKqDC3JzNgaxGUub4Oc4empsDfYgAOHBPJGgxt0WuHM4XGimoIjnI6rgH0aDA==",
};
const withDictionary = "eLs5wgZYQ2YDAB03BHw=";
const zlib = require("node:zlib");
const { promisify } = require("node:util");
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const flip = (data, at) => ((data = join(data)), (data[at < 0 ? data.length + at : at] ^= 255), data);
function show(name, fn) {
  try {
    console.log(name, fn());
  } catch (e) {
    console.log(name, e.name, e.code, e.errno, e.message);
  }
}

for (const [kind, base64] of [...Object.entries(made), ["unzip", made.gunzip], ["unzip", made.inflate]]) {
  const data = Buffer.from(base64, "base64");
  const copies = (input, options) => () => zlib[kind + "Sync"](input, options).toString().split(text).length - 1;
  const inputs = { data, empty: "", one: "x", padded: join(data, [0, 1]), junk: join(data, "junk"), byte: join(data, "j"), twice: join(data, data), cut: data.subarray(0, -1) };
  if (!/Raw|brotli/.test(kind)) Object.assign(inputs, { text, first: flip(data, 0), last: flip(data, -1) });
  if (base64 === made.gunzip) Object.assign(inputs, { method: flip(data, 2), flags: flip(data, 3), crc: flip(data, -5) });
  for (const [name, input] of Object.entries(inputs)) show(`${kind} ${name}`, copies(input));
  show("strict", copies(inputs.junk, { rejectGarbageAfterEnd: true }));
  show("strict twice", copies(inputs.twice, { rejectGarbageAfterEnd: true }));
  for (const chunkSize of [64, 90, 1e7]) show("chunkSize", copies(inputs.twice, { chunkSize }));
  for (const maxOutputLength of [text.length, text.length - 1]) show("most", copies(data, { maxOutputLength }));
  show("lenient", () => text.startsWith(zlib[kind + "Sync"](data.subarray(0, -9), { finishFlush: kind.startsWith("brotli") ? 1 : 2 })));
}
show("brotli", () => zlib.brotliDecompressSync("not compressed"));
show("window", () => zlib.inflateSync(Buffer.from(made.inflate, "base64"), { windowBits: 9 }));
for (const dictionary of [undefined, join("other"), join("over the lazy dog")]) {
  show("dictionary", () => zlib.inflateSync(Buffer.from(withDictionary, "base64"), { dictionary }).toString());
}

let seed = 1;
const noise = Buffer.from(Array.from({ length: 3000 }, () => (seed = (seed * 48271) % 2147483647) >> 8));
for (const [to, from] of [["gzip", "gunzip"], ["deflate", "inflate"], ["deflateRaw", "inflateRaw"]]) {
  for (const options of [{ level: 0 }, { level: 1 }, { level: 5 }, { level: 9 }, { dictionary: join("the lazy dog"), strategy: 1, memLevel: 7 }]) {
    const same = ["", "é", text, noise].map((input) => zlib[from + "Sync"](zlib[to + "Sync"](input, options), options).equals(join(input)));
    console.log(to, same, zlib[to + "Sync"](text, options).length < 1000, zlib[to + "Sync"]("", options).subarray(0, { gzip: 10, deflate: 2, deflateRaw: 0 }[to]));
  }
}
show("sync flush", () => zlib.deflateSync("hello", { finishFlush: zlib.constants.Z_SYNC_FLUSH }));
for (const input of [new Uint16Array([1, 2]), new DataView(new ArrayBuffer(3), 1), new ArrayBuffer(2), 1, null]) {
  show("input", () => zlib.brotliDecompressSync(zlib.brotliCompressSync(input, { params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 4 } })));
}
for (const options of [{ level: 10 }, { level: "1" }, { windowBits: 8 }, { memLevel: 0 }, { strategy: 5 }, { chunkSize: 1 }, { flush: 6 }, { finishFlush: 9 }, { maxOutputLength: 0 }, { dictionary: "x" }]) {
  show("option", () => zlib.gzipSync("", options));
}
for (const options of [{ params: { 99: 1 } }, { params: { 1: "a" } }, { flush: 4 }]) show("option", () => zlib.brotliCompressSync("", options));
for (const args of [["hello"], [join("lo"), zlib.crc32("hel")], ["", 7], [1], ["a", -1], ["a", "1"]]) show("crc32", () => zlib.crc32(...args));
show("info", () => zlib.inflateSync(join(Buffer.from(made.inflate, "base64"), "rest"), { info: true }).engine.bytesWritten);
show("callback", () => zlib.gzip("a"));
console.log(zlib.constants.Z_BEST_SPEED, zlib.Z_FINISH, zlib.codes[-3]);
(async () => {
  console.log(String(await promisify(zlib.unzip)(await promisify(zlib.gzip)("later", { level: 1 }))));
  await promisify(zlib.gunzip)("not compressed").catch((e) => console.log(e.code, e.message));
})();
